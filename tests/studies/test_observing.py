"""The observer's parts, each on input made for it."""

from collections import Counter
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from actors.observer import ObserversMemory
from attentiond.color import Color
from attentiond.config import Config
from attentiond.conversation.floor import ROBOT
from attentiond.conversation.speech import Scene
from attentiond.course import Course
from attentiond.faces.face import Face
from attentiond.faces.tracker import TrackedFace
from attentiond.geometry import Box, Direction
from attentiond.memory import grid
from attentiond.memory.inhibition import Inhibition
from attentiond.messages.memories import Attention, WorkingMemory
from attentiond.messages.percepts import Features, Percept, PersonSighting, ProtoObject
from attentiond.observing.evenly import EvenBodyPlan
from attentiond.observing.inventory import Inventory
from attentiond.observing.unseen_eyes import UnseenEyes
from attentiond.view import View
from drivers.sim.film import TrueEpisode
from drivers.sim.film_scorer import Reported, score

VIEW = View.ahead(640, 480)


def test_everybodys_body_is_read_as_often_even_in_profile():
    plan, moving = EvenBodyPlan(), np.ones((144, 192), np.float32)
    faces = [TrackedFace(n, 0.0, Face(Box(150 * n, 100, 40, 40), 1.0, 40.0 * (n - 1))) for n in (1, 2, 3)]
    readings = Counter(plan.choose(frame / 30, VIEW, faces, moving, None) for frame in range(300))
    assert [readings[n] for n in (1, 2, 3)] == [50, 50, 50]


def test_more_than_five_things_are_listed_and_one_that_was_covered_keeps_its_id():
    boxes = [Box(60 + 60 * n, 300, 20, 20) for n in range(9)]
    red = Color.parse("red")
    patches = [ProtoObject(b, VIEW.direction_of(*b.center), VIEW.size_deg(b), red, Features(), 1.0, 0.2) for b in boxes]
    inventory, listed = Inventory(count(1)), []
    for tenth in range(90):
        inventory.refresh(tenth / 10, VIEW, patches[20 <= tenth < 80 :], np.zeros(grid.SHAPE), ())
        inventory.assign(tenth / 10, None, Inhibition())
        listed.append({thing.id for thing in inventory.known(tenth / 10, VIEW)[0] if thing.box and thing.conspicuity})
    assert [len(listed[tenth]) for tenth in (19, 40, 79)] == [9, 9, 8]
    assert listed[-1] == listed[19]


@pytest.mark.parametrize(("rgb", "listed"), [((200, 180, 30), 1), ((183, 198, 118), 0)])
def test_a_yellow_cup_before_a_lime_shirt_is_a_thing_and_a_piece_of_the_shirt_is_not(rgb, listed):
    face, box = Face(Box(300, 100, 40, 40), 1.0), Box(308, 220, 24, 30)
    person = PersonSighting(1, face, 2.0, None, Color.from_rgb(185, 200, 120), True, None)
    color = Color.from_rgb(*rgb)
    patch = ProtoObject(box, VIEW.direction_of(*box.center), VIEW.size_deg(box), color, Features(), 0.85, 0.2)
    assert color.difference(person.clothes) < 0.1  # which a robot takes for the clothes
    memory = ObserversMemory(Config())
    for tenth in range(10):
        said = list(memory.step(Percept(tenth / 10, VIEW, (person,), (), (patch,)), tenth / 10))
    (known,) = (one for one in said if isinstance(one, WorkingMemory))
    assert (len(known.people), len(known.things)) == (1, listed)


def test_hidden_eyes_are_ahead_of_the_head_in_the_direction_of_its_last_turn():
    def gaze_pitch_deg(before_deg):
        eyes = UnseenEyes()
        for frame in range(30):
            head = (80.0, before_deg if frame < 15 else -10.0, 10.0)
            face = eyes.filled_in(frame / 15, Face(Box(0, 0, 40, 40), 1.0, *head, 102.0, -15.0, 15.0))
        return face.gaze_pitch_deg

    assert gaze_pitch_deg(0.0) < -13 < -7 < gaze_pitch_deg(-20.0)


@pytest.mark.parametrize(
    ("others", "looks", "expected"),
    [((), {ROBOT: 1.0}, ("unknown", None)), ((2,), {ROBOT: 0.5, 2: 0.5}, ("left", 2))],
)
def test_the_camera_is_nobodys_addressee_and_makes_no_group(others, looks, expected, monkeypatch):
    def people(t):
        courses = {number: Course(t, Direction(20.0 * number, 0.0)) for number in (1, *others)}
        return tuple(SimpleNamespace(id=id, course=course, attention=Attention()) for id, course in courses.items())

    monkeypatch.setattr("attentiond.conversation.speech.looks_of", lambda person, people: dict(looks))
    talk = ObserversMemory(Config())._talk
    speech = talk._open(1, 0.0)
    speech.watch([Scene(tenth / 10, people(tenth / 10)) for tenth in range(60)])
    said = speech.estimate(6.0, talk._floor, people(6.0), final=True)
    assert (said.addressee, said.addressee_id) == expected


def test_the_scorer_wants_the_toy_the_people_and_the_time():
    truth, right = [TrueEpisode(0, 2, "gaze", 10.0, 14.0)], Reported(frozenset((0, 1)), 0, 2, "gaze", 10.5, 14.0)
    wrong = [right._replace(toy=1), right._replace(participants=frozenset((0, None))), right._replace(start_t=12.5)]
    assert score(truth, wrong)["found"] == 0
    assert score(truth, [right, right]) == {
        "episodes": 1,
        "reported": 2,
        "found": 1,
        "right_initiator": 1,
        "right_cue": 1,
    }
