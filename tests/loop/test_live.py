"""The live runner, on real threads and the real clock, with fake devices."""

import threading
import time
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import trio

from actors.inbox import QUEUE_SIZE, Inbox
from actors.live import LiveRunner
from actors.scheduler import CYCLE_S, DEADLINE_S, next_tick
from actors.wiring import WIRING, Edge
from attentiond.commands import Release
from attentiond.config import Config
from attentiond.devices import Frame, HeadPose
from attentiond.effort import Effort
from attentiond.errors import AttentiondError
from attentiond.messages.control import Reply, Request, Tick
from attentiond.messages.conversation import Utterance
from attentiond.messages.movements import Fixation
from attentiond.messages.sounds import Voice


class Camera:
    """Sends some frames, and then stalls, ends or fails."""

    def __init__(self, frames=10**9, then=None):
        self.closed = threading.Event()
        self._frames, self._then = frames, then or self.closed.wait

    def frames(self, clock):
        for _ in range(self._frames):
            if self.closed.wait(0.02):
                return
            yield Frame(clock(), np.zeros((48, 64, 3), np.uint8))
        self._then()

    def close(self):
        self.closed.set()


class Head:
    def faults(self):
        return ()

    def __init__(self):
        self.goals = []

    def read(self, t):
        return HeadPose(t, 12.0, -3.0)

    def write(self, goal):
        self.goals.append(goal)


def start(camera, see=lambda message: None, head=None):
    class Eye:
        def __init__(self, config):
            pass

        def step(self, message, now):
            if isinstance(message, Frame):
                see(message)
            return ()

    runner = LiveRunner(Config(), camera, head, (replace(WIRING[0], actor=Eye), *WIRING[1:]))
    heard = []
    runner.listeners.append(heard.append)
    return runner, heard


def gaps_s(heard):
    return [later.t - earlier.t for earlier, later in pairwise(m for m in heard if isinstance(m, Fixation))]


async def test_decisions_keep_the_deadline_with_the_camera_stalled_and_vision_hung():
    hung = threading.Event()
    runner, heard = start(Camera(frames=5), see=lambda frame: hung.wait())
    with trio.move_on_after(2):
        await runner.run()
    hung.set()
    assert len(gaps_s(heard)) >= 4
    assert max(gaps_s(heard)) <= DEADLINE_S
    assert runner.health().faults[0] == "the camera sends no pictures"


async def test_after_a_stall_ticks_are_skipped_and_the_miss_is_owned_up_to():
    runner, heard = start(Camera())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runner.run)
        await trio.sleep(0.3)
        time.sleep(1)  # noqa: ASYNC251 (the stall)
        await trio.sleep(0.6)
        nursery.cancel_scope.cancel()
    ticks = [message.t for message in heard if isinstance(message, Tick)]
    assert min(later - earlier for earlier, later in pairwise(ticks)) >= 0.45 * CYCLE_S
    assert runner.health().deadlines_missed == 1
    assert "a decision missed its deadline" in runner.health().faults


async def test_slow_vision_gets_the_newest_frame_and_the_rest_are_counted():
    busy, seen = threading.Event(), []
    runner, heard = start(Camera(frames=12), see=lambda frame: (seen.append(frame), busy.wait()))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runner.run)
        while runner.health().frames < 12:  # noqa: ASYNC110
            await trio.sleep(0.02)
        busy.set()
        while len(seen) < 2:  # noqa: ASYNC110
            await trio.sleep(0.02)
        nursery.cancel_scope.cancel()
    assert seen[1:] == [message for message in heard if isinstance(message, Frame)][-1:]
    assert runner.health().frames_dropped == 10


async def test_a_full_command_queue_refuses_the_rest_and_shows_in_health():
    runner, heard = start(Camera())
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runner.run)
        await trio.sleep(0.05)
        for number in range(QUEUE_SIZE + 6):
            runner.post(Request((bytes([number]),), Release()))
        await trio.sleep(0.05)
        nursery.cancel_scope.cancel()
    errors = {reply.envelope[0][0]: reply.error for reply in heard if isinstance(reply, Reply)}
    assert sorted(errors) == list(range(QUEUE_SIZE + 6))
    assert [number for number, error in errors.items() if error] == list(range(QUEUE_SIZE, QUEUE_SIZE + 6))
    assert "the top-down queue overflowed" in runner.health().faults


async def test_cancelling_closes_the_camera_and_leaves_the_servos_alone():
    camera, head = Camera(), Head()
    runner, _ = start(camera, head=head)
    with trio.move_on_after(0.5):
        await runner.run()
    sent = len(head.goals)
    await trio.sleep(0.1)
    assert camera.closed.is_set()
    assert len(head.goals) == sent > 5
    assert (head.goals[0].pan_deg, head.goals[-1].pan_deg) == pytest.approx((12, 12), abs=0.1)


async def test_a_camera_that_hangs_for_good_does_not_hold_up_shutdown():
    never = threading.Event()
    runner, _ = start(Camera(frames=1, then=never.wait))
    with trio.move_on_after(0.2) as scope:
        await runner.run()
    never.set()
    assert scope.cancelled_caught


async def test_the_run_ends_with_the_footage():
    runner, _ = start(Camera(frames=3, then=lambda: None))
    with trio.fail_after(10):
        await runner.run()
    assert runner.health().frames == 3


async def test_an_error_in_a_driver_ends_the_run():
    def unplug():
        raise AttentiondError("unplugged")

    runner, _ = start(Camera(frames=1, then=unplug))
    with pytest.RaisesGroup(pytest.RaisesExc(AttentiondError, match="unplugged")):
        await runner.run()


async def test_feedback_waits_for_the_next_message_and_comes_before_it(autojump_clock):
    inbox = Inbox({int: Edge.QUEUE, str: Edge.FEEDBACK})
    inbox.put("old")
    with trio.move_on_after(1) as asleep:
        await inbox.take()
    for message in (1, 2, "new"):
        inbox.put(message)
    assert asleep.cancelled_caught
    assert await inbox.take() == ["new", 1, 2]


@pytest.mark.parametrize(("now", "expected"), [(0.0, 0.2), (0.203, 0.4), (0.1999, 0.4), (1.39, 1.6), (1.25, 1.4)])
def test_the_next_tick_is_on_the_grid_and_never_at_once(now, expected):
    assert next_tick(now, 0.2) == pytest.approx(expected)


async def test_vision_that_cannot_keep_pace_is_told_to_shed_work_and_health_says_what():
    runner, heard = start(Camera(), see=lambda frame: time.sleep(0.05))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(runner.run)
        with trio.fail_after(20):
            while not runner.health().shed:  # noqa: ASYNC110
                await trio.sleep(0.1)
        nursery.cancel_scope.cancel()
    assert next(message for message in heard if isinstance(message, Effort)).shed == ("far faces and others' bodies",)


async def test_a_run_that_is_cut_short_ends_the_utterance_that_is_under_way():
    runner, heard = start(Camera())

    def said():
        return [message for message in heard if isinstance(message, Utterance)]

    async with trio.open_nursery() as nursery:
        nursery.start_soon(runner.run)
        await trio.sleep(0.1)
        with trio.fail_after(20):
            while not said():
                runner.post(Voice(t := runner.clock(), 0.0, t, 0.0, 0.0, False, (), ((t, -30.0),), 0.0, t + 0.2))
                await trio.sleep(0.05)
        await runner.wind_down()
        nursery.cancel_scope.cancel()
    assert [utterance.final for utterance in said()].count(True) == 1
    assert said()[-1].final


async def test_waiting_for_a_silent_servo_sheds_no_work():
    head = Head()
    head.read = lambda t: time.sleep(0.1)
    runner, _ = start(Camera(), head=head)
    with trio.move_on_after(2.6):
        await runner.run()
    assert runner.health().shed == ()
