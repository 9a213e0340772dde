"""Calibrations of the kinds that real cameras have, and OpenCV's own account of them."""

import cv2
import numpy as np

MATRIX = [[402.5, 0, 331.2], [0, 398.1, 228.7], [0, 0, 1]]
LENSES = {
    "plumb_bob": (MATRIX, [-0.28, 0.09, 0.002, -0.0015, -0.012]),
    "rational_polynomial": (MATRIX, [0.45, -0.03, 0.001, -0.002, -0.001, 0.8, 0.04, -0.008]),
    "equidistant": ([[251.0, 0, 316.4], [0, 250.2, 245.9], [0, 0, 1]], [-0.02, 0.01, -0.004, 0.0005]),
}


def ros_yaml(model):
    matrix, coefficients = LENSES[model]
    return f"""\
image_width: 640
image_height: 480
camera_name: caméra
camera_matrix:
  rows: 3
  cols: 3
  data: {np.ravel(matrix).tolist()}
distortion_model: {model}
distortion_coefficients:
  rows: 1
  cols: {len(coefficients)}
  data: {coefficients}
rectification_matrix:
  rows: 3
  cols: 3
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
"""


def saved(folder, model):
    path = folder / "camera_info.yaml"
    path.write_text(ros_yaml(model), encoding="utf-8")
    return path


def opencv_pixels(model, rays):
    """Of rays in our axes, one a row, in our pixels, which count from the picture's corner."""
    matrix, coefficients = (np.array(each, float) for each in LENSES[model])
    points = np.column_stack((-rays[:, 1], -rays[:, 2], rays[:, 0]))[:, None]
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    return project(points, np.zeros(3), np.zeros(3), matrix, coefficients)[0].reshape(-1, 2) + 0.5


def bender(model, pinhole):
    """Turns the picture of a wide pinhole into what this lens would show."""
    matrix, coefficients = (np.array(each, float) for each in LENSES[model])
    pixels = np.stack(np.meshgrid(np.arange(640.0), np.arange(480.0)), -1).reshape(-1, 1, 2)
    exact = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-9
    undistort = cv2.fisheye.undistortPoints if model == "equidistant" else cv2.undistortPoints
    flat = undistort(pixels, matrix, coefficients, criteria=exact).reshape(480, 640, 2)
    where = (flat * pinhole.focal_px + ((pinhole.width - 1) / 2, (pinhole.height - 1) / 2)).astype(np.float32)
    return lambda image: cv2.remap(image, where, None, cv2.INTER_LINEAR)
