"""One trial of learning to follow gaze: a person catches the robot's eye, looks at a thing, and rewards its answer.

The staging is that of `gaze-follow`. In the control, the person still means one of the things, but looks toward a
place that has nothing to do with any of them.
"""

from functools import partial

from attentiond.geometry import Direction
from drivers.sim.scenarios.following import PATIENCE_S, THINGS
from drivers.sim.scenarios.gestures import catch_eye, indicate, starting
from drivers.sim.scenarios.layout import Layout
from drivers.sim.scenarios.scenario import Breakdown, Result, Scenario, Story, by_flag
from drivers.sim.scenarios.staging import partner_in_view
from drivers.sim.scorer import FIXATION_DEG, Scorer
from drivers.sim.world import World

ANSWER_LIMIT_S = 7.0


def play(world: World, scorer: Scorer, telling: bool) -> Story:
    person = partner_in_view(world)
    layout = Layout(world, person)
    things = [layout.place_anywhere() for _ in range(world.rng.choice(THINGS))]
    meant = things[0]
    looked_at = meant if telling else Layout(world, person).place_anywhere()
    if not telling:
        world.things.remove(looked_at)
    watches = [scorer.watch(thing) for thing in things]

    yield from catch_eye(world, person, PATIENCE_S)
    with starting(world, indicate(world, person, looked_at, looks=True, points=False)):
        yield from world.until(lambda: bool(scorer.heard("attempt")), ANSWER_LIMIT_S)
    return {
        "reward": _reward([watch.fixating for watch in watches]),
        "things_m": [thing.center_m(world.t).tolist() for thing in things],
    }


def reward_for(aim: Direction | None, trial: Result) -> str:
    """What a look in this direction would have earned in a trial."""
    return _reward([bool(aim and aim.angle_to(Direction.of(at_m)) <= FIXATION_DEG) for at_m in trial["things_m"]])


def _reward(fixated: list[bool]) -> str:
    """The first thing is the one that was meant."""
    return "large" if fixated[0] else "small" if any(fixated) else "none"


def _scenario(telling: bool) -> Scenario:
    return Scenario(
        partial(play, telling=telling),
        shares=("learned",),
        means=("follow_advantage", "large_rewards"),
        medians=("trials_to_learn",),
        breakdowns=(Breakdown(("trials_to_learn", "learned"), by_flag("from_pixels", "from_pixels", "cached")),),
        settings=("social.initiative=0",),
        topics=("attempt",),
    )


SCENARIO, CONTROL = _scenario(telling=True), _scenario(telling=False)
