"""The typed, immutable messages that pass between actors, grouped by who says them.

Times are seconds from the start of the run, and a measurement's `t` is when it was captured.
"""
