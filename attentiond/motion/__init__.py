"""Models of motion: choosing the focus of attention, and moving the head there."""
