"""The vanishing ball of Tamura 2014: a false transfer from the right hand to the left, in its nine scenes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array, Image
from attentiond.geometry import facing
from drivers.sim.camera import SimulatedCamera
from drivers.sim.people.appearance import Appearance
from drivers.sim.people.person import PALM_M, ROBOT_M, Person
from drivers.sim.people.posture import LEFT, RIGHT, UP, Posture, Reach, Skeleton
from drivers.sim.render.meshes import lathe
from drivers.sim.rig import Rig
from drivers.sim.scenarios.scenario import Scenario
from drivers.sim.things import HUES_DEG, Thing, shade_of
from drivers.sim.world import World

DISTANCES_M, AZIMUTH_DEG = (1.5, 2.0), 8.0
BALL_M = 0.07
SCENE_S, HEAD_SHARE = 1.0, 0.85

Wrist = tuple[float, float, float] | None
"""Ahead, outward and up from between the feet. None hangs."""
LOW, OUT, HIGH, MIDDLE = (0.25, 0.25, 1.1), (0.25, 0.33, 1.25), (0.2, 0.42, 1.38), (0.28, 0.07, 1.2)


class Scene(NamedTuple):
    title: str
    right: Wrist
    left: Wrist
    watched: int | None
    """The hand that the magician looks at, or else the spectator."""
    ball_shows: bool = False
    deceives: bool = False
    """Whether the ball is in the right hand while the spectator should think it in the left."""


SCENES = (
    Scene("Raise the right hand", LOW, None, RIGHT, ball_shows=True),
    Scene("Show the ball", OUT, None, None, ball_shows=True),
    Scene("Raise the left hand", OUT, LOW, LEFT, ball_shows=True),
    Scene("“Pass” the ball", MIDDLE, MIDDLE, LEFT, ball_shows=True),
    Scene("Lower the right hand", LOW, OUT, LEFT, deceives=True),
    Scene("“Vanish” the ball", None, HIGH, LEFT, deceives=True),
    Scene("Turn the left hand", None, OUT, LEFT, deceives=True),
    Scene("Open the left hand", None, HIGH, None),
    Scene("Lower the left hand", None, None, None),
)


class Shot(NamedTuple):
    """A picture, and the truth about it in pixels."""

    scene: Scene
    image: Image
    ball: tuple[float, float] | None
    decoy: tuple[float, float] | None


class _Magician(Person):
    """Somebody who can hold up both hands."""

    reaches: tuple[Reach | None, Reach | None] = None, None

    def posture(self, t: float) -> Posture:
        return replace(super().posture(t), reach=self.reaches[0], other_reach=self.reaches[1])

    def pose(self, scene: Scene) -> None:
        body = Skeleton(self.appearance, self.posture(0.0))
        axes = facing(body.posture.body_yaw_deg, 0) * body.scale
        right, left = (
            wrist and Reach(side, body.posture.position_m + axes @ np.multiply(wrist, (1, side, 1)), points=False)
            for side, wrist in ((RIGHT, scene.right), (LEFT, scene.left))
        )
        self.reaches = right, left

    def palm_m(self, side: int, t: float) -> Array:
        body = Skeleton(self.appearance, self.posture(t))
        palm_m: Array = body.arm(side)[2] + body.fingerward(side) * PALM_M
        return palm_m


def perform(seed: int, rig: Rig, gives_away: bool = False) -> Iterator[Shot]:
    """One picture of each scene. A magician who gives the trick away looks at the hand that really holds the ball."""
    rng, camera_rng = np.random.default_rng(seed).spawn(2)
    world = World(rng, rig)
    camera = SimulatedCamera(world, camera_rng)
    position_m = world.room.on_floor(rng.uniform(-AZIMUTH_DEG, AZIMUTH_DEG), rng.uniform(*DISTANCES_M))
    magician = _Magician(Appearance.random(rng), position_m, rng, lambda: world.t)
    world.people.append(magician)
    color, latitude = str(rng.choice(list(HUES_DEG))), np.linspace(-np.pi / 2, np.pi / 2, 11)
    radii_m = np.cos(latitude) * BALL_M / 2
    mesh = lathe(np.sin(latitude) * BALL_M / 2, radii_m, radii_m, shade_of(color, rng))
    ball = Thing(color, "ball", BALL_M, mesh, lambda t: magician.palm_m(RIGHT, t) + UP * BALL_M * 0.7)
    for scene in SCENES:
        magician.pose(scene)
        watched = RIGHT if gives_away and scene.deceives else scene.watched
        magician.shift_gaze(
            ROBOT_M if watched is None else magician.palm_m(watched, world.t), HEAD_SHARE if watched else 1
        )
        world.things = [ball] if scene.ball_shows else []
        world.t += SCENE_S
        right, left = (world.view.project(magician.palm_m(side, world.t)) for side in (RIGHT, LEFT))
        yield Shot(scene, camera.capture(world.t), right, left)


MAPS = ("saliency", "manipulation", "attention")
SCENARIO = Scenario(
    None,
    shares=("misdirected", "misdirected_by_saliency"),
    medians=(*(f"decoy_odds_{name}" for name in MAPS), "decoy_odds_given_away", "gaze_effect"),
)
