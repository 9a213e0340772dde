import json
from itertools import product

import numpy as np
import pytest

from attentiond.cli.experiments import learn_partner
from attentiond.cli.learn import learn_transitions
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.interaction.state_machine import EMISSIONS, StateMachine
from attentiond.interaction.tables import Emission, State
from attentiond.learning.forward_backward import expectations
from attentiond.learning.logs import Looks, read_looks
from attentiond.learning.partner_model import PartnerModel
from attentiond.learning.transitions import fit
from drivers.sim.people.person import ROBOT_M
from tests.room import Room

FV, EN, GF, DF = Emission


def slower(**dwell_s):
    default = PartnerModel.default()
    return PartnerModel(dwell_s={**default.dwell_s, **dwell_s}, forward=default.forward)


def line(t, partner=1, seen=None, **more):
    message = {"topic": "emissions", "t": t, "partner": partner, "own": "engage", "seen": seen or {"engage": 1.0}}
    return json.dumps({**message, **more}) + "\n"


def test_the_kernel_agrees_with_adding_up_every_path():
    rng, model = np.random.default_rng(0), PartnerModel.default()
    dt, own, seen = np.array((0, 0.4, 0.1, 0.9)), rng.integers(4, size=4), rng.dirichlet(np.ones(4), 4)
    seen[2] = 0
    dwells, moves = model.dwells(), model.moves()
    moved, spent_s, total = np.zeros_like(moves), np.zeros(6), 0.0
    for path in product(range(6), repeat=4):
        steps = list(zip(dt[1:], own[1:], path, path[1:], strict=False))
        chance = np.prod([EMISSIONS[path[k]] @ seen[k] for k in (0, 1, 3)]) / 6
        for step_s, doing, old, new in steps:
            stays = np.exp(-step_s / dwells[old])
            chance *= stays if old == new else (1 - stays) * moves[doing, old, new]
        total += chance
        for step_s, doing, old, new in steps:
            moved[doing, old, new] += chance * (old != new)
            moments_s = (np.arange(200) + 0.5) * step_s / 200
            left_after_s = np.average(moments_s, weights=np.exp(-moments_s / dwells[old]))
            spent_s[old] += chance * (step_s if old == new else left_after_s)
    got = expectations(dt, own, seen, dwells, moves, EMISSIONS, 2)
    assert got[0].sum(0) == pytest.approx(moved / total)
    assert got[1].sum(0) == pytest.approx(spent_s / total)
    assert (got[2].sum(), got[3]) == pytest.approx((3, np.log(total)))


def test_a_known_partner_is_recovered_where_the_log_has_enough_of_them():
    result = learn_partner.recovery(learn_partner.Prober(0), seed=0, hours=4)
    common = [move for move in result["moves"] if move["departures"] > 300]
    assert max(abs(move["default"] - move["true"]) for move in common) > 0.2
    assert max(abs(move["fitted"] - move["true"]) for move in common) < 0.1
    assert result["dwell_error"] < 0.2
    sigmas = np.array([abs(move["fitted"] - move["true"]) / move["standard_error"] for move in result["moves"]])
    assert (sigmas < 2).mean() > 0.85
    assert sigmas.max() > 1


def test_a_habit_carries_over_to_what_the_robot_never_did():
    """Somebody who always drifts off after looking at the robot, met only by a robot that engages or looks about."""
    rng = np.random.default_rng(0)
    spells = [np.full(rng.geometric(1 / 30), doing) for doing in (0, 1) * 150]
    seen = np.eye(4)[np.concatenate(spells)]
    own = np.arange(len(seen)) // 700 % 2
    learned, default = fit(Looks(np.minimum(np.arange(len(seen)), 0.1), own, seen)), PartnerModel.default()
    unmet, met = (learned.forward[State.IA][doing] for doing in (GF, FV))
    assert unmet.departures == 0
    assert unmet.to[State.WAIT] > 2 * default.forward[State.IA][GF].to[State.WAIT]
    assert unmet.standard_error > 2 * met.standard_error


def test_a_shy_partner_is_met_more_often_once_learned():
    result = learn_partner.trial(Config(), range(1), seed=1, tested_hours=3)
    assert result["shy_learned"] > 1.3 * result["shy_default"]


@pytest.mark.parametrize("late_s", [0.5, 1.5, 2.0, 2.3])
def test_a_late_answer_to_a_bid_is_still_an_answer(late_s):
    machine = StateMachine(initiative=0.5)
    while machine.step(0.1, {FV: 1.0}, FV) is not State.IA:
        pass
    states = [machine.step(0.1, {FV if step < 10 * late_s else EN: 1.0}, EN) for step in range(30)]
    assert next(state for state in states if state is not State.IA) is State.SHARE


@pytest.mark.parametrize("learned", [False, True])
def test_the_daemon_waits_for_somebody_who_follows_slowly_once_it_knows(tmp_path, learned):
    slower(RA=6.0).save(path := tmp_path / "transitions.json")
    room = Room("social.initiative=1", "camera.fps=10", *[f"learning.transitions={path}"] * learned)
    person, thing = room.person(0), room.thing("red", 22, -12)
    assert room.run_until(lambda: room.faces(thing) and room.latest("joint_attention")["state"] == "SHARE", 12)
    began_t = room.now
    room.run(4)
    person.shift_gaze(thing.center_m(0), 0.7)
    room.run(1.5)
    person.look_at(ROBOT_M)
    states = [message["state"] for message in room.said("joint_attention", began_t)]
    assert next(state for state in states if state != "SHARE") == ("AJA" if learned else "WAIT")

    # What a client would have logged of it holds what was seen, and can be fitted.
    log = tmp_path / "events.jsonl"
    log.write_text("".join(json.dumps({"topic": topic, **fields}) + "\n" for topic, fields in room.messages))
    looks = read_looks([log])
    assert looks.dt.sum() == pytest.approx(room.now, abs=1.5)
    assert looks.seen[looks.own == list(Emission).index(EN)].mean(0).argmax() == list(Emission).index(EN)


def test_a_new_partner_a_gap_and_a_new_run_each_begin_a_new_stretch(tmp_path):
    lines = line(0.1), line(0.2), line(0.3, 2), line(0.5, 2), line(9, 2), line(9.1, 2, run_id="b"), line(0.1, 2)
    (log := tmp_path / "log").write_text("".join(lines))
    assert read_looks([log]).dt.tolist() == [0, 0.1, 0, 0.2, 0, 0, 0]


def test_logs_are_read_from_a_study_s_folder_and_when_joined_with_their_byte_order_marks(tmp_path):
    for name in ("a", "b", ".analyzing-1"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "events.jsonl").write_text(line(0.1) + line(0.2), "utf-8-sig")
    (tmp_path / "joined").write_bytes(2 * (tmp_path / "a" / "events.jsonl").read_bytes())
    assert read_looks([tmp_path]).dt.tolist() == read_looks([tmp_path / "joined"]).dt.tolist() == [0, 0.1, 0, 0.1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_as_shells_save_it_gives_the_same_file(tmp_path, encoding):
    text = "".join(line(k / 10, seen={"engage" if k % 70 < 30 else "free_view": 1.0}) for k in range(300))
    (tmp_path / "events.jsonl").write_text(text)
    (tmp_path / "saved").write_text(f'\n{text}\n{{"topic": "gaze"}}\n{{"topic": "emi', encoding, newline="\r\n")
    learn_transitions([tmp_path], tmp_path / "clean.json")
    learn_transitions([tmp_path / "saved"] * 2, tmp_path / "saved.json")
    assert PartnerModel.load(tmp_path / "saved.json") == PartnerModel.load(tmp_path / "clean.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "must hold the emissions topic"),
        (line(0) + "oops\n" + line(1), "line 2"),
        ("[" * 2_000_000, "line 1"),
        (line(0, seen={"engage": float("nan")}), "broken emissions message"),
        (line(0, own="dancing"), "broken emissions message"),
        ("\x89PNG", "not text"),
    ],
    ids=range(6),
)
def test_a_log_that_cannot_be_used_is_named_and_nothing_is_written(tmp_path, content, cause):
    (log := tmp_path / "log").write_text(content, "latin-1")
    with pytest.raises(AttentiondError, match=cause):
        learn_transitions([log], tmp_path / "out.json")
    assert list(tmp_path.iterdir()) == [log]


def test_a_row_that_is_no_distribution_is_refused(tmp_path):
    PartnerModel.default().save(path := tmp_path / "transitions.json")
    path.write_text(path.read_text().replace("0.95", "0.5"))
    with pytest.raises(AttentiondError, match=r"forward.WAIT.free_view: the probabilities sum to 0.55"):
        PartnerModel.load(path)
