"""The shape of a head, in the face coordinates of `face.py`."""

import numpy as np

from attentiond.arrays import Array
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.face import PRIMER, above_hairline_cm
from drivers.sim.render.meshes import Mesh, smooth_profile, tube_triangles, vertex_normals

# The outline, from chin to crown.
HEIGHTS_CM = np.array((-12, -11.6, -10.5, -9, -7, -4, -1, 2, 5, 8, 10, 11, 11.3))
HALF_WIDTHS_CM = np.array((0, 2.3, 4.0, 5.4, 6.3, 7.0, 7.4, 7.5, 7.4, 6.2, 4.2, 2.0, 0))
FRONTS_CM = np.array((6, 7.8, 8.8, 8.9, 9.3, 9.1, 8.8, 9.2, 8.8, 7.1, 4.4, 1.6, -0.5))
BACKS_CM = np.array((6, 3, 0, -3, -5.5, -7.8, -9.5, -10, -9.6, -7.8, -5.3, -2.6, -0.5))
NOSE_HEIGHTS_CM = (-5.1, -4.5, -3.6, -3, 0, 1)
NOSE_DEPTHS_CM = (0, 1.2, 2.3, 2.2, 0.45, 0)

RINGS_CM = np.r_[-12, -11.9, np.arange(-11.7, 3, 0.35), np.arange(3.3, 10.5, 0.8), 10.7, 11, 11.2, 11.3]
SIDES = 56
JAW_DROP_CM = 0.9


def skull(appearance: Appearance) -> Mesh:
    even = np.linspace(-1, 1, SIDES, endpoint=False)
    around = np.pi * (0.35 * even + 0.65 * even**3)  # most vertices go to the face
    half_width, front, back = (
        smooth_profile(RINGS_CM, HEIGHTS_CM, outline)[:, None] for outline in (HALF_WIDTHS_CM, FRONTS_CM, BACKS_CM)
    )
    jaw = np.interp(RINGS_CM[:, None], (-9, -2), (appearance.jaw_scale, 1))
    # Powers below 1 make each ring squarer than an ellipse.
    x = half_width * jaw * np.sign(np.sin(around)) * np.abs(np.sin(around)) ** 0.92
    y = np.broadcast_to(RINGS_CM[:, None], x.shape)
    z = (front + back) / 2 + (front - back) / 2 * np.sign(np.cos(around)) * np.abs(np.cos(around)) ** 0.85
    z += _relief_cm(np.abs(x), y, appearance) * (np.cos(around) > 0)
    vertices, triangles = np.stack((x, y, z), axis=-1).reshape(-1, 3), tube_triangles(*x.shape)
    hair = np.interp([above_hairline_cm(*vertex) for vertex in vertices.tolist()], (0, 2.5), (0, 1))
    vertices += vertex_normals(vertices, triangles) * hair[:, None] * appearance.hair_thickness_cm
    return Mesh.plain(vertices, triangles, (PRIMER, PRIMER, PRIMER))


def with_open_jaw(head: Mesh, mouth: float) -> Mesh:
    vertices = head.vertices.copy()
    _, y, z = head.vertices.T
    vertices[:, 1] -= mouth * JAW_DROP_CM * np.clip((-7.2 - y) / 2.5, 0, 1) * np.clip(z / 6, 0, 1)
    return head._replace(vertices=vertices)


def _relief_cm(side: Array, y: Array, appearance: Appearance) -> Array:
    """How far the features stand out from the smooth outline."""
    eye_x = appearance.eye_spacing_cm / 2
    bumps = (  # depth, x, y, width, height
        (0.8, 1.35, -4, 0.6, 0.7),  # wing of the nose
        (-0.9, eye_x - 0.55, 0, 1.9, 1.3),  # eye socket
        (0.55, eye_x, 0, 1.2, 1),  # eyeball
        (0.3, 4.2, -3, 1.8, 1.8),  # cheek
        (0.55, 0, -6.5, 2, 0.6),  # upper lip
        (0.6, 0, -7.7, 1.8, 0.6),  # lower lip
        (0.3, 0, -10.2, 2, 1),  # chin
    )
    nose_width = np.interp(y, (-4, 0), (1.15, 0.8))
    relief: Array = np.interp(y, NOSE_HEIGHTS_CM, NOSE_DEPTHS_CM) * np.exp(-((side / nose_width) ** 2))
    relief *= appearance.nose_scale
    for depth, at_x, at_y, width, height in bumps:
        relief += depth * np.exp(-(((side - at_x) / width) ** 2) - ((y - at_y) / height) ** 2)
    return relief
