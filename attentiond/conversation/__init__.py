"""Who speaks, to whom, and whose turn it is."""
