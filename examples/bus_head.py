"""Moves a head whose motors say where they are.

attentiond run --camera 0 --set head.driver=bus
python examples/bus_head.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import sys
import time

import attentiond


class Motors:
    """Stands in for your robot's own library."""

    pan_deg, tilt_deg = 20.0, -10.0

    def read(self):
        return self.pan_deg, self.tilt_deg

    def move_to(self, pan_deg, tilt_deg):
        self.pan_deg += 0.4 * (pan_deg - self.pan_deg)
        self.tilt_deg += 0.4 * (tilt_deg - self.tilt_deg)


motors = Motors()
with attentiond.Client(*sys.argv[1:]) as robot:
    gazes = robot.subscribe("gaze")
    for gaze in gazes:
        while newer := gazes.receive(0):  # goals that have queued up are out of date
            gaze = newer
        pan_deg, tilt_deg = motors.read()
        try:
            robot.send("head_pose", pan_deg=pan_deg, tilt_deg=tilt_deg, t_unix=time.time())
        except attentiond.AttentiondError as error:  # it is restarting, or its goals are not meant for this head
            print(error, file=sys.stderr)
            continue
        # Once the daemon knows where the head is, its goals start from there.
        if max(abs(gaze["pan_deg"] - pan_deg), abs(gaze["tilt_deg"] - tilt_deg)) < 10:
            motors.move_to(gaze["pan_goal_deg"], gaze["tilt_goal_deg"])
