"""A live daemon in the simulated room, as its clients see it."""

import asyncio
import json
import subprocess
import sys
import time
from itertools import islice

import msgpack
import numpy as np
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st

from attentiond import AttentiondError, Client
from attentiond.commands import COMMANDS, Command, parse_command
from tests.shell import attentiond, complaint


@pytest.fixture
def connect():
    context = zmq.Context()
    context.setsockopt(zmq.RCVTIMEO, 10_000)

    def connected(kind, address):
        socket = context.socket(kind)
        socket.connect(address)
        return socket

    yield connected
    context.destroy(linger=0)


def test_plain_pyzmq_reads_the_fixations(daemon, connect):
    socket = connect(zmq.SUB, daemon.publish)
    socket.subscribe("fixation")
    (topic, first), (_, second) = socket.recv_multipart(), socket.recv_multipart()
    first, second = msgpack.unpackb(first), msgpack.unpackb(second)
    assert topic == b"fixation"
    assert set(first) == {
        "azimuth_deg",
        "elevation_deg",
        "kind",
        "target",
        "mode",
        "reason",
        "t",
        "seq",
        "t_unix",
        "run_id",
    }
    assert (second["seq"], second["run_id"]) == (first["seq"] + 1, first["run_id"])
    assert second["t_unix"] == pytest.approx(time.time(), abs=30)


@pytest.mark.parametrize("kind", [zmq.REQ, zmq.DEALER])
@pytest.mark.parametrize(
    ("payload", "words"),
    [
        (b"\xc1", "msgpack"),
        (b"", "msgpack"),
        (b'{"command": "status"}', "msgpack"),
        (b"\x91" * 5000, "msgpack"),
        (b"x" * 100_000, "65536 bytes"),
        (msgpack.packb([1, 2]), "must be a map"),
        (msgpack.packb({"command": "lookat"}), "did you mean 'look_at'"),
        (msgpack.packb({"command": "look_at"}), "give one of"),
        (msgpack.packb({"command": "look_at", "azimuth": 3}), "did you mean 'azimuth_deg'"),
        (msgpack.packb({"command": "look_at", "azimuth_deg": float("nan")}), "finite"),
        (msgpack.packb({"command": "look_at", "azimuth_deg": 1e9}), "azimuth_deg"),
        (msgpack.packb({"command": "look_at", "id": 10**9}), "no person or object"),
        (msgpack.packb({"command": "search", "color": "plaid"}), "unknown colour"),
    ],
    ids=range(13),
)
def test_a_bad_command_gets_its_cause_and_the_daemon_goes_on(daemon, connect, kind, payload, words):
    socket = connect(kind, daemon.command)
    socket.send(payload)
    reply = msgpack.unpackb(socket.recv())
    assert reply["ok"] is False
    assert words in reply["error"]
    socket.send(msgpack.packb({"command": "status"}))
    assert msgpack.unpackb(socket.recv())["ok"] is True


KEYS = sorted({key for command in COMMANDS.values() for key in command.model_fields})
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers(-(2**63), 2**63)
    | st.text(max_size=8)
    | st.binary(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
)


@given(
    st.binary()
    | st.builds(
        lambda name, fields: msgpack.packb({**fields, "command": name}),
        st.sampled_from(list(COMMANDS)),
        st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
    )
)
def test_any_bytes_give_a_command_or_one_short_line(payload):
    try:
        outcome = parse_command(payload)
    except AttentiondError as error:
        outcome = str(error)
    assert isinstance(outcome, Command) or ("\n" not in outcome and len(outcome) < 400)


def test_the_client_steers_the_head(daemon):
    daemon.client.send("look_at", azimuth_deg=np.float32(-35), elevation_deg=0, hold_s=30)
    assert any(abs(gaze["pan_deg"] + 35) < 0.5 for gaze in islice(daemon.client.subscribe("gaze"), 500))
    topics = daemon.client.send("state")["topics"]
    assert topics["fixation"]["kind"] == "command"
    assert {"gaze", "people", "objects", "health"} <= set(topics)


async def test_the_client_serves_trio(daemon):
    assert (await daemon.client.send_async("status"))["frames"] > 0
    assert (await anext(daemon.client.subscribe("gaze")))["topic"] == "gaze"


def test_the_client_serves_asyncio(daemon):
    async def ask():
        replies = await asyncio.gather(daemon.client.send_async("status"), daemon.client.send_async("state"))
        return replies, await anext(daemon.client.subscribe("people"))

    (status, state), people = asyncio.run(ask())
    assert ("faults" in status, "topics" in state, people["topic"]) == (True, True, "people")


def test_watch_and_send_from_the_shell(daemon):
    sent = attentiond("send", "--address", daemon.command, "look_at", "position_m=[1, 0, 0]", "hold_s=30")
    assert json.loads(sent.stdout) == {"ok": True}
    watched = attentiond("watch", "fixation", "--address", daemon.publish, "--count", 2)
    assert [json.loads(line)["azimuth_deg"] for line in watched.stdout.splitlines()] == [0, 0]
    assert "hold_s" in complaint(attentiond("send", "--address", daemon.command, "look_at", "id=1", "hold_s=-1"))
    assert "did you mean 'fixation'" in complaint(attentiond("watch", "fixations"))


def test_a_port_in_use_is_named(daemon):
    line = complaint(attentiond("run", "--set", f"bus.publish={daemon.publish}"))
    assert daemon.publish in line
    assert "in use" in line


def test_a_file_in_the_way_of_an_ipc_address_is_left_alone(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    assert "a file is there" in complaint(attentiond("run", "--set", f"bus.publish=ipc://{notes}"))
    assert notes.read_text() == "mine"


def test_a_command_that_nobody_took_is_not_delivered_later(connect, tmp_path):
    address = f"ipc://{tmp_path}/bus"
    with Client(command=address, timeout_s=0.05) as client:
        with pytest.raises(AttentiondError, match="is the daemon running"):
            client.send("resume")
        with zmq.Context() as context, context.socket(zmq.ROUTER) as late:
            late.bind(address)
            assert not late.poll(400)


def test_the_client_and_the_command_line_import_nothing_heavy():
    program = "import sys, attentiond, attentiond.cli.main; attentiond.Client().close(); print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split())
    assert "zmq" in modules
    assert not modules & {"numpy", "cv2", "numba", "pydantic", "trio", "actors", "drivers"}
