"""What moved between two frames, once the camera's own turn is taken out."""

import math

import cv2
import numpy as np

from attentiond.arrays import Array, Image, frozen, kernel
from attentiond.base import NEAREST_M
from attentiond.view import View

MIN_CHANGE = 12.0
"""Grey levels. Compression and flicker stay under this."""
NOISE_MULTIPLE = 6.0
"""Times the median change, which stands for the sensor's noise."""
JITTER_PX = 0.25
"""How far a still edge seems to move in a still camera."""
RESAMPLING_PX = 0.7
"""The same once the picture has shifted across the sensor's pixels, by more than STILL_PX."""
STILL_PX = 0.005
TURN_ERROR = 0.12
"""The share of a turn that a wrong field of view, and an offset that nobody measured, may leave unexplained."""
POSE_DOUBT_S = 0.012
"""Blur, and an error in the camera's latency, leave about this much of the camera's motion unexplained."""
SUPPRESSION_DEG_S = 100.0
"""Faster than this, the picture is too blurred to tell. People do not see during saccades either."""
MAX_PARALLAX_DEG = 1.5
"""A camera that travels so far between two frames cannot tell near things that stand from far ones that move."""
MAX_DOUBT_DEG = 2.5
"""With more, hardly any change could count, and finding that out would be slow."""
WARP_STEP_PX = 6
"""A turn shifts a lens's picture so smoothly that it is worked out only this often."""
MAX_GAP_S = 1.0
PARTS, STIRRED_PART = 4, 0.002
"""The picture is cut into so many parts each way, and one has changed if its mean motion is above this."""
SHAKEN_SHARE = 0.6
"""When there is change in this share of the picture's parts, check whether the whole camera moved unannounced."""
CUT_SHARE = 0.5
"""When this much still changes, the light was switched or the film was cut."""

_TO_CENTERS = np.array(((1, 0, -0.5), (0, 1, -0.5), (0, 0, 1)))
_FROM_CENTERS = np.linalg.inv(_TO_CENTERS)


class MotionDetector:
    def __init__(self) -> None:
        self._before: tuple[float, Image, View] | None = None

    def detect(self, t: float, image: Image, view: View, turning_deg_s: float = 0.0) -> Array | None:
        """A map from 0 to 1 of a small image, or None where nothing can be told.

        `turning_deg_s` is the camera's top speed around the two frames: the faster, the less sure its pose.
        """
        view = view.resized(image.shape[1], image.shape[0])
        before, self._before = self._before, (t, image, view)
        if before is None or before[1].shape != image.shape or not 0 < t - before[0] <= MAX_GAP_S:
            return None
        then, earlier, earlier_view = before
        turn_deg = view.turn_from(earlier_view)
        parallax_deg = 0.0 if view is earlier_view else _parallax_deg(view, earlier_view)
        doubt_deg = max(turning_deg_s * POSE_DOUBT_S, turn_deg * TURN_ERROR) + parallax_deg
        if turn_deg / (t - then) > SUPPRESSION_DEG_S or parallax_deg > MAX_PARALLAX_DEG or doubt_deg > MAX_DOUBT_DEG:
            return None
        doubt_px = math.radians(doubt_deg) * view.focal_px
        turned = _turned(earlier, earlier_view, image, view) if turn_deg > 1e-3 else earlier
        moving, parts = _compare(image, turned, doubt_px)
        if parts > SHAKEN_SHARE * PARTS**2:
            (x, y), _ = shift_between(earlier, image)
            shake = np.array(((1, 0, x), (0, 1, y), (0, 0, 1)))
            steadied, _ = _compare(image, _warped(earlier, shake, image), TURN_ERROR * math.hypot(x, y))
            # A shift that fits one large mover, and not the room, makes the room seem to move.
            if _share(steadied) < _share(moving) / 2 and _share(steadied * (moving == 0)) < _share(moving) / 10:
                moving = np.minimum(moving, steadied)
        return None if parts >= CUT_SHARE * PARTS**2 and _share(moving) > CUT_SHARE else frozen(moving)


def _share(moving: Array) -> float:
    return cv2.countNonZero(moving) / int(moving.size)


def shift_between(earlier: Image, image: Image) -> tuple[tuple[float, float], float]:
    """How far the whole picture slid to the right and down, and how clearly, from 0 to 1."""
    window = cv2.createHanningWindow(image.shape[1::-1], cv2.CV_32F)
    # OpenCV would pad the pictures itself, and where that makes a side odd, as at 16:9, it is half a pixel off.
    down, right = (2 * cv2.getOptimalDFTSize((side + 1) // 2) - side for side in window.shape)
    then, now = (
        cv2.copyMakeBorder(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) * window, 0, down, 0, right, cv2.BORDER_CONSTANT)
        for each in (earlier, image)
    )
    (x, y), response = cv2.phaseCorrelate(then, now)
    return ((x, y), response) if math.isfinite(x + y) else ((0.0, 0.0), 0.0)


def _parallax_deg(view: View, earlier: View) -> float:
    """How far near things shift because the camera swung about the head's axes, or the base drove."""
    step_m = view.position_m - earlier.position_m + view.base.position_m - earlier.base.position_m
    ahead_m, left_m, up_m = (step_m @ view.rotation).tolist()
    outward_m = ahead_m and abs(ahead_m) * math.sin(math.radians(min(max(view.half_fov_deg), 90.0)))
    return math.degrees((math.hypot(left_m, up_m) + outward_m) / NEAREST_M)


def _turned(earlier: Image, earlier_view: View, image: Image, view: View) -> Image:
    """The earlier frame as this view would show it."""
    if view.lens is None:
        return _warped(earlier, _TO_CENTERS @ view.homography_from(earlier_view) @ _FROM_CENTERS, image)
    size = view.width, view.height
    columns, rows = (side // WARP_STEP_PX + 1 for side in size)
    shares = np.stack(np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows), -1)
    places = ((shares - 0.5) * size / view.focal_px).reshape(-1, 2)
    were = view.lens.places(view.lens.rays(places) @ (view.rotation.T @ earlier_view.rotation))
    shifts = cv2.resize(((were - places) * view.focal_px).astype(np.float32).reshape(rows, columns, 2), size)
    x = shifts[..., 0] + np.arange(view.width, dtype=np.float32)
    y = shifts[..., 1] + np.arange(view.height, dtype=np.float32)[:, None]
    return cv2.remap(earlier, x, y, cv2.INTER_LINEAR, image.copy(), cv2.BORDER_TRANSPARENT)


def _warped(earlier: Image, homography: Array, image: Image) -> Image:
    """What the earlier frame did not show keeps the new pixels, and so cannot differ."""
    return cv2.warpPerspective(earlier, homography, image.shape[1::-1], image.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def _compare(image: Image, earlier: Image, doubt_px: float) -> tuple[Array, int]:
    """The map, and how many of the picture's parts have changed."""
    slip_px = JITTER_PX
    if doubt_px > STILL_PX:
        # Fine stripes flicker as they cross the sensor's pixels, and one frame may be more blurred than the other.
        size, slip_px = 2 * round(doubt_px / 2) + 3, RESAMPLING_PX + doubt_px
        image, earlier = cv2.blur(image, (size, size)), cv2.blur(earlier, (size, size))
    gain, noise = _exposure_change(image, earlier)
    difference = cv2.absdiff(image, earlier if gain == 1 else cv2.convertScaleAbs(earlier, alpha=gain))
    threshold = max(MIN_CHANGE, NOISE_MULTIPLE * noise)
    return _changes(image, earlier, difference, threshold, slip_px)


@kernel
def _exposure_change(image: Image, earlier: Image) -> tuple[float, float]:
    """The median ratio of brightness, and the median change that it leaves, from a sparse grid of pixels."""
    ratios, changes = np.zeros(512, np.int32), np.zeros(256, np.int32)
    now, then = image[2::5, 2::5, 1], earlier[2::5, 2::5, 1]
    for y, x in np.ndindex(now.shape):
        ratios[min(int(256 * (now[y, x] + 1.0) / (then[y, x] + 1.0) + 0.5), 511)] += 1
    gain = np.searchsorted(np.cumsum(ratios), now.size // 2) / 256
    for y, x in np.ndindex(now.shape):
        changes[min(int(abs(now[y, x] - gain * then[y, x]) + 0.5), 255)] += 1
    return float(gain), float(np.searchsorted(np.cumsum(changes), now.size // 2))


@kernel
def _changes(image: Image, earlier: Image, difference: Image, threshold: float, slip_px: float) -> tuple[Array, int]:
    """A change counts where it is more than the edges of both frames would make by slipping `slip_px`."""
    height, width = image.shape[:2]
    moving, parts = np.zeros((height, width), np.float32), np.zeros((PARTS, PARTS))
    reach = int(slip_px) + 1
    for y in range(reach + 1, height - reach - 1):
        if _most(difference[y].ravel()) <= threshold:
            continue
        for x in range(reach + 1, width - reach - 1):
            excess = 0.0
            for c in range(3):
                if excess < min(difference[y, x, c] - threshold, threshold):
                    edge = min(_spread(image, x, y, c, reach), _spread(earlier, x, y, c, reach))
                    excess = max(excess, difference[y, x, c] - threshold - edge * slip_px / reach)
            if excess > 0:
                moving[y, x] = min(1.0, excess / threshold)
                parts[y * PARTS // height, x * PARTS // width] += moving[y, x]
    return moving, int((parts > STIRRED_PART * moving.size / parts.size).sum())


@kernel
def _most(levels: Array) -> int:
    most = np.uint8(0)
    for i in range(len(levels)):
        most = max(most, levels[i])
    return int(most)


@kernel
def _spread(image: Image, x: int, y: int, channel: int, reach: int) -> int:
    low, high = 255, 0
    for v in range(y - reach, y + reach + 1):
        for u in range(x - reach, x + reach + 1):
            low, high = min(low, int(image[v, u, channel])), max(high, int(image[v, u, channel]))
    return high - low
