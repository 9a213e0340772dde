"""Models of interaction: what the robot wants, and what it takes people to want."""
