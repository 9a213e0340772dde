"""Who may use the bus, how fast, and what never shows in a log."""

import json
import shutil
import time
from contextlib import ExitStack, suppress
from functools import partial

import msgpack
import pytest
import trio
import zmq
from hypothesis import given
from hypothesis import strategies as st

from actors import bus as bus_module
from actors.bus import Bus
from actors.rate import REMEMBERED, RateLimit
from attentiond import AttentiondError, Client
from attentiond.bus_config import BusConfig
from attentiond.client import readable
from attentiond.commands import Release, Stop, parse_command
from attentiond.config import load_config
from attentiond.keys import KeyFolder, read_keys
from attentiond.messages.control import Health, Reply, Request
from attentiond.models import ModelStore
from attentiond.redaction import redacted, without_secrets
from tests.shell import attentiond, complaint

HEALTH = Health(0.0, (), False, 0.0, 0, 0, 0, 0, 0.0, 0)
ANY_PORT = "tcp://127.0.0.1:*"


@pytest.fixture
def keys(tmp_path):
    list(KeyFolder(tmp_path / "keys").make(["laptop", "phone"]))
    return tmp_path / "keys"


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
async def serve(stack, nursery):
    """Gives a bus behind which every command succeeds, and the commands that got through."""

    def served(keys=None):
        bus = stack.enter_context(Bus(BusConfig(publish=ANY_PORT, command=ANY_PORT, keys=keys)))
        hear, commands = partial(bus.hear, lambda: 0.0), []

        def post(message):
            if isinstance(message, Request):
                commands.append(message.command)
                hear(Reply(message.envelope))

        async def publish():
            while True:
                hear(HEALTH)
                await trio.sleep(0.02)

        nursery.start_soon(bus.serve, post, lambda: HEALTH)
        nursery.start_soon(publish)
        return bus, commands

    return served


async def gets_in(bus, key, patience_s):
    """Whether a client can send a command, and whether it gets a message."""
    with Client(bus.publish_address, bus.command_address, patience_s, key) as client:
        subscription, answered, message = client.subscribe(), None, None
        with suppress(AttentiondError):
            answered = await client.send_async("stop")
        with trio.move_on_after(patience_s if answered else 0.05):
            message = await anext(subscription)
    return bool(answered), bool(message)


async def test_only_keys_on_the_allow_list_get_in_and_the_list_is_read_afresh(serve, keys):
    bus, commands = serve(keys)
    laptop, phone = keys / "clients/laptop.key", keys / "clients/phone.key"
    assert await gets_in(bus, phone, 20) == (True, True)
    (keys / "allowed/phone.pub").unlink()
    (keys / "allowed/broken.pub").write_text("{")
    assert await gets_in(bus, phone, 0.4) == await gets_in(bus, None, 0.4) == (False, False)
    assert await gets_in(bus, laptop, 20) == (True, True)
    assert commands == [Stop(), Stop()]


async def test_watch_and_send_take_a_key(serve, keys):
    bus, _ = serve(keys)
    for words in (
        ("send", "status", "--address", bus.command_address),
        ("watch", "--count", 1, "--address", bus.publish_address),
    ):
        finished = await trio.to_thread.run_sync(attentiond, *words, "--key", keys / "clients/laptop.key")
        assert json.loads(finished.stdout)["healthy"]


@pytest.mark.parametrize("address", ["tcp://0.0.0.0:5870", "tcp://*:5870", "tcp://[::]:5870", "tcp://eth0:5870"])
def test_an_address_beyond_loopback_needs_keys(address):
    with pytest.raises(AttentiondError, match="needs CURVE"):
        load_config(None, [f"bus.command={address}"])
    assert load_config(None, [f"bus.command={address}", "bus.keys=somewhere"]).bus.command == address


def test_a_daemon_with_nobody_on_its_allow_list_or_no_key_does_not_start(keys):
    config = BusConfig(publish=ANY_PORT, command=ANY_PORT, keys=keys)
    shutil.rmtree(keys / "allowed")
    with pytest.raises(AttentiondError, match="no client's key"):
        Bus(config)
    (keys / "server.key").unlink()
    with pytest.raises(AttentiondError, match=r"server\.key"):
        Bus(config)


def test_keys_are_private_and_never_overwritten(keys):
    before = {path: path.read_bytes() for path in keys.rglob("*.*")}
    assert "there already" in complaint(attentiond("keys", keys, "tablet", "phone"))
    assert "name" in complaint(attentiond("keys", keys, "../escape"))
    assert {path: path.read_bytes() for path in keys.rglob("*.*")} == before
    assert "tablet.key" in attentiond("keys", keys, "tablet").stdout
    assert all(path.read_bytes() == content for path, content in before.items())
    assert {path.stat().st_mode & 0o777 for path in keys.rglob("*.key")} == {0o600}
    assert not any(b"secret" in path.read_bytes() for path in keys.rglob("*.pub"))


def test_a_key_file_may_have_been_through_windows_but_may_not_be_open_to_all(keys):
    path = keys / "clients/laptop.key"
    secret = read_keys(path, "secret_key")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_keys(path, "secret_key") == secret
    path.chmod(0o644)
    with pytest.raises(AttentiondError, match="chmod 600"):
        Client(key=path)
    with pytest.raises(AttentiondError, match="wrong kind"):
        Client(key=keys / "server.key")


async def test_a_backlog_is_held_to_its_rate_and_does_not_come_before_another_clients_stop(serve, monkeypatch):
    monkeypatch.setattr(bus_module, "COMMANDS_PER_S", 0.001)
    bus, commands = serve()
    with (
        zmq.Context() as context,
        context.socket(zmq.DEALER) as flooder,
        Client(command=bus.command_address, timeout_s=20) as other,
    ):
        await other.send_async("status")
        flooder.linger = flooder.sndhwm = flooder.rcvhwm = 0
        flooder.connect(bus.command_address)
        for name in ["release"] * 900 + ["stop"]:
            flooder.send(msgpack.packb({"command": name}))
        await other.send_async("stop")
        replies = []
        while len(replies) < 901:
            await readable(flooder)
            replies.append(msgpack.unpackb(flooder.recv()))
    assert commands.index(Stop()) < commands.count(Release()) == bus_module.BURST
    assert "too many" in replies[-2]["error"]
    assert replies[-1]["ok"]


async def test_a_reply_from_another_task_does_not_swallow_the_news_of_the_next_command(stack, nursery):
    bus, requests = stack.enter_context(Bus(BusConfig(publish=ANY_PORT, command=ANY_PORT))), []
    nursery.start_soon(bus.serve, requests.append, lambda: HEALTH)
    dealer = stack.enter_context(stack.enter_context(zmq.Context()).socket(zmq.DEALER))
    dealer.connect(bus.command_address)
    with trio.fail_after(20):
        for sent in range(1, 4):
            dealer.send(msgpack.packb({"command": "release"}))
            time.sleep(0.05)  # noqa: ASYNC251 (it arrives while the trio thread is busy)
            if requests:
                bus.hear(lambda: 0.0, Reply(requests[-1].envelope))
            while len(requests) < sent:  # noqa: ASYNC110
                await trio.sleep(0.01)
            await trio.sleep(0.02)


async def test_a_handler_that_raises_leaves_the_bus_up(serve):
    bus, _ = serve()
    bus.handlers[Release] = lambda command: 1 / 0
    with Client(command=bus.command_address, timeout_s=20) as client:
        with pytest.raises(AttentiondError, match="failed on this command"):
            await client.send_async("release")
        assert await client.send_async("stop")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"command": "base_pose", "position_m": [None] * 60_000}, "256"),
        ({"command": "look_at", "position_m": [[[]] * 200] * 200}, "256"),
        ({"command": "look_at", b"id": 1}, "keys must be text"),
        ({"command": "frame", b"x" * 10**6: 1}, "65536 bytes"),
        ({"command": "frame", "width": msgpack.ExtType(1, b"x" * 10**6)}, "65536 bytes"),
    ],
    ids=range(5),
)
def test_what_would_be_slow_to_check_is_refused_unchecked(fields, words):
    with pytest.raises(AttentiondError, match=words):
        parse_command(msgpack.packb(fields))


def test_a_raw_4k_picture_is_within_the_limits():
    image = bytes(4096 * 2160 * 3)
    assert (
        parse_command(msgpack.packb({"command": "frame", "image": image, "width": 4096, "height": 2160})).image == image
    )


@given(st.lists(st.floats(0, 0.2), max_size=200))
def test_no_pattern_of_pauses_beats_the_rate_limit(pauses_s):
    limit, now, allowed = RateLimit(per_s=10, burst=5), 0.0, 0
    for pause_s in pauses_s:
        now += pause_s
        allowed += limit.allows(now)
        assert allowed <= 5.5 + 10 * now
    assert limit.allows(now, b"another")
    assert limit.allows(now + 0.11)


def test_clients_that_have_gone_are_forgotten():
    limit = RateLimit(1000, 500)
    assert all(limit.allows(number / 100, b"%d" % number) for number in range(5 * REMEMBERED))
    assert len(limit._paid_t) <= REMEMBERED


PLACES = "rtsp://admin:{}@camera/live", "http://camera/video?user=a&pwd={}", "rtsp://camera/user=a_password={}_stream=0"


@given(st.sampled_from(PLACES), st.text("@:/?#&=;'% aé", max_size=4))
def test_no_part_of_a_password_is_shown_wherever_it_stands(place, middle):
    url = place.format(f"HUNTER{middle}TWO")
    shown = [without_secrets(url), without_secrets(url.replace("rtsp", "RTSP"))]
    if " " not in middle or "@camera" in url:
        shown.append(redacted(f"cannot open '{url}': it is absent"))
    assert not any("HUNTER" in each or "TWO" in each for each in shown)


def test_a_url_in_the_wrong_place_does_not_show_its_password():
    url = f"rtsp://admin:{'hunter2' * 6}@a-camera-with-a-long-name.example/stream/1"
    assert "hunter" not in complaint(attentiond("run", url))
    with pytest.raises(AttentiondError, match="should be a table") as error:
        load_config(None, [f"camera={url}"])
    assert "hunter" not in str(error.value)


def test_a_model_hubs_password_is_not_shown(tmp_path):
    with pytest.raises(AttentiondError) as error:
        ModelStore(tmp_path, "http://me:hunter2@127.0.0.1/models").load("silero_vad.onnx")
    assert "hunter2" not in str(error.value)
