"""The scores and plots that repeat the papers' own."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from attentiond.cli.experiments import conversation, free_view, state_machine
from attentiond.cli.room import in_room
from attentiond.config import Config
from attentiond.geometry import Direction
from drivers.sim.rig import Rig
from drivers.sim.scenarios import conversation as talk
from drivers.sim.scenarios.talkers import Turn
from drivers.sim.scorer import Message, Scorer


def test_a_turn_is_scored_after_each_whole_sequence_and_at_its_end(tmp_path):
    turn = Turn(speaker=None, addressee=None, phrases=[(10.0, 13.5)])
    scorer = Scorer(SimpleNamespace(head=Direction(0, 0)))
    for t, side in ((10.3, "left"), (10.7, "robot"), (11.5, "unknown"), (12.3, "robot"), (13.8, "robot")):
        fields = {"start_t": 10.05, "end_t": min(t, 13.5), "addressee": side, "final": t > 13.5}
        scorer.messages.append(Message(t, "utterance", fields))
    result = talk.score(SimpleNamespace(turns=[turn], people=[]), scorer)
    f1 = [result[f"{moment}robot_hits"] / result[f"{moment}robot_cases"] for moment in talk.MOMENTS]
    assert f1 == pytest.approx([1, 0, 1, 6 / 7])
    assert conversation.confusions([result]).tolist() == [[3, 0, 0, 1], [0] * 4, [0] * 4]
    conversation.plot(Config(), [result], tmp_path / "plot.png")
    assert cv2.imread(str(tmp_path / "plot.png")).std() > 20


def test_the_panorama_puts_what_a_turned_head_saw_where_it_stands():
    panorama, lamp = free_view.Panorama(), Direction(50, 12)
    for head in (Direction(-20, 0), Direction(35, 5)):
        view, image = Rig().view(head), np.full((480, 640, 3), 50, np.uint8)
        if view.shows(pixel := view.pixel_of(lamp)):
            cv2.circle(image, np.int32(pixel), 5, (255, 255, 255), -1)
        panorama.take_in(image, view)
    lit = np.argwhere(panorama.picture[..., 0] > 200)
    assert lit.mean(0) == pytest.approx(free_view.pixel_of(lamp), abs=1.5)
    assert [panorama.picture[free_view.pixel_of(Direction(deg, 0))][0] for deg in (-45, -60)] == [50, 0]


@pytest.mark.parametrize("experiment", [free_view, state_machine])
def test_a_trial_is_played_again_and_drawn(experiment, tmp_path, monkeypatch):
    monkeypatch.setattr("drivers.sim.scenarios.free_view.DURATION_S", 1.0)
    experiment.plot(in_room(Config()), [{"seed": 0}], tmp_path / "plot.png")
    assert cv2.imread(str(tmp_path / "plot.png")).std() > 20
