"""Stands things about a person, so that both they and the robot can see each one and tell it from the rest."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.geometry import Direction, facing
from attentiond.view import View
from drivers.sim.furniture import MAX_TABLE_HEIGHT_M, SIDE_TABLE_WIDTH_M, STAND_WIDTH_M, support
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.people.posture import UP
from drivers.sim.scorer import FIXATION_DEG
from drivers.sim.things import SIZES_M, Thing
from drivers.sim.world import BODY_RADIUS_M, World

APART_FOR_ROBOT_DEG = 2 * FIXATION_DEG + 2
"""No line of sight fixates two things at once, or a thing and the face, even as the person sways."""
APART_FOR_PERSON_DEG = 16.0
"""Still 15° when their eyes have moved with their head. The robot counts as one of the things."""
MAX_ASIDE_DEG, MAX_DOWN_DEG = 95.0, 55.0
"""As the person sees a thing, while they face the robot."""
NEAREST_M, NEAREST_SHARE = 0.9, 0.5
"""From the person: beyond the reach of their finger, unless they stand so close that this would be out of view."""
FURTHEST_M, FURTHEST_SHARE = 0.8, 0.6
"""From the person: this much, and this share of their distance from the robot."""
HEIGHTS_M = ((0.0, 0.0), (0.45, MAX_TABLE_HEIGHT_M), (0.7, MAX_TABLE_HEIGHT_M), (0.85, 1.1), (1.1, 1.4))
"""The floor, side tables and stands. Each row is as likely as the others."""
ROBOT_CLEARANCE_M, WALL_CLEARANCE_M = 0.7, 0.75
BODY_POINTS_M = np.array(((0, 0, 0), (0, 0, -0.45), (0, 0.2, -0.25), (0, -0.2, -0.25)))
"""From the eyes to the face, chest and shoulders, all of which the robot must see."""
VIEW_MARGIN_DEG = 2.0
"""Keeps a thing clearly in or out of a view, and clearly within the head's reach."""
RADIUS_M = SIZES_M[1] / 2
OUT_OF_VIEW_SHARE = 1 / 3
ATTEMPTS = 20_000
DISTRACTOR_ATTEMPTS, EXTRA_REACH_M = 300, 1.5
"""After this many, a distractor may stand in view or out of it, and this much further away."""


class _Column(NamedTuple):
    """The room that a thing and its support take up."""

    center_m: Array
    radius_m: float

    def blocks(self, eye_m: Array, point_m: Array) -> bool:
        sight_m = point_m - eye_m
        along = (self.center_m - eye_m)[:2] @ sight_m[:2] / (sight_m[:2] @ sight_m[:2])
        passing_m = eye_m + along * sight_m
        near = math.dist(passing_m[:2], self.center_m[:2]) < self.radius_m + RADIUS_M / 2
        return bool(0 < along < 1 and near and passing_m[2] < self.center_m[2] + 2 * RADIUS_M)


class Layout:
    """'In view' means while the robot faces the person."""

    def __init__(self, world: World, person: Person) -> None:
        self._world = world
        self._face_m, self._eyes_m = person.center_m(world.t), person.eyes_m(world.t)
        self._toward_robot_deg = Direction.of(-self._eyes_m).azimuth_deg
        self._distance_m = math.hypot(*self._eyes_m[:2])
        self._position_m = person.posture(world.t).position_m
        self._first_view, self._face_view = world.view, world.rig.view(Direction.of(self._face_m))
        self._in_sight_m = list(self._eyes_m + BODY_POINTS_M @ facing(self._toward_robot_deg, 0).T)
        self._columns: list[_Column] = []

    def keep_in_sight(self, point_m: Array) -> None:
        """Let nothing that is placed later hide this point from the robot."""
        self._in_sight_m.append(point_m)

    def reserve(self, center_m: Array) -> None:
        """Keep the things apart from one that will be held here."""
        self._columns.append(_Column(center_m, RADIUS_M))
        self.keep_in_sight(center_m)

    def place(self, in_view: bool, color: str | None = None) -> Thing:
        return self._place(color, lambda center_m: self._is(in_view, center_m))

    def place_unseen(self, color: str) -> Thing:
        """Out of the robot's first view too."""
        return self._place(color, lambda center_m: self._is(False, center_m) and _outside(self._first_view, center_m))

    def place_anywhere(self, color: str | None = None) -> Thing:
        """In view as often as a target is, as far as there is room: beside somebody close by there is little."""
        in_view = self._world.rng.uniform() >= OUT_OF_VIEW_SHARE
        return self._place(color, lambda center_m: self._is(in_view, center_m), DISTRACTOR_ATTEMPTS)

    def _place(self, color: str | None, wanted: Callable[[Array], bool], insist_for: int = ATTEMPTS) -> Thing:
        world = self._world
        thing = world.add_thing(np.zeros(3), color)
        for attempt in range(ATTEMPTS):
            top_m, width_m = self._random_place(EXTRA_REACH_M if attempt >= insist_for else 0.0)
            center_m = top_m + UP * thing.size_m / 2
            column = _Column(center_m, width_m / math.sqrt(2))
            if (attempt >= insist_for or wanted(center_m)) and self._is_distinct(center_m) and self._is_clear(column):
                break
        else:
            raise AttentiondError("the scenario's objects do not fit the simulated camera's view and the head's reach")
        support(world.room, top_m, world.rng)
        thing.path = lambda _: center_m
        self._columns.append(column)
        self.keep_in_sight(center_m)
        return thing

    def _random_place(self, extra_m: float) -> tuple[Array, float]:
        """The top of a support, and its width."""
        rng = self._world.rng
        nearest_m = min(NEAREST_M, NEAREST_SHARE * math.hypot(*self._position_m[:2]))
        away_m = rng.uniform(nearest_m, FURTHEST_M + FURTHEST_SHARE * self._distance_m + extra_m)
        heading = Direction(self._toward_robot_deg + rng.uniform(-MAX_ASIDE_DEG, MAX_ASIDE_DEG), 0)
        height_m = rng.uniform(*HEIGHTS_M[rng.integers(len(HEIGHTS_M))])
        width_m = STAND_WIDTH_M if height_m > MAX_TABLE_HEIGHT_M else SIDE_TABLE_WIDTH_M
        return self._position_m + heading.vector() * away_m + UP * height_m, width_m

    def _is(self, in_view: bool, center_m: Array) -> bool:
        view = self._face_view
        if in_view:
            return view.shows(view.project(center_m), view.focal_px * math.radians(VIEW_MARGIN_DEG))
        return _outside(view, center_m)

    def _is_distinct(self, center_m: Array) -> bool:
        """Whether both can look at it, and at nothing else by doing so."""
        for_robot, for_person = Direction.of(center_m), Direction.of(center_m - self._eyes_m)
        others_m = [column.center_m for column in self._columns]
        return (
            all(self._world.rig.reaches(for_robot.moved(by, by)) for by in (-VIEW_MARGIN_DEG, VIEW_MARGIN_DEG))
            and for_person.elevation_deg >= -MAX_DOWN_DEG
            and all(for_robot.angle_to(Direction.of(m)) >= APART_FOR_ROBOT_DEG for m in (self._face_m, *others_m))
            and all(
                for_person.angle_to(Direction.of(m - self._eyes_m)) >= APART_FOR_PERSON_DEG
                for m in (ROBOT_M, *others_m)
            )
        )

    def _is_clear(self, new: _Column) -> bool:
        """Whether it touches nothing, hides nothing, and is hidden by nothing."""
        room, camera_m, (x, y, _) = self._world.room, self._face_view.position_m, new.center_m
        body = _Column(self._position_m + UP * room.height_m, BODY_RADIUS_M)
        return (
            math.hypot(x, y) >= ROBOT_CLEARANCE_M
            and min(room.front_m - x, x - room.back_m, room.left_m - y, y - room.right_m) >= WALL_CLEARANCE_M
            and not body.blocks(camera_m, new.center_m)
            and not any(new.blocks(camera_m, point_m) for point_m in self._in_sight_m)
            and not any(
                math.dist(old.center_m[:2], (x, y)) < old.radius_m + new.radius_m
                or old.blocks(camera_m, new.center_m)
                or old.blocks(self._eyes_m, new.center_m)
                or new.blocks(self._eyes_m, old.center_m)
                for old in self._columns
            )
        )


def _outside(view: View, center_m: Array) -> bool:
    """Whether no part of even the largest thing would show."""
    margin = math.radians(VIEW_MARGIN_DEG) + math.sqrt(2) * RADIUS_M / math.dist(center_m, view.position_m)
    return not view.shows(view.project(center_m), -view.focal_px * margin)
