"""Barakova's game of tag: the lessons, the game, and who follows whom, judged from the robots' true motion alone."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from attentiond.arrays import Array
from drivers.sim.arena import ARENA_RADIUS_M, STEP_S, Arena
from drivers.sim.scenarios.scenario import Result, Scenario

LESSONS, LESSON_S = 160, 1.0
LESSON_APART_M = (0.25, 0.55)
TURNS_LEFT_PAST_RAD = math.radians(-145)
"""With the runner right behind, either way round would do. A teacher who took both would teach neither."""
GAME_S = 300.0

NEAR_M = 0.6
AHEAD_RAD = math.radians(45)
MOVING_M_S = 0.03
SPELL_S = 3.0
"""Following for less than this is only crossing somebody's path."""
TURN_S = 10.0
"""Robots that only roam fall in behind each other for a few seconds now and then. That is no role."""
MAX_DELAY_S = 4.0


class Robot(Protocol):
    def drive(self, ranges_m: Array) -> Array:
        """The left and right wheel, from −1 to 1, for one step."""

    def learn(self, ranges_m: Array, wheels: Array) -> None:
        """Feel one step in which a teacher turns the wheels."""


class Game(NamedTuple):
    """A row for each step, and a column for each robot."""

    places_m: Array
    headings_rad: Array


class Spell(NamedTuple):
    follower: int
    steps: slice

    @property
    def duration_s(self) -> float:
        return float(self.steps.stop - self.steps.start) * STEP_S


def teach(robots: Sequence[Robot], rng: np.random.Generator) -> None:
    """By turns, each robot is steered after the other, which runs on a curve."""
    arena = Arena(rng)
    for lesson in range(LESSONS):
        pupil, curve = lesson % 2, rng.uniform(-0.2, 0.2)
        while not _fit_for_a_lesson(arena):
            arena.scatter()
        for _ in range(round(LESSON_S / STEP_S)):
            bearing_rad = (np.angle(arena.partners_m[pupil]) - TURNS_LEFT_PAST_RAD) % math.tau + TURNS_LEFT_PAST_RAD
            toward = np.exp(1j * bearing_rad.clip(-math.pi / 2, math.pi / 2))
            wheels = np.tile((0.6 - curve, 0.6 + curve), (2, 1))
            wheels[pupil] = 0.7 * (toward.real - toward.imag), 0.7 * (toward.real + toward.imag)
            robots[pupil].learn(arena.ranges_m()[pupil], wheels[pupil])
            arena.drive(wheels)
        arena.scatter()


def _fit_for_a_lesson(arena: Arena) -> bool:
    near = LESSON_APART_M[0] < abs(arena.partners_m[0]) < LESSON_APART_M[1]
    return bool(near and abs(arena.places_m).max() < 0.6 * ARENA_RADIUS_M)


def play(robots: Sequence[Robot], rng: np.random.Generator, duration_s: float = GAME_S) -> Game:
    """The robots start anywhere, and get nothing but their own sensors' readings."""
    arena, steps = Arena(rng), round(duration_s / STEP_S)
    game = Game(np.zeros((steps, 2), complex), np.zeros((steps, 2)))
    for step in range(steps):
        game.places_m[step], game.headings_rad[step] = arena.places_m, arena.headings_rad
        arena.drive(np.array([robot.drive(ranges) for robot, ranges in zip(robots, arena.ranges_m(), strict=True)]))
    return game


def spells(game: Game) -> list[Spell]:
    """A robot follows while it moves toward the other, from nearby, and the other moves away from it."""
    velocities = np.gradient(game.places_m, STEP_S, axis=0)
    gaps_m = game.places_m[:, ::-1] - game.places_m
    off_rad = abs(np.angle(velocities * gaps_m.conj()))
    under_way = (abs(velocities) > MOVING_M_S).all(axis=1, keepdims=True) & (abs(gaps_m) < NEAR_M)
    follows = under_way & (off_rad < AHEAD_RAD) & (off_rad[:, ::-1] > math.pi / 2)
    found, start = [], 0
    for follower, run in groupby(np.where(follows.any(axis=1), follows.argmax(axis=1), -1).tolist()):
        end = start + len(list(run))
        if follower >= 0 and (end - start) * STEP_S >= SPELL_S:
            found.append(Spell(follower, slice(start, end)))
        start = end
    return found


def score(game: Game) -> Result:
    found = spells(game)
    totals_s = [sum(spell.duration_s for spell in found if spell.follower == robot) for robot in (0, 1)]
    turns = [spell.follower for spell in found if spell.duration_s >= TURN_S]
    return {
        "following_share": sum(totals_s) / (len(game.places_m) * STEP_S),
        "role_swaps": sum(before != after for before, after in pairwise(turns)),
        "lesser_role_share": min(totals_s) / (sum(totals_s) or 1),
        "imitation": _imitation(game, found),
    }


def _imitation(game: Game, found: Sequence[Spell]) -> float:
    """The correlation of the follower's turns with the runner's, each over a second, at the delay that fits best."""
    second = round(1 / STEP_S)
    turns_rad = game.headings_rad[second:] - game.headings_rad[:-second]
    best = 0.0
    for delay in range(0, round(MAX_DELAY_S / STEP_S), second // 4):
        pairs = [
            (turns_rad[step, follower], turns_rad[step - delay, 1 - follower])
            for follower, steps in found
            for step in range(steps.start + delay, steps.stop - second, second // 4)
        ]
        if len(pairs) > 2 * second and np.ptp(pairs, axis=0).all():
            best = max(best, float(np.corrcoef(np.transpose(pairs))[0, 1]))
    return best


SCENARIO = Scenario(
    None,
    shares=("swapped",),
    means=(
        "following_share",
        "role_swaps",
        "lesser_role_share",
        "imitation",
        "following_share_untrained",
        "role_swaps_untrained",
        "following_share_shuffled",
        "role_swaps_shuffled",
    ),
)
