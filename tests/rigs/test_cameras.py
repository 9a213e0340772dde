"""Cameras with a real lens, or away from the head's axes, in the simulated room."""

import numpy as np
import pytest

from attentiond.geometry import Direction
from attentiond.regions import Region, name_at
from attentiond.view import View
from tests.rigs.calibrations import opencv_pixels
from tests.rigs.mobile import with_lens
from tests.room import Room

STAYS = "social.initiative=0", "social.avert_gaze=false"


def place_m(person):
    return Direction(person["azimuth_deg"], person["elevation_deg"]).vector() * person["distance_m"]


@pytest.mark.parametrize(("model", "azimuth_deg"), [("plumb_bob", 40), ("equidistant", -55)])
def test_a_face_at_the_edge_of_a_bent_picture_is_placed_and_boxed_right(tmp_path, model, azimuth_deg):
    room = with_lens(tmp_path, model, "camera.mount=base")
    face_m = room.person(azimuth_deg, 1.1).center_m(0)
    assert room.run_until(lambda: room.said("people") and room.latest("people")["people"], 2)
    (person,) = room.latest("people")["people"]
    assert Direction.of(place_m(person)).angle_to(Direction.of(face_m)) < 1.5
    assert person["distance_m"] == pytest.approx(np.linalg.norm(face_m), rel=0.15)
    x, y, w, h = person["box"]
    assert (x + w / 2, y + h / 2) == pytest.approx(opencv_pixels(model, face_m[None])[0], abs=w / 5)


def test_a_camera_that_swings_far_from_the_axes_leaves_a_person_where_they_are():
    room = Room("camera.position_m=[0.2, 0.1, 0.1]", *STAYS)
    face_m = room.person(15, 1.2).center_m(0)
    for azimuth_deg in (0, 25, 80):
        room.send("look_at", azimuth_deg=azimuth_deg, elevation_deg=Direction.of(face_m).elevation_deg)
        room.run(1.1)
        (person,) = room.latest("people")["people"]
        assert Direction.of(place_m(person)).angle_to(Direction.of(face_m)) < 2
        assert person["distance_m"] == pytest.approx(np.linalg.norm(face_m), rel=0.1)
    assert not room.said("surprise")


def test_a_region_with_a_position_is_where_the_camera_sees_it():
    chest, shelf = View.ahead(640, 480).carried_by(np.eye(3), np.array((0, 0, -0.3))), np.array((0.9, 0, -0.2))
    regions = (Region(name="shelf", position_m=shelf.tolist(), radius_m=0.1),)
    assert name_at(regions, chest.direction_of(*chest.project(shelf)), chest) == "shelf"
    assert name_at(regions, Direction.of(shelf), chest) is None
