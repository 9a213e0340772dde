"""A command that its client has given up on is never carried out."""

import json
import subprocess
import time
from contextlib import closing

import msgpack
import pytest
import trio.testing
import zmq

from actors import bus as bus_module
from actors.bus import Bus
from attentiond import AttentiondError, Client
from attentiond.bus_config import BusConfig
from attentiond.client import readable
from attentiond.commands import Stop
from attentiond.messages.control import Reply
from tests.shell import ANY_PORTS, COMMAND


def test_one_that_timed_out_while_the_daemon_started_is_dropped_and_a_patient_one_is_answered(tmp_path):
    address = f"ipc://{tmp_path}/command"
    options = f"--set=bus.command={address}", "--set=log.format=json"
    with subprocess.Popen([*COMMAND, "run", *ANY_PORTS, *options], stdout=subprocess.PIPE) as daemon:
        try:
            assert "starting" in json.loads(daemon.stdout.readline())["event"]
            with Client(command=address, timeout_s=0.1) as hasty, pytest.raises(AttentiondError, match="no answer"):
                hasty.send("stop")
            with Client(command=address, timeout_s=240) as patient:
                patient.send("release")
                assert not patient.send("status")["stopped"]
        finally:
            daemon.kill()


async def test_those_that_piled_up_while_the_daemon_was_held_up_are_refused_but_a_stop(tmp_path, monkeypatch, nursery):
    monkeypatch.setattr(bus_module, "HELD_UP_S", 0.1)
    monkeypatch.setattr(bus_module, "CATCHING_UP_S", 60)
    config, heard = BusConfig(publish=f"ipc://{tmp_path}/p", command=f"ipc://{tmp_path}/c"), []

    def post(request):
        heard.append(request.command)
        bus.hear(float, Reply(request.envelope))

    async def answers(*commands, held_up_s=0.0):
        for command in commands:
            client.send(msgpack.packb({"command": command}))
        time.sleep(held_up_s)  # noqa: ASYNC251
        return [await readable(client) or msgpack.unpackb(client.recv())["ok"] for _ in commands]

    with Bus(config) as bus, zmq.Context() as context, closing(context.socket(zmq.DEALER)) as client:
        client.connect(config.command)
        nursery.start_soon(bus.serve, post, None)
        await trio.testing.wait_all_tasks_blocked()
        assert await answers("resume", "stop", "state", held_up_s=0.2) == [False, True, True]
        nursery.cancel_scope.cancel()
    assert heard == [Stop()]


def test_a_subscriber_probes_its_connection_since_it_never_sends_and_would_not_notice_a_power_cut(tmp_path):
    with Client(publish=f"ipc://{tmp_path}/p") as client:
        socket = (subscription := client.subscribe())._socket
        assert socket.tcp_keepalive == 1
        assert socket.tcp_keepalive_idle + socket.tcp_keepalive_cnt * socket.tcp_keepalive_intvl <= 60
        subscription.close()
