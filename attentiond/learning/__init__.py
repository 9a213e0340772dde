"""What the robot learns, and how it is kept."""
