"""Draws a person in a posture: a torso, limbs made of capsules, and a painted head."""

from collections.abc import Iterator

import numpy as np

from attentiond.arrays import Array
from drivers.sim.people import face
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.posture import FACE_ORIGIN_M, LEFT, RIGHT, UP, Posture, Skeleton, unit
from drivers.sim.people.skull import skull, with_open_jaw
from drivers.sim.render.light import Light
from drivers.sim.render.meshes import Capsule, Color, capsules, lathe, smooth_profile
from drivers.sim.render.raster import Canvas

TORSO_HEIGHTS_M = np.array((0.88, 0.95, 1.08, 1.25, 1.37, 1.43, 1.47, 1.5))
TORSO_HALF_WIDTHS_M = np.array((0.185, 0.178, 0.165, 0.175, 0.19, 0.18, 0.11, 0.04))
TORSO_HALF_DEPTHS_M = np.array((0.125, 0.12, 0.112, 0.12, 0.10, 0.075, 0.06, 0.04))
TORSO_RINGS = 22
LEG_M = np.array(((0, 0.085, 0.84), (0.01, 0.1, 0.48), (-0.01, 0.11, 0.1), (-0.02, 0.11, 0.045), (0.13, 0.13, 0.035)))
"""Hip, knee, ankle, heel and toe."""
LEG_SWING = np.array((0.0, 0.6, 1.0, 1.0, 1.0))[:, None]
FINGER_OFFSETS_M = (0.027, 0.009, -0.009, -0.027)
"""Toward the thumb, starting with the index finger."""
FINGER_M, CURLED_FINGER_M = 0.085, 0.02
SHOES = (0.12, 0.1, 0.1)
FACE_TO_HEAD = np.array(((0, 0, 1), (1, 0, 0), (0, 1, 0))) / 100
"""From face coordinates to metres forward, left and up."""
BOUNDING_RADIUS_M = 1.2
"""About the waist, with an arm outstretched."""


class Figure:
    def __init__(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self._skin = appearance.skin
        self._skull = skull(appearance)
        self._face_to_head = FACE_TO_HEAD * (appearance.face_width_scale, appearance.face_length_scale, 1)
        heights = np.linspace(TORSO_HEIGHTS_M[0], TORSO_HEIGHTS_M[-1], TORSO_RINGS)
        depths, widths = (
            smooth_profile(heights, TORSO_HEIGHTS_M, outline) for outline in (TORSO_HALF_DEPTHS_M, TORSO_HALF_WIDTHS_M)
        )
        self._torso = lathe(heights, depths, widths, appearance.shirt)

    def draw(self, canvas: Canvas, light: Light, posture: Posture) -> None:
        if not canvas.may_show(posture.position_m + UP, BOUNDING_RADIUS_M):
            return
        skeleton = Skeleton(self._appearance, posture)
        parts = [*self._around_head(skeleton)]
        for side in (LEFT, RIGHT):
            parts += [*self._leg(skeleton, side), *self._arm(skeleton, side)]
        canvas.draw(light.on(self._torso.placed(skeleton.body_axes, posture.position_m)))
        canvas.draw(light.on(capsules(parts)))
        self._draw_head(canvas, light, skeleton)

    def _draw_head(self, canvas: Canvas, light: Light, skeleton: Skeleton) -> None:
        appearance, posture = self._appearance, skeleton.posture
        axes, origin_m = skeleton.head_axes @ self._face_to_head, skeleton.on_head(FACE_ORIGIN_M)
        head = with_open_jaw(self._skull, posture.mouth) if posture.mouth else self._skull
        bounds = canvas.draw(light.on(head.placed(axes, origin_m)), face.STENCIL)
        forward, left, up = posture.eyes.vector().tolist()
        features = face.Face(
            skin=_rgb(self._skin),
            hair=_rgb(appearance.hair),
            iris=_rgb(appearance.iris),
            eye_x_cm=appearance.eye_spacing_cm / 2,
            mouth_scale=float(appearance.mouth_scale),
            gaze=(left, up, forward),
            blink=float(posture.blink),
            mouth=float(posture.mouth),
        )
        rays, camera = np.linalg.inv(canvas.projection @ axes), np.linalg.solve(axes, canvas.camera_m - origin_m)
        face.paint(canvas.samples, canvas.nearness, bounds, rays, camera, features)

    def _around_head(self, skeleton: Skeleton) -> Iterator[Capsule]:
        """The neck, the ears and any long hair."""
        axes, origin_m = skeleton.head_axes @ self._face_to_head, skeleton.on_head(FACE_ORIGIN_M)
        yield Capsule(skeleton.neck_m - 0.12 * UP, skeleton.neck_m, 0.054, 0.05, self._skin * 0.85)
        for side in (LEFT, RIGHT):
            lobe, tip = origin_m + axes @ (7.0 * side, -2.8, 0), origin_m + axes @ (7.3 * side, -0.4, -0.7)
            yield Capsule(lobe, tip, 0.008, 0.013, self._skin * (0.92, 0.84, 0.84))
            if self._appearance.long_hair:
                root = origin_m + axes @ (3.2 * side, 2, -4.5)
                yield Capsule(root, root + axes @ (side, 0, -1) - 0.15 * UP, 0.06, 0.052, self._appearance.hair)

    def _leg(self, skeleton: Skeleton, side: int) -> Iterator[Capsule]:
        posture, trousers, girth = skeleton.posture, self._appearance.trousers, self._appearance.build * skeleton.scale
        standing = posture.position_m + (LEG_M * (1, side, 1)) @ skeleton.body_axes.T
        hip, knee, ankle, heel, toe = standing + side * LEG_SWING * posture.step_m
        yield Capsule(hip, knee, 0.098 * girth, 0.06 * girth, trousers)
        yield Capsule(knee, ankle, 0.06 * girth, 0.045, trousers)
        yield Capsule(heel, toe, 0.045, 0.035, SHOES)

    def _arm(self, skeleton: Skeleton, side: int) -> Iterator[Capsule]:
        shirt, girth = self._appearance.shirt, self._appearance.build * skeleton.scale
        shoulder, elbow, wrist = skeleton.arm(side)
        sleeve = shirt if self._appearance.long_sleeves else self._skin
        yield Capsule(shoulder, shoulder + 0.55 * (elbow - shoulder), 0.056 * girth, 0.049 * girth, shirt)
        yield Capsule(shoulder, elbow, 0.05 * girth, 0.039 * girth, sleeve)
        yield Capsule(elbow, wrist, 0.04 * girth, 0.026, sleeve)

        reach, along = skeleton.posture.reach_of(side), skeleton.fingerward(side)
        thumbward, pointing = skeleton.body_axes @ (0.7, 0.7 * side, 0), False
        if reach:
            pointing = reach.points and reach.raised > 0.5
            leftward = np.cross(UP, along)
            thumbward = thumbward + ((UP if reach.points else side * leftward) - thumbward) * reach.raised
        yield from self._hand(wrist, along, unit(thumbward - along * (thumbward @ along)), pointing)

    def _hand(self, wrist: Array, along: Array, thumbward: Array, pointing: bool) -> Iterator[Capsule]:
        for offset_m in FINGER_OFFSETS_M:
            knuckle = wrist + 0.085 * along + offset_m * thumbward
            length_m = CURLED_FINGER_M if pointing and offset_m != FINGER_OFFSETS_M[0] else FINGER_M
            yield Capsule(wrist + 0.02 * along + 0.4 * offset_m * thumbward, knuckle, 0.019, 0.015, self._skin)
            yield Capsule(knuckle, knuckle + length_m * along, 0.0105, 0.0085, self._skin)
        root = wrist + 0.03 * along + 0.02 * thumbward
        yield Capsule(root, root + 0.05 * along + 0.03 * thumbward, 0.014, 0.01, self._skin)


def _rgb(color: Color) -> face.Rgb:
    return float(color[0]), float(color[1]), float(color[2])
