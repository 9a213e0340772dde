"""From pixels to the `synchrony` topic and the robot's head."""

from dataclasses import replace

import numpy as np
import pytest

from attentiond.faces.face import Face
from attentiond.geometry import Box, Direction
from attentiond.messages.memories import Person
from attentiond.messages.percepts import Percept, PersonSighting
from attentiond.rhythm.mirror import Mirror
from attentiond.view import View
from drivers.sim.people.swinging import Swing, SwingingPerson
from tests.room import Room

ATTENTIVE = "social.mode=stay_on_partner", "social.avert_gaze=false"


def partner_in(room, distance_m=1.6):
    return SwingingPerson.in_place_of(room.person(5, distance_m), room.world)


def tilt_range_deg(room, seconds):
    start_t = room.now
    room.run(seconds)
    return np.ptp([gaze["tilt_deg"] for gaze in room.said("gaze", start_t)])


def test_nods_along_with_a_partner_but_not_while_held_or_stopped():
    room = Room(*ATTENTIVE, "social.nod_along=true")
    partner_in(room).swing = Swing("nod", 1.4, 8.0, 0.5, 99.0)
    room.run(4)
    assert 2 < tilt_range_deg(room, 1) < 7
    said = room.latest("synchrony")
    assert (said["movement"], said["hand_synchrony"]) == ("nod", None)
    assert said["rate_hz"] == pytest.approx(1.4, rel=0.1)

    room.send("look_at", id=said["id"], hold_s=9)
    room.run(0.5)
    assert tilt_range_deg(room, 1) < 2  # it still follows the face
    room.send("stop")
    room.run(0.4)
    assert tilt_range_deg(room, 0.8) < 0.2


def test_keeps_time_with_a_wave_too_fast_for_the_bodys_readings_and_by_default_does_not_nod():
    room = Room(*ATTENTIVE)
    partner = partner_in(room, 2.0)
    partner.hold_up()
    partner.swing = Swing("wave", 3.0, 0.1, 1.5, 99.0)
    room.run(5.5)
    assert tilt_range_deg(room, 1) < 1
    said = room.latest("synchrony")
    assert said["movement"] == "wave"
    assert said["rate_hz"] == pytest.approx(3.0, rel=0.1)


def test_the_robots_own_nodding_is_not_the_partners_even_with_the_latency_set_wrongly():
    room = Room(*ATTENTIVE)
    partner = partner_in(room)
    partner.hold_up()
    pan_deg, tilt_deg = Direction.of(partner.center_m(0.0))
    steer, read = room.write, room.read
    # The room has no lag finder, so with these late poses a pan that was left free would hunt and lose the face.
    room.write = lambda goal: steer(replace(goal, pan_deg=pan_deg, tilt_deg=tilt_deg + 3 * np.sin(9 * goal.t)))
    room.read = lambda t: replace(read(max(t - 0.06, 0.0)), t=t)
    room.run(5)
    assert tilt_range_deg(room, 1) > 3
    assert room.latest("synchrony")["head_synchrony"] is not None
    assert max(said["synchrony"] or 0 for said in room.said("synchrony")) < 0.45


def watched(fps, pitch_deg, seconds=5):
    """What is published of a partner whose head's pitch is given, and who then leaves."""
    mirror, view, said = Mirror(), View.ahead(640, 480), []
    for t in np.arange(0, seconds, 1 / fps).tolist():
        face = Face(Box(300, 200, 50, 50), 1.0, 0.0, pitch_deg(t))
        percept = Percept(t, view, (PersonSighting(1, face, 1.5, None, None, True, None),), (), None)
        said += mirror.watch(percept, Person(7, None, 1, *[None] * 11))
    said += [*mirror.watch(percept, None), *mirror.watch(percept, None)]
    return [each.fields() for each in said]


def test_what_cannot_be_measured_is_nil():
    def nod_deg(t):
        return 8 * np.cos(2 * np.pi * 3 * t)

    first, *_, last, gone = watched(15, nod_deg)
    assert (first["id"], first["synchrony"]) == (7, None)
    assert last["rate_hz"] == pytest.approx(3, rel=0.03)
    assert set(gone.values()) == {None}
    assert {each["synchrony"] for each in watched(4, nod_deg)} == {None}  # it would pass for 1 Hz
    assert watched(15, lambda t: nod_deg(t) if t < 4 else None)[-2]["synchrony"] is None
    still = watched(15, lambda t: 5.0)[-2]
    assert (still["synchrony"], still["rate_hz"]) == (0, None)
