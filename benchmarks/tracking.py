"""Covert tracking on OTB's "David" (Wu, Lim and Yang, CVPR 2013): overlap with the labelled box, and CPU time."""

import time
from pathlib import Path

import cv2
import numpy as np

from attentiond.geometry import Box
from attentiond.seeing.correlation import CorrelationTracker


def measure(data: Path) -> dict[str, float]:
    """The tracker gets the first box only. A frame in which it reports nothing counts as no overlap."""
    frames = [cv2.imread(str(path)) for path in sorted((data / "tracking" / "img").glob("*.jpg"))]
    rows = np.loadtxt(data / "tracking" / "groundtruth_rect.txt", delimiter=",").tolist()
    truth = [Box(x - 1, y - 1, w, h) for x, y, w, h in rows]
    CorrelationTracker(frames[0], truth[0]).update(frames[0])
    started = time.process_time()
    tracker = CorrelationTracker(frames[0], truth[0])
    boxes = [tracker.update(frame) for frame in frames[1:]]
    cpu_ms = 1000 * (time.process_time() - started) / len(boxes)
    overlaps = [box.iou(label) if box else 0.0 for box, label in zip(boxes, truth[1:], strict=True)]
    return {"mean_iou": float(np.mean(overlaps)), "cpu_ms": cpu_ms}
