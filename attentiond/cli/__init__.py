"""The command line, which puts the models, the actors and the drivers together."""
