"""What the simulated room sounds like. It shares no code with the daemon's models of hearing."""
