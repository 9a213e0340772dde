"""What viewers are sent, and what they cost."""

import subprocess
import sys
import time
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from actors.dashboard.feed import Feed, Sight
from actors.dashboard.stream import MAX_VIEWERS
from actors.offline import OfflineRunner
from attentiond.base import BaseHistory
from attentiond.config import Config
from attentiond.devices import Frame
from attentiond.geometry import BasePose, facing
from attentiond.memory.grid import AZIMUTHS_DEG
from attentiond.messages.memories import WorkingMemory
from attentiond.view import View
from tests.dashboard.stage import NOISE, VIEW, fixation, person


def first(packets, wanted):
    return next(packet for _, packet in zip(range(200), packets, strict=False) if wanted(packet))


def test_a_late_viewer_gets_the_past_and_then_each_picture_with_its_marks(stage):
    stage.publish("fixation", **fixation(reason="first"))
    stage.publish("fixation", **fixation(reason="first", mode="hold"))
    stage.publish("people", people=[person(distance_m=float("nan"), age_s=np.float32(0.5))])
    with stage.viewer() as packets:
        greeting = next(packets)
        assert [event["mode"] for event in greeting["events"]] == ["saccade"]
        assert greeting["topics"]["people"]["people"][0]["distance_m"] is None
        stage.show(np.full((2160, 3840, 3), (200, 40, 10), np.uint8), View.ahead(3840, 2160))
        packet = first(packets, lambda each: "camera" in each)
    picture = cv2.imdecode(np.frombuffer(packet["parts"]["jpeg"], np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (450, 800, 3)
    assert picture[200, 400].tolist() == pytest.approx((200, 40, 10), abs=3)
    assert [mark["kind"] for mark in packet["camera"]["marks"]] == ["person", "fixation"]
    assert not packet["events"]


def test_a_viewer_who_does_not_read_holds_up_nobody_and_later_misses_no_event(stage):
    with stage.viewer() as stalled, stage.viewer() as quick:
        for shift in range(100):
            stage.publish("fixation", **fixation(reason=str(shift)))
            stage.show(NOISE)
            first(quick, lambda each: each.get("camera", {}).get("t") == stage.t)
        reasons, pictures = [], 0
        while len(reasons) < 100:
            packet = next(stalled)
            reasons += [event["reason"] for event in packet["events"]]
            pictures += "camera" in packet
    assert reasons == [str(shift) for shift in range(100)]
    assert pictures < 60


def test_seats_are_limited_and_the_last_to_leave_ends_the_work(stage):
    stage.show(NOISE)
    assert stage.feed.shown is None
    with ExitStack() as viewers:
        for _ in range(MAX_VIEWERS):
            viewers.enter_context(stage.viewer())
        assert "8 viewers" in stage.http.get("stream").json()["error"]
        stage.show(NOISE)
        assert stage.feed.shown
    deadline = time.monotonic() + 30
    while stage.feed.shown and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (stage.feed.watched, stage.feed.shown) == (False, None)


@pytest.mark.parametrize(
    ("camera_fps", "least", "most"), [(10, 100, 100), (15, 150, 150), (29.97, 150, 162), (120, 150, 162)]
)
def test_ten_seconds_of_any_camera_give_up_to_sixteen_pictures_a_second(camera_fps, least, most):
    feed, woken, rng = Feed(""), [], np.random.default_rng(0)
    feed.wake = lambda: woken.append(True)
    for frame in range(round(10 * camera_fps)):
        feed.show(Sight((frame + rng.uniform(0, 0.4)) / camera_fps, VIEW))
    assert least <= len(woken) <= most


def test_a_click_counts_from_where_the_head_was_for_that_picture(stage):
    with stage.viewer() as packets:
        for pan_deg in (20, 60):
            stage.show(view=VIEW.carried_by(facing(pan_deg, 0)))
            first(packets, lambda each: "camera" in each)
        reply = stage.http.post("direction", json={"t": 0.1, "x": 0, "y": 240}).json()
    assert (reply["azimuth_deg"], reply["elevation_deg"]) == pytest.approx((20 + 45, 0))


def test_on_a_base_that_has_turned_all_is_shown_in_the_base_s_axes(stage):
    """The camera looks straight ahead of the base, at a red square."""
    image, heard = np.full((240, 320, 3), 128, np.uint8), []
    image[110:130, 150:170] = 0, 0, 200
    runner = OfflineRunner(Config(), None, [heard.append])
    runner.post(BaseHistory().then(0.0, BasePose(90.0)), 0.0)
    for step in range(12):
        runner.post(Frame(step / 8 + 0.01, image), step / 8 + 0.01)
    runner.run_until(2)
    memory = next(message for message in reversed(heard) if isinstance(message, WorkingMemory))
    assert memory.view.axis.azimuth_deg == pytest.approx(90)
    stage.publish("fixation", **fixation(0, 0))
    with stage.viewer() as packets:
        stage.feed.show(Sight(memory.t, memory.view, image, memory))
        packet = first(packets, lambda each: "map" in each)
        click = stage.http.post("direction", json={"t": memory.t, "x": 160, "y": 120}).json()
    saliency = np.frombuffer(packet["parts"]["saliency"], np.uint8).reshape(packet["map"]["shape"])
    assert packet["camera"]["marks"][0]["at"][:2] == pytest.approx([160, 120])
    azimuths_deg = click["azimuth_deg"], packet["map"]["outline"][1][0], packet["map"]["things"][0]["azimuth_deg"]
    assert (*azimuths_deg, AZIMUTHS_DEG[saliency.max(0).argmax()]) == pytest.approx((0, 0, 0, 0), abs=3)


def test_a_dashboard_that_nobody_visits_loads_no_web_library():
    program = """
import sys, time
from actors.dashboard.server import Dashboard, DashboardConfig, Feed
with Dashboard(DashboardConfig(bind="127.0.0.1:0"), Feed("")):
    time.sleep(0.3)
print(*sys.modules)
"""
    modules = set(subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split())
    assert "actors.dashboard.server" in modules
    assert not modules & {"hypercorn", "starlette", "h11"}
