"""Who gets to watch and to steer."""

import socket
from itertools import islice

import pytest

from actors.dashboard.controls import MAX_BURST, MAX_RATE_HZ
from actors.dashboard.feed import Feed
from actors.dashboard.server import Dashboard
from attentiond import AttentiondError
from attentiond.commands import LookAt, Stop
from attentiond.config import load_config
from attentiond.dashboard_config import DashboardConfig
from tests.dashboard.stage import TOKEN, Stage

WEBSOCKET = {
    "connection": "upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
}


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "rebound.example", "origin": "http://rebound.example"},
        {"host": "127.0.0.1.rebound.example"},
        {"host": "rebound.example@localhost"},
        {"host": "["},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
    ids=str,
)
def test_another_site_can_neither_watch_nor_steer(stage, headers):
    for path in ("stream", "extra"):
        assert stage.http.get(path, headers=headers).status_code == 403
    assert stage.http.get("stream", headers=headers | WEBSOCKET).status_code == 403
    assert stage.http.post("command", json={"command": "resume"}, headers=headers).status_code == 403
    assert not stage.commands
    assert not stage.feed.watched


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "[::1]:5872"])
def test_a_tunnel_may_change_the_port_and_name(stage, host):
    page = stage.http.get("", headers={"host": host, "origin": f"http://{host}"})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_a_token_guards_all_but_the_page_s_own_files(tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    with Stage(token_file=tmp_path / "token") as stage:
        for headers in ({}, {"authorization": f"Bearer {TOKEN[:-1]}"}, {"authorization": b"Bearer \xe9"}):
            for path in ("", "stream", "extra", "?token=wrong"):
                assert stage.http.get(path, headers=headers).status_code == 401
            assert stage.http.post("command", json={"command": "resume"}, headers=headers).status_code == 401
        assert not stage.commands
        assert stage.http.get("static/%2e%2e/extra").status_code == 404
        stage.http.headers.update({"authorization": f"Bearer {TOKEN}", "host": "robot.local"})
        assert stage.http.get("extra").text == "more"
        assert stage.send("resume").json() == {"ok": True}
        assert stage.http.get("extra", headers={"origin": "http://elsewhere.example"}).status_code == 403


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["dashboard.bind=0.0.0.0:5872"], "needs dashboard.token"),
        (["dashboard.bind=[::]:5872"], "needs dashboard.token"),
        (["dashboard.bind=5872"], "an IP address and a port"),
        (["dashboard.bind=127.0.0.1:70000"], "an IP address and a port"),
        (["dashboard.token=hunter2"], "16 to 256"),
        ([f"dashboard.token={TOKEN}", "dashboard.token_file=token"], "not both"),
    ],
)
def test_an_unsafe_or_bad_config_is_refused_without_quoting_the_token(settings, words):
    with pytest.raises(AttentiondError, match=words) as error:
        load_config(None, settings)
    assert "hunter2" not in str(error.value)
    assert TOKEN not in str(error.value)


def test_the_token_stays_out_of_a_written_config():
    config = load_config(None, ["dashboard.bind=0.0.0.0:5872", f"dashboard.token={TOKEN}"])
    assert config.dashboard.read_token() == TOKEN
    assert TOKEN not in config.model_dump_json() + repr(config)


@pytest.mark.parametrize("word", ["none", "Off", "false"])
def test_it_can_be_switched_off(word):
    assert load_config(None, [f"dashboard.bind={word}"]).dashboard.switched_off


def test_a_second_daemon_that_chose_no_port_takes_a_free_one(stage):
    unchosen = DashboardConfig.model_construct(set(), bind=stage.url.split("/")[2])
    with Dashboard(unchosen, Feed("")) as second:
        assert second.url != stage.url
        assert stage.http.get(second.url).status_code == 200


def test_a_chosen_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        bind = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(AttentiondError, match=f"{bind}: Address already in use"):
            Stage(bind=bind)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not JSON"),
        (b"\xff\xfe\xfd", 400, "not JSON"),
        (b"[" * 60_000, 400, "not JSON"),
        (b"[" * 600 + b"]" * 600, 400, "a command must"),
        (b" " * 70_000, 413, "65536 bytes"),
        (b'{"command": "lookat"}', 400, "did you mean 'look_at'"),
        (b'{"command": "look_at", "azimuth_deg": NaN}', 400, "finite"),
        (b'{"command": "look_at", "id": 99999999999999999999999}', 400, "msgpack"),
        (b'{"command": "label", "id": 1, "name": "\\ud800"}', 400, "msgpack"),
        (b'{"command": "robot_speaking"}', 400, "takes only"),
    ],
    ids=range(10),
)
def test_a_bad_command_gets_its_cause_and_the_next_is_obeyed(stage, body, status, words):
    reply = stage.http.post("command", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, words in reply.json()["error"]) == (status, True)
    assert stage.send("look_at", azimuth_deg=30).json() == {"ok": True}
    assert stage.commands == [LookAt(azimuth_deg=30)]


def test_a_form_cannot_send_a_command(stage):
    reply = stage.http.post("command", content='{"command": "resume"}', headers={"content-type": "text/plain"})
    assert (reply.status_code, stage.commands) == (415, [])


def test_a_flood_is_refused_and_stop_still_gets_through(monkeypatch):
    assert MAX_BURST > MAX_RATE_HZ > 10, "a dragged slider sends ten a second"
    monkeypatch.setattr("actors.dashboard.controls.MAX_RATE_HZ", 0.001)
    monkeypatch.setattr("actors.dashboard.controls.MAX_BURST", 3)
    with Stage() as stage:
        assert [stage.send("release").status_code for _ in range(5)] == [200, 200, 200, 429, 429]
        assert stage.send("stop").json() == {"ok": True}
        assert stage.commands[3:] == [Stop()]


def test_a_malformed_request_ends_no_connection_but_its_own(stage):
    with stage.viewer() as packets:
        bad = stage.raw(b"GET / HTTP/1.1\r\nhost: localhost\r\nconnection: upgrade, \xff\r\nupgrade: websocket\r\n\r\n")
        assert bad.recv(99) == b""
        assert stage.send("stop").json() == {"ok": True}
        stage.publish("presence", id=1, event="entered")
        assert any(packet["events"] for packet in islice(packets, 100))
