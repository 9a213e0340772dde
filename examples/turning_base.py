"""Reports a base's odometry, and turns the base when the head has to look far aside.

python examples/turning_base.py [PUBLISH_ADDRESS COMMAND_ADDRESS]
"""

import sys
import time

import attentiond

COMFORT_DEG, GAIN_PER_S, TOP_SPEED_DEG_S = 30.0, 2.0, 60.0


class Base:
    """Stands in for your robot's own library: in ROS, /odom and /cmd_vel."""

    yaw_deg, position_m, speed_deg_s, t = 137.0, (4.0, -2.0), 0.0, time.monotonic()

    def odometry(self):
        then, self.t = self.t, time.monotonic()
        self.yaw_deg += self.speed_deg_s * (self.t - then)
        return self.yaw_deg, self.position_m

    def turn(self, speed_deg_s):
        self.speed_deg_s = speed_deg_s


base = Base()
with attentiond.Client(*sys.argv[1:]) as robot:
    gazes = robot.subscribe("gaze")
    try:
        while True:
            gaze = gazes.receive(0.5)
            while newer := gazes.receive(0):  # what has queued up is out of date
                gaze = newer
            aside_deg = gaze["azimuth_deg"] if gaze else 0.0
            excess_deg = aside_deg - max(-COMFORT_DEG, min(COMFORT_DEG, aside_deg))
            yaw_deg, position_m = base.odometry()
            base.turn(max(-TOP_SPEED_DEG_S, min(TOP_SPEED_DEG_S, GAIN_PER_S * excess_deg)))
            robot.send("base_pose", yaw_deg=yaw_deg, position_m=position_m, t_unix=time.time())
    finally:
        base.turn(0.0)
