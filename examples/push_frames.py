"""Pushes pictures from a camera that the daemon cannot open itself, such as a Raspberry Pi's or a ROS topic.

    attentiond run --camera bus
    python examples/push_frames.py 0 [PUBLISH_ADDRESS COMMAND_ADDRESS]

In a ROS callback for sensor_msgs/CompressedImage, it is one line:

    robot.send("frame", image=bytes(message.data), t_unix=Time.from_msg(message.header.stamp).nanoseconds / 1e9)
"""

import sys
import time

import cv2

import attentiond

LATENCY_S = 0.05
"""From the exposure until `read` returns. If your camera stamps its frames, use its stamp."""

source = sys.argv[1]
camera = cv2.VideoCapture(int(source) if source.isdecimal() else source)
with attentiond.Client(*sys.argv[2:]) as robot:
    # With Picamera2, `capture_array()` in the format "RGB888" gives the same BGR array.
    while (image := camera.read()[1]) is not None:
        height, width = image.shape[:2]
        robot.send("frame", image=image.tobytes(), width=width, height=height, t_unix=time.time() - LATENCY_S)
