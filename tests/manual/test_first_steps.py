"""What a newcomer runs into."""

import subprocess
import sys
from importlib.metadata import packages_distributions

import msgpack
import pytest
import zmq

from attentiond import Client
from attentiond.cli.main import cli
from tests.shell import COMMAND, attentiond, complaint

CLIENT_ONLY = {"attentiond", "pyzmq", "msgpack", "click"}
"""What docs/client.md installs."""


def in_a_client_only_install(*arguments):
    absent = [name for name, owners in packages_distributions().items() if not CLIENT_ONLY & set(owners)]
    program = f"import sys; sys.modules |= dict.fromkeys({absent}); from attentiond.cli.main import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program, *arguments], text=True, **pipes)


@pytest.fixture
def bound():
    """Makes a socket on a free port, and gives its host:port."""

    def bind(kind):
        sockets.append(socket := context.socket(kind))
        socket.rcvtimeo = 60_000
        return socket, f"127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"

    context, sockets = zmq.Context(), []
    yield bind
    context.destroy(linger=0)


def test_send_works_in_a_client_only_install_with_a_bare_address_and_pythons_false(bound):
    commands, address = bound(zmq.REP)
    with in_a_client_only_install("send", "robot_speaking", "speaking=False", "--address", address) as send:
        assert msgpack.unpackb(commands.recv()) == {"command": "robot_speaking", "speaking": False}
        commands.send(msgpack.packb({"ok": True}))
        assert send.stdout.read() == '{"ok": true}\n'


def test_the_daemon_says_in_one_line_that_a_client_only_install_is_not_enough():
    with in_a_client_only_install("sim") as sim:
        (line,) = sim.stderr
    assert sim.returncode == 1
    assert "is not installed" in line


def test_watch_says_that_no_daemon_is_there_and_goes_on_waiting(tmp_path):
    address = f"ipc://{tmp_path}/bus"
    command = [*COMMAND, "watch", "presence", "--count", "1", "--address", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        assert f"nothing from {address} yet" in watch.stderr.readline()
        with zmq.Context() as context, context.socket(zmq.XPUB) as topics:
            topics.rcvtimeo = 60_000
            topics.bind(address)
            while topics.recv() != b"\x01presence":
                pass
            topics.send_multipart([b"presence", msgpack.packb({"id": 1})])
            assert watch.stdout.read() == '{"topic": "presence", "id": 1}\n'


def test_a_client_takes_from_the_environment_only_what_it_is_not_given(monkeypatch):
    monkeypatch.setenv("ATTENTIOND_PUBLISH", "ipc://topics")
    monkeypatch.setenv("ATTENTIOND_COMMAND", "ipc://commands")
    with Client(command="ipc://mine") as client:
        assert (client.publish_address, client.command_address) == ("ipc://topics", "ipc://mine")


def test_analyze_sends_the_daemons_own_recording_to_replay(tmp_path):
    assert "attentiond replay" in complaint(attentiond("analyze", tmp_path / "visit.mcap", "--out", tmp_path))


def test_no_summary_in_the_help_is_cut_short_on_a_terminal_of_80_columns():
    for command in (*cli.commands.values(), *cli.commands["learn"].commands.values()):
        assert not command.get_short_help_str(limit=78 - 6 - len("calibrate")).endswith("..."), command.name
