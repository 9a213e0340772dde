"""Paints skin, hair, eyes and lips onto a head that has been drawn in plain grey.

Face coordinates are centimetres from the point between the ears at the height of the eyes: x to the person's left,
y up and z out through the nose. The numbers in the kernels are the drawing itself, in those coordinates.
"""

import math
from typing import NamedTuple

from attentiond.arrays import Array, kernel

Rgb = tuple[float, float, float]

PRIMER = 0.7
"""The grey of an unpainted head: dark enough that bright light does not clip it."""
STENCIL = 1
EYE_HALF_WIDTH_CM = 1.5
EYEBALL_RADIUS_CM = 1.25
IRIS_RADIUS_CM = 0.6
PUPIL_RADIUS_CM = 0.24
MOUTH_HALF_WIDTH_CM = 2.6
MOUTH_HEIGHT_CM = -7.05
MOUTH_OPENING_CM = 1.3
NOSTRIL, LASHES, PUPIL = (0.12, 0.05, 0.04), (0.07, 0.04, 0.04), (0.02, 0.02, 0.02)
SCLERA, EYE_CORNER = (0.93, 0.9, 0.88), (0.7, 0.52, 0.5)
THROAT, TEETH = (0.16, 0.05, 0.05), (0.85, 0.82, 0.76)


class Face(NamedTuple):
    skin: Rgb
    hair: Rgb
    iris: Rgb
    eye_x_cm: float
    mouth_scale: float
    gaze: tuple[float, float, float]
    """A unit vector in face coordinates."""
    blink: float
    mouth: float


@kernel
def _ramp(zero_at: float, one_at: float, x: float) -> float:
    s = min(1.0, max(0.0, (x - zero_at) / (one_at - zero_at)))
    return s * s * (3 - 2 * s)


@kernel
def _spot(x: float, y: float, width: float, height: float) -> float:
    squared = (x / width) ** 2 + (y / height) ** 2
    return math.exp(-squared) if squared < 7 else 0.0


@kernel
def _mix(under: Rgb, over: Rgb, cover: float) -> Rgb:
    (r, g, b), (red, green, blue) = under, over
    return r + (red - r) * cover, g + (green - g) * cover, b + (blue - b) * cover


@kernel
def _tinted(color: Rgb, red: float, green: float, blue: float) -> Rgb:
    return color[0] * red, color[1] * green, color[2] * blue


@kernel
def above_hairline_cm(x: float, y: float, z: float) -> float:
    """The hairline falls from the forehead past the temple to the sideburn, clears the ear, and drops to the nape."""
    around = abs(math.atan2(x, z - 0.5))
    temple, sideburn = _ramp(0.55, 1.0, around), _ramp(1.0, 1.3, around)
    ear, nape = _ramp(1.35, 1.5, around), _ramp(1.75, 2.4, around)
    return y - (7.0 - 2.3 * temple - 5.0 * sideburn + 2.3 * ear - 9.0 * nape)


@kernel
def _complexion(side: float, y: float, face: Face) -> Rgb:
    """Cheeks, the shadows that the light model cannot cast, nostrils and brows."""
    color = _mix(face.skin, _tinted(face.skin, 0.97, 0.72, 0.72), 0.5 * _spot(side - 4.2, y + 3.6, 1.8, 1.8))
    socket = 0.55 * _spot(side - face.eye_x_cm + 0.35, y - 0.3, 2.0, 1.15)
    under_nose, under_lip = 0.4 * _spot(side, y + 4.8, 1.5, 0.45), 0.35 * _spot(side, y + 8.7, 1.6, 0.45)
    fold = 0.25 * _spot(side - 2.1 + 0.45 * (y + 4.5), y + 5.4, 0.3, 1.2)
    color = _mix(color, _tinted(face.skin, 0.5, 0.42, 0.42), socket + under_nose + under_lip + fold)
    color = _mix(color, NOSTRIL, 0.9 * _spot(side - 0.85, y + 4.5, 0.45, 0.24))
    off_brow = abs(y - 2.15 + 0.085 * (side - 3.6) ** 2)
    brow = _ramp(0.48 - 0.035 * side, 0.2 - 0.02 * side, off_brow) * _ramp(1.0, 1.6, side) * _ramp(5.7, 4.9, side)
    return _mix(color, _tinted(face.hair, 0.8, 0.8, 0.8), 0.9 * brow)


@kernel
def _eye(color: Rgb, x: float, y: float, face: Face) -> Rgb:
    """Lids, lashes and eyeball. Here x is measured from the middle of the eye."""
    across = abs(x) / EYE_HALF_WIDTH_CM
    if across > 1.1 or abs(y) > 1.4:
        return color
    almond = max(0.0, 1 - across**2)
    lift = 0.55 * face.gaze[1]  # the lids follow the gaze up and down
    open_top, bottom = (0.55 + lift) * almond**0.75, (-0.45 + 0.4 * lift) * almond**0.85
    top = open_top + (bottom - open_top) * face.blink
    crease = _ramp(0.15, 0.0, abs(y - open_top - 0.38)) * _ramp(1.1, 0.8, across)
    color = _mix(color, _tinted(face.skin, 0.55, 0.45, 0.42), 0.5 * crease)
    lashes = _ramp(top + 0.24, top + 0.08, y) * _ramp(bottom - 0.1, bottom + 0.1, y) * _ramp(1.1, 0.95, across)
    if not bottom < y < top:
        return _mix(color, LASHES, 0.9 * lashes)
    radius, (gaze_x, gaze_y, gaze_z) = EYEBALL_RADIUS_CM, face.gaze
    z = math.sqrt(max(0.0, radius**2 - x**2 - y**2))
    off_axis = math.sqrt((x - radius * gaze_x) ** 2 + (y - radius * gaze_y) ** 2 + (z - radius * gaze_z) ** 2)
    color = _mix(SCLERA, EYE_CORNER, across**4)
    color = _mix(color, _tinted(face.iris, 0.5, 0.5, 0.5), _ramp(0.06, -0.02, off_axis - IRIS_RADIUS_CM))
    color = _mix(color, face.iris, _ramp(-0.04, -0.16, off_axis - IRIS_RADIUS_CM))
    color = _mix(color, PUPIL, _ramp(0.04, -0.04, off_axis - PUPIL_RADIUS_CM))
    lid_shadow = 1 - 0.4 * _ramp(top - 0.3, top, y)
    return _tinted(color, lid_shadow, lid_shadow, lid_shadow)


@kernel
def _mouth(color: Rgb, side: float, y: float, face: Face) -> Rgb:
    fullness = 1 - (side / (MOUTH_HALF_WIDTH_CM * face.mouth_scale)) ** 2
    if fullness <= 0 or abs(y - MOUTH_HEIGHT_CM) > 2.5:
        return color
    up = y - MOUTH_HEIGHT_CM - 0.22 * (1 - fullness)
    opening = face.mouth * MOUTH_OPENING_CM * fullness**0.7
    upper_lip, lower_lip = 0.75 * fullness - 0.15 * _spot(side, 0.0, 0.4, 1.0), 0.95 * fullness**0.8
    lips = _ramp(0.1, -0.1, up - upper_lip) * _ramp(-0.1, 0.1, up + opening + lower_lip)
    color = _mix(color, _tinted(face.skin, 0.82, 0.52, 0.58), lips)
    if opening > 0.25 and side < 1.7 and -0.4 * min(1.0, opening) < up < -0.04:
        return TEETH
    return _mix(color, THROAT, _ramp(0.13, 0.02, up) * _ramp(-0.13, -0.02, up + opening))


@kernel
def _color_at(x: float, y: float, z: float, face: Face) -> Rgb:
    side = abs(x)
    if z > 4 and y < 4 and side < 5.7:
        color = _eye(_complexion(side, y, face), x - math.copysign(face.eye_x_cm, x), y, face)
        return _mouth(color, side, y, face)
    hair = _ramp(-0.3, 0.3, above_hairline_cm(x, y, z))
    if hair == 0:
        return _complexion(side, y, face) if z > 0 else face.skin
    strand = 1 + 0.18 * math.sin(9 * x + 2 * math.sin(z)) * math.sin(2.3 * x + 0.7 * z)
    return _mix(face.skin, _tinted(face.hair, strand, strand, strand), hair)


@kernel
def paint(
    samples: Array, nearness: Array, bounds: tuple[int, int, int, int], rays: Array, camera: Array, face: Face
) -> None:
    """Paint the samples that carry the stencil, and clear it.

    In face coordinates, a sample shows the point `camera + depth * rays @ (x, y, 1)`.
    """
    left, top, right, bottom = bounds
    for row in range(top, bottom):
        for column in range(left, right):
            if samples[row, column, 3] != STENCIL:
                continue
            samples[row, column, 3] = 0
            u, v, depth = column + 0.5, row + 0.5, 1 / nearness[row, column]
            x = camera[0] + depth * (rays[0, 0] * u + rays[0, 1] * v + rays[0, 2])
            y = camera[1] + depth * (rays[1, 0] * u + rays[1, 1] * v + rays[1, 2])
            z = camera[2] + depth * (rays[2, 0] * u + rays[2, 1] * v + rays[2, 2])
            red, green, blue = _color_at(x, y, z, face)
            for channel, albedo in enumerate((blue, green, red)):
                samples[row, column, channel] = min(255.0, samples[row, column, channel] * albedo / PRIMER)
