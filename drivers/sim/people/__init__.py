"""Simulated people. They share no code with the daemon's models of people."""
