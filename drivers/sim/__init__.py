"""The simulated room: the daemon's default body, its demo and its closed-loop test bed.

The world's axes are the robot's base frame (REP-103, metres), so the floor lies below the origin.
"""
