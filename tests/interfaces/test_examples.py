"""The example clients, as other processes, against a real bus with the simulated room behind it."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import trio

from actors.bus import Bus
from tests.served_room import FREE_PORTS, WELL, ServedRoom

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE_S = 120


def start(stack, name, bus):
    command = [sys.executable, EXAMPLES / name, bus.publish_address, bus.command_address]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    return process


async def test_a_visitor_is_greeted_once_and_told_what_they_point_at_and_plain_pyzmq_turns_the_head():
    with ExitStack() as stack, trio.fail_after(PATIENCE_S):
        bus = stack.enter_context(Bus(FREE_PORTS))
        room = ServedRoom(bus)
        visitor, blue = room.person(0, 2.0), room.thing("blue", 24, -10, 1.5)
        room.thing("green", -24, -10, 1.5)
        visitor.look_at(blue.center_m(0))
        room.run(1.0)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bus.serve, room.post, lambda: WELL)
            greeter, sayer = (start(stack, name, bus) for name in ("greet.py", "say_what_is_pointed_at.py"))
            while bus.outcomes["accepted"] < 2:  # noqa: ASYNC110
                await trio.sleep(0.05)
            await room.play(0.8)
            assert not room.commands

            visitor.look_at(np.zeros(3))
            while len(room.commands) < 2:
                await room.play(0.1)
            (person,) = room.latest("people")["people"]
            assert room.commands[0].id == person["id"]
            visitor.point_at(blue.center_m(0))
            await room.play(2.5)

            plain = start(stack, "plain_pyzmq.py", bus)
            while plain.poll() is None:
                await room.play(0.1)
                await trio.sleep(0.05)
            nursery.cancel_scope.cancel()
        for example in (greeter, sayer):
            assert example.poll() is None
            example.kill()
        assert greeter.stdout.read() == f"Hello, person {person['id']}!\n"
        assert set(sayer.stdout) == {f"Person {person['id']} points at the blue thing on my left.\n"}
        assert plain.returncode == 0
        assert plain.stdout.readlines()[-1].startswith("command at 30 degrees")
