"""A client wants a half-attentive person to look at a thing: first by a mere `look_at`, then by `direct_attention`."""

import math
from collections.abc import Callable, Generator
from typing import Any

from attentiond.arrays import Array
from attentiond.geometry import Direction
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.scenarios.gestures import REACTIONS_S, gaze_at, somewhere_ahead_m
from drivers.sim.scenarios.layout import OUT_OF_VIEW_SHARE, Layout
from drivers.sim.scenarios.scenario import BY_DISTANCE, Breakdown, Scenario, Story, by_flag
from drivers.sim.scenarios.staging import ATTEMPTS, particulars, partner_in_view
from drivers.sim.scorer import FIXATION_DEG, FIXATION_S, RESTING_DEG_S, Scorer, Watch, first_fixation
from drivers.sim.things import Thing
from drivers.sim.world import TICK_S, Script, World

THINGS = 4
TIME_LIMIT_S = 15.0
SPELLS_S = (1.5, 3.5)
"""Of watching the robot, and of looking elsewhere, in turn. Nothing that the robot does makes them watch more."""
FOLLOWS_IF_SEEN, FOLLOWS_AFTER_CONTACT = 0.3, 0.7
JUST_AFTER_S = 1.0
"""From the end of eye contact to the start of the turn."""
TURN_DEG = 10.0
"""A smaller move is no turn. They follow a head that comes to rest this near a thing."""
LOOKS_S = (1.2, 2.0)
AT_THING_SHARE, CLEAR_DEG = 0.3, 15.0
"""Some idle looks go to the other things. None comes this near the target or the robot, so nothing succeeds by luck."""
FACING_S = (0.6, 1.2)
"""The robot faces the person for this long before each command."""
ARRIVES_S, REPORT_S = 3.0, 2.0


class Partner:
    def __init__(self, world: World, person: Person, target: Thing, things: list[Thing]) -> None:
        self._world, self._person, self._target, self._things = world, person, target, things
        self._rng = world.rng.spawn(1)[0]
        self._face = Watch(person)
        self.attentive = bool(self._rng.integers(2))
        self.following: Thing | None = None
        self.turns = 0
        """Those of the robot's head to the target, seen or not."""

    def attend(self) -> Script:
        spell_s = self._rng.uniform(0, 1) * self._rng.uniform(*SPELLS_S)
        while True:
            self._resume()
            yield from self._world.wait(spell_s)
            self.attentive, spell_s = not self.attentive, self._rng.uniform(*SPELLS_S)

    def respond(self) -> Script:
        """Each turn gets one chance. They have seen it only if they watched from its start to its end."""
        world, contact_t, mutual_s = self._world, -math.inf, 0.0
        rest = before = world.head
        start_t, seen = 0.0, False
        while True:
            yield
            self._face.update(world)
            watching = self.attentive and self.following is None
            mutual_s = mutual_s + TICK_S if watching and self._face.error_deg <= FIXATION_DEG else 0.0
            contact_t = world.t if mutual_s >= FIXATION_S else contact_t
            moving, before = world.head.angle_to(before) > RESTING_DEG_S * TICK_S, world.head
            if moving:
                seen &= watching
                continue
            thing = min(self._things, key=lambda one: world.off_axis_deg(one.center_m(world.t)))
            if world.head.angle_to(rest) > TURN_DEG and world.off_axis_deg(thing.center_m(world.t)) < TURN_DEG:
                self.turns += thing is self._target
                chance = FOLLOWS_AFTER_CONTACT if start_t - contact_t <= JUST_AFTER_S else FOLLOWS_IF_SEEN
                if seen and self._rng.uniform() < chance:
                    self.following = thing
                    world.start(self._follow(thing))
            rest, start_t, seen = world.head, world.t, watching

    def looks_at_target(self) -> bool:
        t = self._world.t
        return self._person.gaze_error_deg(self._target.center_m(t), t) < FIXATION_DEG

    def _follow(self, thing: Thing) -> Script:
        yield from self._world.wait(self._rng.uniform(*REACTIONS_S))
        gaze_at(self._world, self._person, thing.center_m(self._world.t))
        yield from self._world.wait(self._rng.uniform(*LOOKS_S))
        self.following = None
        self._resume()

    def _resume(self) -> None:
        if self.following is None and self.attentive:
            self._person.look_at(ROBOT_M)
        elif self.following is None:
            gaze_at(self._world, self._person, self._elsewhere_m())

    def _elsewhere_m(self) -> Array:
        t, eyes_m = self._world.t, self._person.eyes_m(self._world.t)
        avoided = [Direction.of(point_m - eyes_m) for point_m in (ROBOT_M, self._target.center_m(t))]
        for _ in range(ATTEMPTS):
            point_m = somewhere_ahead_m(self._world, self._person)
            if self._rng.uniform() < AT_THING_SHARE:
                point_m = self._things[self._rng.integers(len(self._things))].center_m(t)
            if all(Direction.of(point_m - eyes_m).angle_to(each) >= CLEAR_DEG for each in avoided):
                break
        return point_m


def play(world: World, scorer: Scorer) -> Story:
    person, in_view = partner_in_view(world), world.rng.uniform() >= OUT_OF_VIEW_SHARE
    layout = Layout(world, person)
    target = layout.place(in_view)
    partner = Partner(world, person, target, [target, *(layout.place_anywhere() for _ in range(THINGS - 1))])
    world.start(partner.attend())
    world.start(partner.respond())
    there = Direction.of(target.center_m(0.0))

    yield from _face_them(world, scorer, person, partner)
    scorer.send("look_at", **there._asdict(), hold_s=TIME_LIMIT_S)
    # A head that stays put makes no second turn, so the outcome is known once they have had time to react.
    yield from first_fixation(world, [target], ARRIVES_S)
    only_looking = yield from _brought(world, partner, REACTIONS_S[1] + FIXATION_S, lambda: False)
    named = _as_listed(scorer, there)

    yield from _face_them(world, scorer, person, partner)
    start_t, turns = world.t, partner.turns
    scorer.send("direct_attention", **named, timeout_s=TIME_LIMIT_S)
    # Once the daemon has given an outcome, what follows is no longer the command's doing.
    succeeded = yield from _brought(world, partner, TIME_LIMIT_S, lambda: _outcome(scorer) is not None)
    time_s, turns = world.t - start_t if succeeded else TIME_LIMIT_S, partner.turns - turns
    yield from world.until(lambda: bool(_outcome(scorer)), REPORT_S * succeeded)
    claimed = _outcome(scorer) == "succeeded"
    return {
        "succeeded": succeeded,
        "succeeded_only_looking": only_looking,
        "succeeded_knowingly": succeeded and claimed,
        "claimed_falsely": claimed and not succeeded,
        "time_to_succeed_s": time_s,
        "turns": turns,
        "by_id": "id" in named,
        "in_view": in_view,
        **particulars(person),
    }


def _face_them(world: World, scorer: Scorer, person: Person, partner: Partner) -> Script:
    """Both robots start alike: facing somebody who is not, just then, following a look."""
    scorer.send("look_at", **Direction.of(person.center_m(world.t))._asdict(), hold_s=TIME_LIMIT_S)
    yield from first_fixation(world, [person], ARRIVES_S)
    yield from world.until(lambda: partner.following is None, ARRIVES_S)
    yield from world.wait(world.rng.uniform(*FACING_S))


def _brought(world: World, partner: Partner, limit_s: float, over: Callable[[], bool]) -> Generator[None, None, bool]:
    """Whether their gaze comes to the target in time, and stays for as long as a fixation takes."""
    end_t = world.t + limit_s
    while (yield from world.until(lambda: partner.looks_at_target() or over(), end_t - world.t)):
        if not partner.looks_at_target():
            break
        if not (yield from world.until(lambda: not partner.looks_at_target(), FIXATION_S)):
            return True
    return False


def _as_listed(scorer: Scorer, there: Direction) -> dict[str, Any]:
    """The id under which the daemon lists the target or, if it does not, its direction."""
    listed = [entry for message in scorer.heard("objects")[-1:] for entry in message.fields["objects"]]
    errors = [(there.angle_to(Direction(one["azimuth_deg"], one["elevation_deg"])), one["id"]) for one in listed]
    error_deg, nearest = min(errors, default=(math.inf, None))
    return {"id": nearest} if error_deg < FIXATION_DEG / 2 else there._asdict()


def _outcome(scorer: Scorer) -> str | None:
    events = (message.fields["event"] for message in scorer.heard("directing"))
    return next((event for event in events if event not in ("started", "trying")), None)


SCENARIO = Scenario(
    play,
    shares=("succeeded", "succeeded_only_looking", "succeeded_knowingly", "claimed_falsely"),
    means=("turns",),
    medians=("time_to_succeed_s",),
    breakdowns=(
        Breakdown(("succeeded",), BY_DISTANCE),
        Breakdown(("succeeded", "succeeded_knowingly"), by_flag("in_view", "in_view", "out_of_view")),
    ),
    topics=("objects", "directing"),
)
