import numpy as np
import pytest

from attentiond.cli.experiments import tag as experiment
from attentiond.cli.experiments.tag_plot import draw
from drivers.sim.arena import ARENA_RADIUS_M, REACH_M, ROBOT_RADIUS_M, STEP_S, Arena
from drivers.sim.scenarios import tag

TIMES_S = np.arange(1200) * STEP_S


@pytest.fixture(scope="module")
def robots():
    return experiment.pairs(0)


def on_a_circle(*angles_rad):
    angles_rad = np.column_stack(angles_rad)
    return tag.Game(0.6 * np.exp(1j * angles_rad), angles_rad + np.pi / 2)


def test_the_scorer_sees_a_chase_and_its_reversal():
    there_and_back_rad = 0.2 * np.minimum(TIMES_S, 60 - TIMES_S)
    game = on_a_circle(there_and_back_rad, there_and_back_rad + 0.4)
    assert [spell.follower for spell in tag.spells(game)] == [0, 1]
    assert tag.score(game)["following_share"] == pytest.approx(1, abs=0.01)
    assert tag.score(game)["role_swaps"] == 1


@pytest.mark.parametrize(
    "angles_rad",
    [(0 * TIMES_S, 0 * TIMES_S + 0.4), (0.2 * TIMES_S, 0.2 * TIMES_S + 2), (0.2 * TIMES_S, -0.2 * TIMES_S)],
    ids=["standing", "far apart", "passing"],
)
def test_the_scorer_takes_nothing_else_for_following(angles_rad):
    assert tag.score(on_a_circle(*angles_rad))["following_share"] == 0


def test_sensors_read_the_wall_and_the_partner():
    arena = Arena(np.random.default_rng(0))
    arena.places_m, arena.headings_rad = np.array((0.7, 0.7 + 0.3j)), np.zeros(2)
    ahead_m, _, left_m, _, behind_m, *_ = arena.ranges_m()[0]
    assert (ahead_m, left_m, behind_m) == pytest.approx((ARENA_RADIUS_M - 0.7, 0.3 - ROBOT_RADIUS_M, REACH_M), rel=0.06)


def test_lessons_teach_a_robot_to_turn_toward_the_partner(robots):
    circuit = robots["trained"][0].circuit
    ahead, left, right = (
        np.angle(np.maximum(circuit.weights[:, sensor], 0) @ experiment.SENSORS, deg=True) for sensor in (0, 2, 6)
    )
    assert (ahead, left, right) == pytest.approx((0, 90, -90), abs=25)


def test_trained_robots_follow_and_swap_roles_when_the_followers_lattices_fall_apart(robots, tmp_path):
    game = tag.play(robots["trained"], np.random.default_rng(0))
    score, found = tag.score(game), tag.spells(game)
    assert score["following_share"] >= 0.8
    assert score["role_swaps"] >= 1
    assert score["imitation"] > 0.6
    traces = np.array([robot.trace for robot in robots["trained"]])
    for follower, steps in (spell for spell in found if spell.duration_s >= tag.TURN_S):
        assert np.median(traces[follower, steps, 0]) > 0.9 > 0.5 > np.median(traces[1 - follower, steps, 0])

    untrained = tag.play(robots["untrained"], np.random.default_rng(0), 100)
    assert tag.score(untrained)["following_share"] < 0.3
    draw(game, untrained, traces, robots["trained"][0].circuit.weights, "Tag", tmp_path / "tag.png")
    assert (tmp_path / "tag.png").read_bytes().startswith(b"\x89PNG")
