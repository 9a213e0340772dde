"""The page, in real Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from attentiond.commands import LookAt, Release, SetMode, SetWeights, Stop
from attentiond.config import Weights
from attentiond.messages.conversation import Turn, Utterance
from attentiond.messages.memories import Presence
from attentiond.topics import Topics
from benchmarks.daemon import Daemon
from tests.dashboard.stage import TOKEN, Stage, fixation, person

expect.set_options(timeout=60_000)
RED = np.full((480, 640, 3), (0, 0, 220), np.uint8)
COLOR_AT = (
    "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x * canvas.width, y * canvas.height, 1, 1).data]"
)


def until(page, condition):
    for _ in range(1200):
        if outcome := condition():
            return outcome
        page.wait_for_timeout(50)
    raise AssertionError("it never came true")


def watch(page, stage, image=RED):
    page.goto(stage.url)
    expect(page.locator("main")).to_be_visible()
    stage.show(image)
    until(page, lambda: page.locator("#camera").get_attribute("style"))


def obeyed(page, stage):
    until(page, lambda: stage.commands)
    return stage.commands.pop(0)


def test_it_shows_the_picture_and_keeps_names_as_text(page, stage):
    name, requests = '<img src=x onerror="document.title=1"><b>Zoë', []
    page.on("request", lambda request: requests.append(request.url))
    stage.feed.source = name
    stage.publish("people", people=[person(name=name, speaking=True)])
    stage.publish("fixation", **fixation(kind="person", target=1, reason=f"{name} speaks"))
    stage.publish("health", faults=[name], stopped=False)
    said = {"id": 1, "start_t": 0, "end_t": None, "speaker": 1, "addressee": "robot", "addressee_id": None}
    stage.publish("utterance", **said)
    watch(page, stage)
    assert page.locator("#camera").evaluate(COLOR_AT, [0.1, 0.8]) == pytest.approx([220, 0, 0, 255], abs=4)
    for place in ("#reason", "#people", "#reasons", "#faults", "#source"):
        expect(page.locator(place)).to_contain_text(name)
    expect(page.locator("#now")).to_have_text(f"last speaker: {name}, addressee: robot")
    assert page.locator("main img, b").count() == 0
    assert all(url.startswith(stage.url) for url in requests)


def test_the_timeline_shows_the_daemons_own_utterances_and_when_the_robot_may_speak(page, stage):
    said = Utterance(2.0, 1, 0.5, 1.8, 4, None, "robot", None, (), 0.9, True)
    for message in (said, Turn(2.0, "open", True, "a closing tone", 1, 4, "robot"), Presence(30.0, 4, "left")):
        stage.feed.publish(*next(Topics().of(message)))
    watch(page, stage)
    expect(page.locator("#now")).to_have_text("last speaker: person 4, addressee: robot")
    assert page.locator("#timeline").evaluate(COLOR_AT, [0.95, 0.76]) == [255, 212, 94, 255]


def test_clicks_look_at_a_place_or_a_person(page, stage):
    stage.publish("people", people=[person(id=7, box=(440, 100, 80, 80))])
    watch(page, stage)

    def click(name, x, y):
        box = page.locator(name).bounding_box()
        page.locator(name).click(position={"x": x * box["width"], "y": y * box["height"]})
        return obeyed(page, stage)

    place = click("#camera", 0.25, 0.5)
    assert (place.azimuth_deg, place.elevation_deg) == pytest.approx((np.degrees(np.arctan(0.5)), 0), abs=0.5)
    assert click("#camera", 0.75, 0.3) == LookAt(id=7)
    place = click("#map", 0.75, 0.25)
    assert (place.azimuth_deg, place.elevation_deg) == pytest.approx((-90, 25), abs=1)


def test_it_works_by_keyboard_alone(page, stage):
    stage.publish("fixation", **fixation(10, 0))
    stage.publish("weights", given=Weights().model_dump(), shares={})
    watch(page, stage)

    def press(key, on):
        for _ in range(40):
            if page.evaluate("document.activeElement.id") == on:
                page.keyboard.press(key)
                return obeyed(page, stage)
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {on}")

    assert press("ArrowLeft", "camera") == LookAt(azimuth_deg=15, elevation_deg=0)
    assert press("ArrowDown", "mode") == SetMode(mode="stay_on_partner")
    assert press("Enter", "release") == Release()
    assert press("Home", "weight-faces") == SetWeights(faces=0)
    assert press("Escape", "bias") == Stop()


def test_it_fits_a_phone(browser, stage):
    stage.feed.cues = dict.fromkeys(("speak", "show", "look", "point", "crash"), lambda: None)
    stage.publish("people", people=[person(name="n" * 100)])
    with browser.new_context(viewport={"width": 340, "height": 700}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        watch(page, stage)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        assert all(button.bounding_box()["height"] >= 44 for button in page.locator("button:visible").all())
        page.locator("#health").scroll_into_view_if_needed()
        expect(page.locator("#stop")).to_be_in_viewport()
        page.locator("#stop").tap()
        assert obeyed(page, stage) == Stop()


def test_a_feed_with_no_pictures_and_no_robot_only_shows(page, stage):
    stage.feed.obey = None
    stage.publish("people", people=[person()])
    watch(page, stage, image=None)
    expect(page.get_by_text("No picture")).to_be_visible()
    expect(page.locator("#people")).to_contain_text("person 1")
    expect(page.locator("#stop")).to_be_hidden()
    expect(page.locator("#mode")).to_be_disabled()


def test_it_asks_for_the_token_or_takes_it_from_the_address(page):
    with Stage(token=TOKEN) as stage:
        page.goto(stage.url)
        for token, outcome in (("wrong", page.get_by_text("That token is wrong")), (TOKEN, page.locator("main"))):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(outcome).to_be_visible()
        other = page.context.new_page()
        other.goto(f"{stage.url}#token={TOKEN}")
        expect(other.locator("main")).to_be_visible()
        assert other.url == stage.url


def test_it_says_when_the_daemon_has_gone_and_finds_the_next(page):
    with Stage() as stage:
        stage.publish("people", people=[person()])
        watch(page, stage)
    expect(page.locator("#link")).to_have_text("no connection")
    with Stage(bind=stage.url.split("/")[2]):
        expect(page.locator("#link")).to_have_text("connected")
        expect(page.locator("#people li")).to_have_count(0)


def test_it_steers_a_live_daemon_and_its_room(page):
    with Daemon() as daemon:

        def latest(topic):
            return daemon.client.send("state")["topics"].get(topic, {})

        page.goto(daemon.dashboard)
        expect(page.locator("#source")).to_have_text("simulated room")
        until(page, lambda: max(page.locator("#camera").evaluate(COLOR_AT, [0.5, 0.1])[:3]) > 50)
        until(page, lambda: page.locator("#map").evaluate(COLOR_AT, [0.52, 0.45])[3] > 100)
        page.locator("#mode").select_option("free_view")
        until(page, lambda: latest("joint_attention")["mode"] == "free_view")
        daemon.client.send("set_weights", faces=2.5)
        expect(page.locator("#weight-faces")).to_have_value("2.5")
        page.get_by_role("button", name="crash").click()
        expect(page.locator("#toast")).to_have_text("Something crashes")
        page.locator("#stop").click()
        expect(page.locator("#link")).to_have_text("stopped")
        assert daemon.client.send("status")["stopped"]
        page.locator("#camera").click()
        expect(page.locator("#toast")).to_contain_text("send resume first")
        daemon.process.terminate()
        assert (daemon.process.wait(30), daemon.process.stderr.read()) == (0, "")
