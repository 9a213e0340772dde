# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["opencv-contrib-python-headless==4.11.0.86"]
# ///
"""Prints the CPU ms an image of OpenCV's fine-grained saliency. The headless OpenCV 5 lacks it, so uv runs this."""

import sys
import time

import cv2

if __name__ == "__main__":
    cv2.setNumThreads(1)
    images, peer = [cv2.imread(path) for path in sys.argv[1:]], cv2.saliency.StaticSaliencyFineGrained_create()
    peer.computeSaliency(images[0])
    started = time.process_time()
    for image in images:
        peer.computeSaliency(image)
    print(1000 * (time.process_time() - started) / len(images))
