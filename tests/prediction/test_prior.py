"""The model of human attention, as the daemon's prior for what somebody looks at."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from attentiond.color import NAMED
from attentiond.course import Course
from attentiond.geometry import Direction
from attentiond.memory import grid
from attentiond.memory.deixis import Candidates, candidate_of, follow
from attentiond.messages.memories import Attention, Referent, Thing
from attentiond.ray import Ray, unit
from attentiond.view import View

LEFT, RIGHT = (
    Thing(number, None, Course(0, Direction(azimuth_deg, -15)), (5, 5), None, NAMED["red"], 1, 1, 1, 0, 0)
    for number, azimuth_deg in ((1, 8), (2, -8))
)


def gaze(origin_m, target_m):
    return Ray("gaze", 0, 0, np.array(origin_m), unit(target_m - np.array(origin_m)), 5, 5)


def odds_of_left(own, others):
    """For somebody who looks midway between two like things, with another person at their side."""
    people = [
        SimpleNamespace(id=3, attention=own),
        SimpleNamespace(id=4, attention=others),
    ]
    ego_map = SimpleNamespace(gist=SimpleNamespace(floor_m=-1.3), unseen=np.zeros(grid.SHAPE))
    memory = SimpleNamespace(people=people, map=ego_map, view=View.ahead(640, 480))
    candidates = Candidates(memory, [candidate_of(LEFT), candidate_of(RIGHT)])
    chances = follow(gaze((2.8, 0, 0.3), Direction(0, -15).vector() * 1.6), 3, candidates, ego_map).chances
    return chances[LEFT.id] / chances[RIGHT.id]


AT_LEFT = Attention(contact=0.0, gaze=gaze((2.0, 1.5, 0.3), LEFT.course.direction.vector() * 1.6))


def test_what_another_looks_at_or_holds_up_is_the_likelier_target():
    assert odds_of_left(Attention(), Attention()) == pytest.approx(1)
    assert odds_of_left(Attention(), AT_LEFT) > 1.15
    assert odds_of_left(Attention(), Attention(showing=Referent("object", RIGHT.id, None, Direction(0, 0), 1))) < 0.7


def test_their_own_gaze_and_a_look_at_the_robot_add_nothing():
    assert odds_of_left(AT_LEFT, replace(AT_LEFT, contact=1.0)) == pytest.approx(1)
