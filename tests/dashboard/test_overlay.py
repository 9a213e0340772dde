"""The marks on a frame, and the simulated room's cues and film."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.marks import marks
from attentiond.overlay import annotate
from benchmarks.animation import SIZE, film
from drivers.sim.rig import Microphones, Rig
from drivers.sim.trial import Trial
from tests.dashboard.stage import VIEW, fixation, person

BLACK = np.zeros((240, 320, 3), np.uint8)


def referent(azimuth_deg, elevation_deg=0, id=None, kind="place"):
    return {"kind": kind, "id": id, "azimuth_deg": azimuth_deg, "elevation_deg": elevation_deg}


def test_rays_end_on_their_target_and_eye_contact_has_none():
    cup = {"id": 5, "name": "cup", "color": "red", "box": [500, 300, 20, 20]}
    pointer = person(eye_contact=True, looking_at=referent(None, None, kind="robot"), pointing_at=referent(0, id=5))
    topics = {"people": {"people": [pointer, person(2, box=None)]}, "objects": {"objects": [cup]}}
    found = {mark.kind: mark for mark in marks(topics, VIEW)}
    assert set(found) == {"object", "eye_contact", "pointing"}
    assert (found["pointing"].at[2:], found["object"].label) == ((510, 310), "cup")


@given(st.floats(5, 175), st.sampled_from((1, -1)))
def test_a_look_to_one_side_is_drawn_to_that_side_even_past_the_camera(azimuth_deg, side):
    looker = person(box=(300, 220, 40, 40), looking_at=referent(side * azimuth_deg))
    x, _, end_x, end_y = marks({"people": {"people": [looker]}}, VIEW)[-1].at
    assert math.copysign(1, x - end_x) == side
    assert end_y == pytest.approx(240)


def test_a_scaled_picture_is_marked_in_the_right_place_and_left_unchanged():
    drawn = annotate(BLACK, {"fixation": fixation(math.degrees(math.atan(0.5)))}, VIEW, caption="")
    rows, columns = np.nonzero(drawn.any(axis=2))
    assert (columns.mean(), rows.mean()) == pytest.approx((80, 120), abs=1)
    assert not BLACK.any()


@given(st.text(max_size=100), st.floats(-180, 180), st.floats(-90, 90))
def test_any_name_and_direction_can_be_drawn(name, azimuth_deg, elevation_deg):
    somebody = person(name=name, pointing_at=referent(azimuth_deg, elevation_deg))
    topics = {"people": {"people": [somebody]}, "fixation": fixation(azimuth_deg, elevation_deg, reason=name)}
    assert annotate(BLACK, topics, VIEW).any()


def test_the_film_has_its_length_and_the_fixation_s_ring():
    frames = film(seed=0, seconds=0.2)
    assert [frame.shape[1::-1] for frame in frames] == [SIZE] * 3
    assert (frames[-1] == (138, 92, 255)).all(axis=2).any()


@pytest.mark.parametrize("cue_t", [0.5, 5.0, 7.5])
def test_cues_break_off_whatever_a_visitor_is_doing(cue_t):
    trial = Trial("demo", 0, Rig(microphones=Microphones(((0.0, 0.0, 0.0),), False, "head", 0.0, 100.0)))
    world = trial.world

    def follows(cue, sign):
        trial.observe(world.t, "cue", {"name": cue})
        for _ in range(40):
            trial.advance(world.t + 0.1)
            if any(sign(each.posture(world.t)) for each in world.people):
                return True
        return False

    trial.advance(cue_t)
    assert follows("point", lambda posture: posture.reach and posture.reach.points and posture.reach.raised > 0.9)
    assert follows("show", lambda posture: posture.reach and not posture.reach.points and posture.reach.raised > 0.9)
    assert follows("speak", lambda posture: posture.mouth > 0.3 and posture.reach.raised < 0.5)
    world.emissions.clear()
    trial.observe(world.t, "cue", {"name": "crash"})
    trial.advance(world.t + 0.05)
    assert world.emissions[0].level_db >= 85
