"""Moves a head on hobby servos, which say nothing. The daemon estimates their pose from its goals.

attentiond run --camera 0 --set head.driver=bus
python examples/hobby_servos.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import sys

import attentiond

CENTER_US, US_PER_DEG = 1500, 1000 / 90
STEP_DEG = 4.0
"""For each goal: just above the head's top speed. It makes a late start a turn, and not a jump."""


def set_pulse(channel, width_us):
    """Stands in for your PWM library, such as pigpio's set_servo_pulsewidth."""
    print(channel, round(width_us), flush=True)


angles_deg = {"pan": 0.0, "tilt": 0.0}
with attentiond.Client(*sys.argv[1:]) as robot:
    for gaze in robot.subscribe("gaze"):
        for axis, angle_deg in angles_deg.items():
            angles_deg[axis] += max(-STEP_DEG, min(STEP_DEG, gaze[f"{axis}_goal_deg"] - angle_deg))
            set_pulse(axis, CENTER_US + US_PER_DEG * angles_deg[axis])
