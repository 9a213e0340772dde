"""A person who is willing, but never starts. The robot should lead their gaze to a thing, and look back at them."""

import math
from collections.abc import Generator

from attentiond.geometry import Direction
from drivers.sim.people.person import ROBOT_M, Person
from drivers.sim.scenarios.gestures import REACTIONS_S, gaze_at, somewhere_ahead_m, starting
from drivers.sim.scenarios.layout import Layout
from drivers.sim.scenarios.scenario import BY_DISTANCE, Breakdown, Scenario, Story
from drivers.sim.scenarios.staging import ATTEMPTS, particulars, partner_in_view
from drivers.sim.scorer import FIXATION_DEG, FIXATION_S, Scorer, Watch, first_fixation, time_to_arrive_s
from drivers.sim.things import Thing
from drivers.sim.world import Script, World

THINGS = 4
TIME_LIMIT_S, RETURN_LIMIT_S = 25.0, 3.0
ATTENTIVE_S, AWAY_S = (2.5, 4.5), (1.0, 2.0)
AWAY_DEG = 20.0
"""An idle look keeps this far from the robot and from every thing, so that it invites nothing."""
BID_S = 2.0
"""For this long after eye contact, a turn of the robot's head means something to them."""
FOLLOW_DEG = 10.0
"""They follow a head that points this near a thing, though it must be nearer to count as fixating it."""
LOOKS_S = (1.2, 2.0)
REPORT_S = LOOKS_S[1]
"""For the daemon to say AJA, once its head is back on the face. It may wait for the person to look back."""


class _Partner:
    """What the person does, and how far the robot has got with them."""

    def __init__(self, world: World, scorer: Scorer, person: Person, things: list[Thing]) -> None:
        self._world, self._person = world, person
        self._face, self._things = scorer.watch(person), [scorer.watch(thing) for thing in things]
        self._contact_t = -math.inf
        self.initiated = self.shared = False
        self.exchange_t = 0.0
        """When the latest eye contact began."""
        self.returned: Watch | None = None

    def take_part(self) -> Script:
        world = self._world
        while self.returned is None:
            with starting(world, self._idle()):
                thing = yield from self._await_bid()
            world.start(self._follow(thing))
            if (yield from world.until(self._shares, LOOKS_S[0])):
                self.initiated = self.shared = True
                self.returned = yield from first_fixation(world, [self._person], RETURN_LIMIT_S)

    def _idle(self) -> Script:
        """Look at the robot on and off, and meet its eyes when it turns to them."""
        world, person, rng = self._world, self._person, self._world.rng
        while True:
            person.look_at(ROBOT_M)
            yield from world.wait(rng.uniform(*ATTENTIVE_S))
            yield from world.until(lambda: self._face.fixating or world.t - self._contact_t > BID_S, BID_S)
            self._look_away()
            if self._face.fixating:
                yield from world.wait(AWAY_S[0])
            else:
                yield from world.until(lambda: self._face.fixating, rng.uniform(*AWAY_S))

    def _look_away(self) -> None:
        world, eyes_m = self._world, self._person.eyes_m(self._world.t)
        sights_m = [ROBOT_M, *(watch.target.center_m(world.t) for watch in self._things)]
        for _ in range(ATTEMPTS):
            point_m = somewhere_ahead_m(world, self._person)
            away = Direction.of(point_m - eyes_m)
            if all(away.angle_to(Direction.of(sight_m - eyes_m)) >= AWAY_DEG for sight_m in sights_m):
                gaze_at(world, self._person, point_m)
                return

    def _await_bid(self) -> Generator[None, None, Watch]:
        """Until, after eye contact, the head has stayed near one thing for as long as it takes them to react."""
        world = self._world
        stay_s = FIXATION_S + world.rng.uniform(*REACTIONS_S)
        aimed_at, since_t = None, world.t
        while True:
            yield
            if self._face.fixating and self._person.gaze_error_deg(ROBOT_M, world.t) < FIXATION_DEG:
                if world.t - self._contact_t > FIXATION_S:
                    self.exchange_t = world.t
                self._contact_t = world.t
            nearest = min((self._face, *self._things), key=lambda watch: watch.error_deg)
            near = nearest if nearest is not self._face and nearest.error_deg < FOLLOW_DEG else None
            if near is not aimed_at:
                aimed_at, since_t = near, world.t
            if aimed_at and 0 <= since_t - self._contact_t <= BID_S:
                self.initiated |= aimed_at.fixating
                if world.t - since_t >= stay_s:
                    return aimed_at

    def _follow(self, thing: Watch) -> Script:
        gaze_at(self._world, self._person, thing.target.center_m(self._world.t))
        yield from self._world.wait(self._world.rng.uniform(*LOOKS_S))
        self._person.look_at(ROBOT_M)

    def _shares(self) -> bool:
        t = self._world.t
        return any(
            thing.fixating and self._person.gaze_error_deg(thing.target.center_m(t), t) < FIXATION_DEG
            for thing in self._things
        )


def play(world: World, scorer: Scorer) -> Story:
    person = partner_in_view(world)
    layout = Layout(world, person)
    partner = _Partner(world, scorer, person, [layout.place_anywhere() for _ in range(THINGS)])
    with starting(world, partner.take_part()):
        completed = yield from world.until(lambda: partner.returned is not None, TIME_LIMIT_S)
    knowingly = completed and (yield from world.until(lambda: _said_so(scorer, partner.exchange_t), REPORT_S))
    return {
        "initiated": partner.initiated,
        "shared": partner.shared,
        "completed": completed,
        "completed_knowingly": knowingly,
        "time_to_complete_s": time_to_arrive_s(partner.returned, 0.0, TIME_LIMIT_S),
        **particulars(person),
    }


def _said_so(scorer: Scorer, since_t: float) -> bool:
    states = [fields["state"] for t, _, fields in scorer.heard("joint_attention") if t >= since_t]
    return "SHARE" in states and "AJA" in states[states.index("SHARE") :]


SCENARIO = Scenario(
    play,
    shares=("initiated", "shared", "completed", "completed_knowingly"),
    medians=("time_to_complete_s",),
    breakdowns=(Breakdown(("completed",), BY_DISTANCE),),
    topics=("joint_attention",),
)
