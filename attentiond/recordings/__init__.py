"""Recordings: MCAP files of the bus's topics, and of what a rerun needs. docs/recordings.md describes the format."""
