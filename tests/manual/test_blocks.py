"""The manual's commands, snippets and configs, as a reader would paste them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import cv2
import numpy as np
import psutil
import pytest
import trio

from actors.bus import Bus
from attentiond.config import Config, load_config
from attentiond.errors import AttentiondError
from attentiond.learning.gaze_policy import GazePolicy, Pick, Plan, Way
from benchmarks.daemon import write_video
from drivers.sim.rig import Rig
from drivers.sim.scenarios.noises import say
from drivers.sim.trial import Trial
from tests.manual.checks import CODE, Check, check_of, code_to, parse_line
from tests.manual.pages import Code
from tests.rigs.calibrations import saved
from tests.served_room import FREE_PORTS, WELL, ServedRoom
from tests.shell import ANY_PORTS

PATIENCE_S = 180
ENVIRONMENT = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}
ADDED = {
    "attentiond run": (*ANY_PORTS, "--duration", "0.6"),
    "attentiond replay": ANY_PORTS,
    r"attentiond sim \w": ("--trials", "1"),
    "attentiond watch": ("--count", "10"),
}
"""What makes a command short, and keeps it off the default ports. Nothing else is changed."""


def command_of(code):
    if code.language == "python":
        return [sys.executable, "-c", code.text]
    added = (word for start, words in ADDED.items() if re.match(start, code.text) for word in words)
    line = f"{code.text} {shlex.join(added)}"
    return ["bash", "-c", f"exec {line}" if line.startswith("attentiond") else line]


@pytest.fixture(scope="module")
def belongings(tmp_path_factory):
    """What the manual takes a reader to have."""
    folder, trial = tmp_path_factory.mktemp("reader"), Trial("free-view", 0, Rig(mount="base"))
    pictures = [trial.capture(frame / 15) for frame in range(8)]
    write_video(folder / "visit.mp4", pictures, (640, 480), fps=15)
    cv2.imwrite(str(folder / "party.jpg"), pictures[0])
    (folder / "recordings").mkdir()
    shutil.copy(folder / "visit.mp4", folder / "recordings" / "interview.mp4")
    (folder / "robot.toml").write_text('[camera]\nsource = "visit.mp4"\n')
    saved(folder, "plumb_bob")
    return folder


def test_every_block_and_line_has_a_check():
    assert [code for code in CODE if check_of(code) is None] == []
    assert all(code_to(check) for check in Check)
    assert [check_of(Code("", *code)) for code in (("", "attentiond run"), ("sh", "curl robot"))] == [None, None]


@pytest.mark.parametrize("line", dict.fromkeys(code.text for code in code_to(Check.PARSE)))
def test_a_command_that_cannot_be_run_here_parses(line):
    parse_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "attentiond run --camra 0",
        "sudo /opt/attentiond/bin/attentiond models --set models.dir=/opt",
        "attentiond learn gaze",
        "attentiond send look_at azimuth=30",
        "attentiond watch fixations",
        "attentiond sim gaze",
        "sudo cp deploy/gone.service /etc",
        "make gone",
        "python -m benchmarks.gone",
    ],
)
def test_a_wrong_command_does_not_parse(line):
    with pytest.raises((click.UsageError, AttentiondError, AssertionError, subprocess.CalledProcessError)):
        parse_line(line)


@pytest.mark.parametrize("code", code_to(Check.CONFIG), ids=lambda code: code.page)
def test_a_config_loads(code, belongings):
    (path := belongings / "pasted.toml").write_text(code.text, encoding="utf-8")
    assert load_config(path) != Config()


@pytest.mark.parametrize("page", dict.fromkeys(code.page for code in code_to(Check.RUN)))
def test_a_pages_commands_and_snippets_run_in_order(page, belongings, tmp_path):
    shutil.copytree(belongings, tmp_path, dirs_exist_ok=True)
    options = {"cwd": tmp_path, "env": os.environ | ENVIRONMENT, "capture_output": True, "timeout": PATIENCE_S}
    for code in code_to(Check.RUN):
        if code.page == page:
            finished = subprocess.run(command_of(code), text=True, **options)
            assert finished.returncode == 0, f"{code.text}\n{finished.stderr}"
            assert finished.stdout or ">" in code.text, code.text


class Pasted:
    """A client's process. What it prints goes to files, so that it never waits for a reader."""

    def __init__(self, code, folder, bus):
        self.code, self._stem = code, folder / str(CODE.index(code))
        addresses = {"ATTENTIOND_PUBLISH": bus.publish_address, "ATTENTIOND_COMMAND": bus.command_address}
        (typed := self._stem.with_suffix(".in")).write_text("large\n" * 100)
        with typed.open() as keys, self._stem.open("w") as out, self._stem.with_suffix(".err").open("w") as errors:
            options = {"cwd": folder, "stdin": keys, "stdout": out, "stderr": errors}
            self.process = psutil.Popen(command_of(code), env=os.environ | ENVIRONMENT | addresses, **options)

    def printed(self):
        """Fails if the process has."""
        assert not self.process.poll(), f"{self.code.text}\n{self._stem.with_suffix('.err').read_text()}"
        return self._stem.read_text()

    def has_ended(self):
        return self.process.poll() is not None

    def end(self):
        if not self.has_ended():
            self.process.kill()
        self.process.wait()

    def has_connected(self):
        return bool(self.printed()) or any(each.status == "ESTABLISHED" for each in self.process.net_connections())


async def test_the_clients_work_with_a_visitor_who_looks_points_and_speaks(tmp_path, request):
    GazePolicy.untrained().taught(Plan(Way.FOLLOW, Pick.CLOSE), 1.0).save(policy := tmp_path / "learned.json")
    settings = f"learning.gaze_following={policy}", "learning.take_rewards=true"
    kettle = 'regions=[{name = "kettle", position_m = [1.5, -1, -0.4]}]'

    def start(code):
        client = Pasted(code, tmp_path, bus)
        request.addfinalizer(client.end)
        return client

    async def until(condition, *, playing=True):
        while not condition():
            await room.play(0.1 * playing)
            await trio.sleep(0.1)

    with Bus(FREE_PORTS) as bus, trio.fail_after(PATIENCE_S):
        room = ServedRoom(bus, *settings, kettle, audible=True)
        visitor, blue = room.person(0, 2.0), room.thing("blue", 24, -10, 1.5)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bus.serve, room.post, lambda: WELL)
            endless = [code for code in code_to(Check.CLIENT) if re.search(r"for \w+ in robot\.subscribe", code.text)]
            listeners = [start(code) for code in endless]
            await until(lambda: all(listener.has_connected() for listener in listeners), playing=False)
            await room.play(1.8)
            visitor.shift_gaze(blue.center_m(0), head_share=0.5)
            await until(lambda: room.said("lesson"))
            visitor.look_at(np.zeros(3))
            await room.play(2)
            visitor.point_at(blue.center_m(0))
            await room.play(0.5)
            say(room.world, visitor)
            await until(lambda: any("You mean that object" in listener.printed() for listener in listeners))
            assert all(listener.printed() for listener in listeners)
            for listener in listeners:
                listener.end()
            for code in code_to(Check.CLIENT):
                if code not in endless:
                    room.send("release")
                    client = start(code)
                    await until(client.has_ended)
                    assert client.printed() or ">" in code.text, code.text
            nursery.cancel_scope.cancel()
