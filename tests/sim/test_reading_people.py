"""The scenarios that score what the daemon says about people, played by scripted daemons."""

import numpy as np
import pytest

from attentiond.geometry import Direction
from drivers.sim.people.person import ROBOT_M
from drivers.sim.portrait import Portrait
from drivers.sim.scenarios import SCENARIOS
from drivers.sim.trial import Trial
from tests.sim.heads import RIG, decide, face, flying, play

SEED_WITH_BYSTANDER = 1


def entry(direction, eye_contact=None, box=(0, 0, 9, 9)):
    return {**direction._asdict(), "eye_contact": eye_contact, "box": box}


def metrics(name, say, aim=face):
    """`say(person, t)` gives the entries for a frame, or None for no message at all."""

    def daemon(trial, t):
        if round(t * 100) % 10 == 0:
            trial.capture(t)
            if (people := say(trial.world.people[0], t)) is not None:
                trial.observe(t + 0.05, "people", {"t": t, "people": people})
        return aim(trial, t)

    return SCENARIOS[name].summarise([play(name, daemon)])["metrics"]


def knows(person, t):
    return [entry(Direction.of(person.center_m(t)), person.gaze_error_deg(ROBOT_M, t) < 5)]


def test_a_daemon_that_knows_where_the_eyes_point_is_always_right():
    scores = metrics("eye-contact", knows)
    assert (scores["precision"], scores["recall"], scores["detected"]) == (1, 1, 1)
    assert metrics("detection", knows)["detected"] == 1


def test_going_by_the_head_alone_mistakes_averted_eyes_and_misses_a_turned_head():
    def by_head(person, t):
        frontal = person.posture(t).head.angle_to(Direction.of(-person.eyes_m(t))) < 7
        return [entry(Direction.of(person.center_m(t)), frontal)]

    scores = metrics("eye-contact", by_head)
    assert scores["claimed_when_averted"] > 0.8
    assert (scores["precision"], scores["recall"]) == pytest.approx((0.5, 0.5), abs=0.15)


@pytest.mark.parametrize(
    "say",
    [
        lambda person, t: None,
        lambda person, t: [entry(Direction.of(person.center_m(t)).moved(20, 0), True)],
        lambda person, t: [entry(Direction.of(person.center_m(t)), True, box=None)],
    ],
    ids=["silent", "somebody else", "only remembered"],
)
def test_a_person_who_is_not_reported_counts_as_no(say):
    scores = metrics("eye-contact", say)
    assert (scores["precision"], scores["recall"], scores["detected"]) == (None, 0, 0)


def test_frames_without_the_face_are_left_out_but_owned_up_to():
    scores = metrics("detection", knows, aim=lambda trial, t: Direction(-90 * np.sign(face(trial, 0)[0]), 0))
    assert scores["in_picture"] < 0.2


@pytest.fixture
def posters(monkeypatch):
    """The direction of each portrait that is put up."""
    directions, put_up = [], Portrait.put_up

    def noting(portrait, *where):
        directions.append(Direction.of(portrait.face_m))
        put_up(portrait, *where)

    monkeypatch.setattr(Portrait, "put_up", noting)
    return directions


@pytest.mark.parametrize(("tires_at_s", "poster_share"), [(5, 0), (15, 0.5), (99, 1)])
def test_only_the_last_ten_seconds_on_a_poster_count(posters, tires_at_s, poster_share):
    def daemon(trial, t):
        aim = posters[0] if t < tires_at_s else face(trial, t)
        trial.observe(t, "people", {"people": [entry(aim)]})
        return aim

    result = play("poster", daemon, seed=SEED_WITH_BYSTANDER)
    assert (result["poster_share"], result["person_share"]) == pytest.approx((poster_share, 1 - poster_share), abs=0.04)
    assert (result["poster_listed"], result["person_listed"]) == (poster_share == 1, poster_share < 1)


@pytest.mark.parametrize("seed", range(4))
def test_all_six_faces_of_a_crowd_are_in_the_first_view(seed):
    world = Trial("crowd", seed, RIG).world
    faces_m = [person.center_m(0) for person in world.people]
    assert [world.in_picture(m, 0.05) and not world.room.hides(m, ROBOT_M) for m in faces_m] == [True] * 6


@pytest.mark.parametrize("turns", [True, False])
def test_a_crowd_counts_each_person_once_and_only_a_turn_to_what_fell(turns):
    def daemon(trial, t):
        if thing := flying(trial):
            trial.capture(t)
        elif t > 3.9:
            twice = trial.world.people[:4] * 2
            trial.observe(t, "people", {"people": [entry(Direction.of(each.center_m(t))) for each in twice]})
        return decide(trial, t, Direction.of(thing.center_m(t + 0.06)) if thing and turns else face(trial, t))

    result = play("crowd", daemon)
    assert (result["people_found"], result["staged"], result["reoriented"]) == (4, True, turns)
    assert (result["reaction_s"] < 0.2) == turns
