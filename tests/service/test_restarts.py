"""What becomes of the robot when one of its own parts raises."""

import time
from dataclasses import replace
from itertools import pairwise

import pytest
import trio

from actors.live import LiveRunner
from actors.scheduler import DEADLINE_S
from actors.standing import Standing
from actors.supervisor import RESTART_S, Supervised
from actors.wiring import WIRING
from attentiond.commands import LookAt, Release, Resume, SetMode, SetWeights, Stop
from attentiond.config import Config
from attentiond.devices import Frame, Head, HeadPose
from attentiond.messages.control import Reply, Request, Tick
from attentiond.messages.intentions import AttentionalSet, GazeBehaviour
from attentiond.messages.movements import Fixation, Gaze
from tests.loop.test_live import Camera

STAGES = {stage.name: stage for stage in WIRING}


def fragile(stage, fails):
    """The real actor, but that it raises on the messages for which `fails` is true."""

    class Fragile(stage.actor):
        def step(self, message, now):
            if fails(message):
                raise ValueError("a bug")
            return super().step(message, now)

    return replace(stage, actor=Fragile)


class Alone:
    """One supervised actor, with no runner."""

    def __init__(self, name):
        self.failing, self.failures, self.standing = False, [], Standing()
        stage = fragile(STAGES[name], lambda message: self.failing)
        self._actor = Supervised(stage, Config(), self.standing, lambda *failure: self.failures.append(failure))

    def tell(self, message, now, failing=False):
        self.failing = failing
        said = list(self._actor.step(message, now))
        for each in said:
            self.standing.hear(each)
        return {type(each): each for each in said}


def test_the_mode_and_the_weights_outlive_the_actor_that_held_them():
    top_down = Alone("top-down")
    orders = SetWeights(motion=9), SetWeights(valences={"sound": 0}), SetMode(mode="sleep")
    before = [top_down.tell(Request((), order), 0.0) for order in orders][-1][AttentionalSet]
    assert top_down.tell(Request((), SetMode(mode="follow", id=7)), 0.0)[Reply].error
    top_down.tell(Tick(1.0), 1.0, failing=True)
    after = top_down.tell(Tick(1.2), 1.2)[AttentionalSet]
    assert (after.asleep, after.valences.sound, after.weights) == (True, 0, before.weights)


def test_a_hold_does_not_outlive_the_actor_that_would_have_ended_it():
    top_down = Alone("top-down")
    assert top_down.tell(Request((), LookAt(azimuth_deg=30)), 0.0)[GazeBehaviour].focus
    said = top_down.tell(Request((b"client",), Release()), 0.1, failing=True)
    assert said[GazeBehaviour].focus is None
    assert (said[Reply].envelope, "failed" in said[Reply].error) == ((b"client",), True)


def test_an_actor_that_always_fails_is_not_made_anew_for_every_message():
    memory = Alone("memory")
    for step in range(300):
        memory.tell(Tick(step / 100), step / 100, failing=True)
    assert len(memory.failures) == pytest.approx(3 / RESTART_S + 1, abs=1)


class Obedient(Head):
    def __init__(self):
        self.pose, self.broken = HeadPose(0.0, 0.0, 0.0), False

    def read(self, t):
        if self.broken:
            raise IndexError
        return replace(self.pose, t=t)

    def write(self, goal):
        self.pose = goal


class Live:
    def __init__(self, failing=(), camera=None):
        self.fails, self.head, self.heard = lambda message: False, Obedient(), []
        blind = replace(WIRING[0], actor=lambda config: self)
        rest = (fragile(each, lambda m: self.fails(m)) if each.name in failing else each for each in WIRING[1:])
        self.runner = LiveRunner(Config(), camera or Camera(), self.head, (blind, *rest))
        self.runner.listeners.append(self.heard.append)

    def step(self, message, now):
        return ()

    async def sees(self, kind, times=1, where=lambda message: True):
        since = len(self.heard)
        with trio.fail_after(20):
            while len(found := [m for m in self.heard[since:] if isinstance(m, kind) and where(m)]) < times:  # noqa: ASYNC110
                await trio.sleep(0.01)
        return found

    def send(self, command):
        self.runner.post(Request((b"client",), command))


@pytest.mark.parametrize("failing", [("top-down",), ("motor",)])
async def test_a_stop_holds_though_an_actor_fails_on_it(nursery, failing):
    live = Live(failing)
    nursery.start_soon(live.runner.run)
    await live.sees(Gaze)
    live.send(LookAt(azimuth_deg=80, hold_s=60))
    await live.sees(Gaze, where=lambda gaze: gaze.goal.pan_deg > 0)
    live.fails = lambda message: True
    live.send(Stop())
    assert (await live.sees(Reply))[0].error is None
    (rest, *_) = await live.sees(Gaze, where=lambda gaze: gaze.speeds_deg_s == (0, 0))
    live.fails = lambda message: False
    await live.sees(Fixation, where=lambda fixation: fixation.focus.reason == "told to stop")
    await live.sees(Tick, 4)
    live.send(LookAt(azimuth_deg=-80))
    assert "stopped" in (await live.sees(Reply))[0].error
    assert {gaze.goal.pan_deg for gaze in await live.sees(Gaze, 5)} == {rest.goal.pan_deg}
    assert rest.goal.pan_deg < 79
    assert live.runner.health().stopped
    assert f"{failing[0]} failed with ValueError, and was started again" in live.runner.health().faults
    live.send(Resume())
    live.send(LookAt(azimuth_deg=-80))
    await live.sees(Gaze, where=lambda gaze: gaze.speeds_deg_s[0] < 0)


async def test_every_tick_gets_its_decision_though_the_motor_actor_always_fails(nursery):
    live = Live(["motor"])
    live.fails = lambda message: True
    nursery.start_soon(live.runner.run)
    await live.sees(Fixation, 5)
    order = [type(message) for message in live.heard if isinstance(message, Tick | Fixation)]
    assert (Tick, Tick) not in pairwise(order)


async def test_a_listener_a_task_and_the_drivers_that_raise_take_nothing_else_down(nursery):
    def broken(*message):
        raise KeyError

    live = Live(camera=Camera(frames=2, then=broken))
    live.runner.listeners.insert(0, broken)
    live.runner.tasks["the recorder"] = broken
    live.head.broken = True
    nursery.start_soon(live.runner.run)
    await live.sees(Frame, 4)
    live.head.broken = False
    await live.sees(Gaze)
    failed = {fault.partition(" failed with")[0] for fault in live.runner.health().faults}
    assert failed >= {"a listener", "the recorder", "the camera", "the servo loop"}


async def test_in_a_trial_an_error_is_not_hidden():
    live = Live(["motor"])
    live.fails, live.runner.strict = lambda message: True, True
    with pytest.RaisesGroup(ValueError):
        await live.runner.run()


@pytest.mark.parametrize("step_s", [-86_400, 86_400])
async def test_a_stepped_wall_clock_is_told_of_and_changes_no_timing(nursery, monkeypatch, step_s):
    live, true_time = Live(), time.time
    nursery.start_soon(live.runner.run)
    (before, *_) = await live.sees(Fixation)
    monkeypatch.setattr(time, "time", lambda: true_time() + step_s)
    after = (await live.sees(Fixation, 2))[-1]
    assert 0 < after.t - before.t < 40 * DEADLINE_S
    assert any("wall clock" in fault for fault in live.runner.health().faults)
