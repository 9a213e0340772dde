"""Bringing a person's attention to a thing."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.cli.sim import simulate
from attentiond.geometry import Direction
from attentiond.interaction.influence import Standing, choose, forecasts
from drivers.sim.rig import Rig
from drivers.sim.scenarios.direct_attention import Partner
from drivers.sim.world import World
from tests.room import Room

FACING = Standing(None, 1.0, 0.0, 0.0, turn_s=0.5, legibility=1.0, pending=0.0, hint=0.0, left_s=15.0)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"watching": 0.0}, "wait_for_eye_contact"),
        ({"contact_s": 0.1}, "wait_for_eye_contact"),
        ({"contact_s": 0.6}, "look"),
        ({"watching": 0.0, "left_s": 1.2}, "look"),
        ({"on_target_s": 0.3, "pending": 0.6}, "hold"),
        ({"on_target_s": 2.0, "pending": 0.6}, "wait_for_eye_contact"),
        ({"on_target_s": 2.0, "watching": 0.0, "waited_s": 9.0}, "alternate"),
    ],
)
def test_picks_the_behaviour_that_suits_the_moment(now, expected):
    assert choose(replace(FACING, **now)).behaviour == expected


SHARE, TIME = st.floats(0, 1), st.floats(0, 3600)


@given(
    st.builds(Standing, st.none() | TIME, st.none() | SHARE, TIME, TIME, TIME, SHARE, SHARE, SHARE, st.floats(-1, 99))
)
def test_there_is_always_a_choice_and_no_behaviour_is_certain(now):
    assert choose(now) in forecasts(now)
    assert all(0 <= chance < 1 and seconds > 0 for _, chance, seconds, _ in forecasts(now))


def meeting(*settings):
    room = Room(*settings)
    person, cup = room.person(azimuth_deg=8, distance_m=1.6), room.thing("red", -14, -12, 1.1)
    room.send("look_at", azimuth_deg=0, elevation_deg=0)
    room.run(1)
    return room, person, cup


def events(room):
    return [news["behaviour"] or news["event"] for news in room.said("directing")]


def test_tries_again_until_they_look_and_then_says_so():
    room, person, cup = meeting()
    listed = next(thing["id"] for thing in room.latest("objects")["objects"] if thing["color"] == "red")
    room.send("label", id=listed, name="cup")
    assert room.send("direct_attention", name="Cup") is None
    for target in (person, cup, person, cup):
        assert room.run_until(lambda target=target: room.faces(target), 3)
    assert "succeeded" not in events(room)
    person.shift_gaze(cup.center_m(0), 0.7)
    assert room.run_until(lambda: "succeeded" in events(room), 2)
    assert (room.latest("directing")["target"], room.latest("directing")["attempts"]) == (listed, 2)


def test_a_look_at_something_else_is_no_success():
    room, person, cup = meeting()
    room.send("direct_attention", azimuth_deg=-14, elevation_deg=-12, timeout_s=3.5)
    assert room.run_until(lambda: room.faces(cup), 3)
    person.shift_gaze(Direction(45, 0).vector() * 1.2, 0.7)
    assert room.run_until(lambda: "timed_out" in events(room), 4)
    assert "succeeded" not in events(room)


def test_waits_for_somebody_who_looks_away_and_gives_up_when_they_have_gone():
    room, person, _ = meeting()
    person.look_at(Direction(60, 0).vector() * 3)
    room.send("look_at", id=room.latest("people")["people"][0]["id"], hold_s=60)
    room.run(6.05)
    room.send("direct_attention", azimuth_deg=-14, elevation_deg=-12, timeout_s=60)
    room.run(1.5)
    assert events(room) == ["started", "wait_for_eye_contact"]
    room.world.people.clear()
    assert room.run_until(lambda: "person_left" in events(room), 6)


def test_refuses_what_cannot_be_done_and_gives_way_to_the_next_command():
    room, _, _ = meeting()
    person, thing = (room.latest(topic)[topic][0]["id"] for topic in ("people", "objects"))
    assert "nobody" in room.send("direct_attention", id=person)
    assert "themselves" in room.send("direct_attention", id=person, person=person)
    assert "object's id" in room.send("direct_attention", azimuth_deg=30, person=thing)
    assert "has the id 999" in room.send("direct_attention", id=999)
    assert "cannot turn" in room.send("direct_attention", azimuth_deg=170)
    assert not events(room)
    room.send("direct_attention", id=thing, person=person)
    room.send("stop")
    assert events(room) == ["started", "cancelled"]
    assert "stopped" in room.send("direct_attention", id=thing)


@pytest.mark.parametrize(("start_deg", "expected"), [(0, 0.7), (25, 0.3)])
def test_the_simulated_partner_follows_a_seen_turn_more_often_after_eye_contact(start_deg, expected):
    world = World(np.random.default_rng(0), Rig())
    person, thing = world.add_person(world.room.on_floor(0, 2)), world.add_thing(np.array((1.5, -1.0, 0.0)))
    start, end = Direction.of(person.center_m(0)).moved(start_deg, 0), Direction.of(thing.center_m(0))
    partner = Partner(world, person, thing, [thing])
    partner.attentive, script, followed = True, partner.respond(), 0
    for _ in range(100):
        for world.head in (start,) * 35 + (end,) * 2:
            world.t += 0.01
            next(script)
        followed += partner.following is thing
        partner.following = None
    assert (partner.turns, followed / 100) == (100, pytest.approx(expected, abs=0.12))


def test_the_scenario_sends_the_command_and_hears_the_outcome():
    (result,) = simulate("direct-attention", range(2, 3), None, (), False)["results"]
    assert result["succeeded"]
    assert result["turns"] >= 1
