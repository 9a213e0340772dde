from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.keeper import Keeper
from attentiond.cli.experiments import learn_gaze
from attentiond.cli.experiments.learn_gaze import RIGHT, Look, from_cache, result_of, train
from attentiond.cli.learn import learn_gaze_following
from attentiond.config import load_config
from attentiond.errors import AttentiondError
from attentiond.interaction.learned_following import LearnedFollowing
from attentiond.interaction.pupil import Pupil
from attentiond.learning.gaze_policy import PLANS, REWARDS, GazePolicy, Pick, Plan, Way
from attentiond.messages.lessons import Lesson
from drivers.sim.people.person import ROBOT_M
from tests.room import Room

LEFT = Plan(Way.LEFT, Pick.CLOSE)


def looks(large, small):
    """Ten looks, in which picking what is close earns these many rewards."""
    sizes = ["large"] * large + ["small"] * small + ["none"] * (10 - large - small)
    return [Look({Pick.CLOSE: size, Pick.FAR: "small", Pick.IGNORE: "none"}, {}) for size in sizes]


def runs(cache):
    return [result_of(list(train(from_cache(cache, seed), GazePolicy.untrained()))) for seed in range(30)]


def test_it_learns_whichever_way_pays():
    following = runs({Way.LEFT: looks(2, 6), Way.RIGHT: looks(2, 6), Way.FOLLOW: looks(8, 1)})
    assert median(run["trials_to_learn"] for run in following) <= 12
    leftward = runs({Way.LEFT: looks(8, 1), Way.RIGHT: looks(2, 6), Way.FOLLOW: looks(2, 6)})
    assert median(run["trials_to_learn"] for run in leftward) == learn_gaze.MAX_TRIALS
    assert median(run["follow_advantage"] for run in leftward) < -0.3


def partner(telling, seed):
    """Of four things, each way finds one. The gaze finds the one that is meant this often, beyond chance."""
    random = Random(seed)

    def teach(policy, trial):
        picks = {plan: None if plan.pick is Pick.IGNORE else random.randrange(4) for plan in PLANS}
        meant = picks[RIGHT] if random.random() < telling else random.randrange(4)
        plan = policy.choose(random, explore=True)
        return plan, "none" if picks[plan] is None else "large" if picks[plan] == meant else "small", picks

    return teach


def test_it_takes_up_following_only_if_the_gaze_says_something():
    telling, control = (
        [result_of(list(train(partner(share, seed), GazePolicy.untrained()))) for seed in range(60)]
        for share in (0.85, 0.0)
    )
    assert median(run["trials_to_learn"] for run in telling) <= 12
    assert sum(run["learned"] for run in control) <= 3


def test_one_lucky_reward_settles_nothing():
    policy = GazePolicy.untrained().taught(RIGHT, 1.0, {RIGHT: "cup", LEFT: "ball"})
    assert {policy.choose(Random(seed), explore=False) for seed in range(20)} == {RIGHT, LEFT}


@pytest.mark.parametrize(("reward", "other_q"), [(1.0, (0.6, 1)), (0.2, (1.0, 0)), (0.0, (1.0, 0))])
def test_only_a_large_reward_tells_what_another_thing_would_have_earned(reward, other_q):
    same, unseen = Plan(Way.RIGHT, Pick.CLOSE), Plan(Way.RIGHT, Pick.FAR)
    before = GazePolicy.untrained().taught(LEFT, 1.0).taught(unseen, 1.0)
    policy = before.taught(RIGHT, reward, {RIGHT: "cup", same: "cup", LEFT: "ball"})
    assert (policy.q(*LEFT), policy.values[Way.LEFT][Pick.CLOSE].inferred) == pytest.approx(other_q)
    assert (policy.q(*same), policy.q(*unseen), policy.trials) == (reward, 1.0, 3)


def test_the_count_is_to_the_start_of_twenty_trials_in_which_the_policy_stays_right():
    # Right after the first trial, in doubt after the third, and right again from the fourth.
    script = [(RIGHT, "large", {}), None, (LEFT, "large", {}), (LEFT, "none", {})] + [(RIGHT, "large", {})] * 30
    steps = list(train(lambda policy, trial: script[trial], GazePolicy.untrained()))
    assert (result_of(steps)["trials_to_learn"], len(steps)) == (4, 24)


def test_ties_are_broken_at_random():
    assert {GazePolicy.untrained().choose(Random(seed), explore=False) for seed in range(100)} == set(PLANS)


@given(st.lists(st.tuples(st.sampled_from(PLANS), st.sampled_from(list(REWARDS.values()))), max_size=20))
def test_early_values_are_the_mean_rewards(lessons):
    policy = GazePolicy.untrained()
    for plan, reward in lessons:
        policy = policy.taught(plan, reward)
    rewards = [reward for plan, reward in lessons if plan == RIGHT] or [0.0]
    assert policy.q(*RIGHT) == pytest.approx(sum(rewards) / len(rewards))


def look_at_the_right_one(path, *settings):
    room = Room(f"learning.gaze_following={path}", "social.initiative=0", *settings)
    person, left, right = room.person(0), room.thing("red", 24, -12), room.thing("blue", -24, -12)
    room.run(2)
    person.shift_gaze(right.center_m(0), 0.7)
    assert room.run_until(lambda: room.said("attempt"), 6)
    person.look_at(ROBOT_M)
    return room, left, right


def test_a_loaded_policy_takes_the_place_of_the_built_in_one(tmp_path):
    GazePolicy.untrained().taught(Plan(Way.LEFT, Pick.CLOSE), 1.0).save(path := tmp_path / "policy.json")
    room, left, _ = look_at_the_right_one(path)
    assert room.faces(left)
    assert "not learning" in room.send("reward", size="large")


def test_a_client_rewards_an_attempt_once(tmp_path):
    GazePolicy.untrained().taught(RIGHT, 0.6).save(path := tmp_path / "policy.json")
    room, _, right = look_at_the_right_one(path, "learning.take_rewards=true")
    assert room.faces(right)
    assert "no attempt 7" in room.send("reward", size="large", attempt=7)
    assert room.send("reward", size="Large", attempt=room.latest("attempt")["id"]) is None
    assert room.latest("lesson")["q"]["follow_gaze"]["pick_close"] == pytest.approx(0.8)
    assert "no attempt" in room.send("reward", size="large")


def test_a_reward_teaches_the_ways_that_it_did_not_look(tmp_path):
    GazePolicy.untrained().taught(RIGHT, 0.6).save(path := tmp_path / "policy.json")
    room, *_ = look_at_the_right_one(path, "learning.take_rewards=true")
    room.send("reward", size="large")
    assert room.latest("lesson")["q"]["look_left"]["pick_close"] == REWARDS["small"]
    assert room.latest("lesson")["trials"] == 2


def test_a_reward_that_names_its_attempt_counts_though_another_has_come_since(tmp_path):
    config = load_config(None, [f"learning.gaze_following={tmp_path / 'policy.json'}", "learning.take_rewards=true"])
    pupil, cue = Pupil(config), None
    stale, meant, _ = (
        pupil.attempted(LearnedFollowing(cue, config, plan), t, 1) for t, plan in ((0, LEFT), (20, RIGHT), (25, LEFT))
    )
    policy = pupil.reward("large", meant.id, 35.0).policy
    assert (policy.q(*RIGHT), policy.q(*LEFT)) == (1.0, 0.0)
    for attempt in (meant, stale):
        with pytest.raises(AttentiondError, match=f"no attempt {attempt.id}"):
            pupil.reward("large", attempt.id, 35.0)


def test_each_lesson_is_saved_and_a_file_that_breaks_meanwhile_is_a_fault(tmp_path):
    path, taught = tmp_path / "policy.json", GazePolicy.untrained().taught(RIGHT, 1.0)
    keeper = Keeper(path)
    keeper.hear(Lesson(0.0, 1, 1.0, taught))
    keeper.close()
    assert (GazePolicy.load(path), keeper.faults()) == (taught, [])

    keeper = Keeper(path)
    path.write_text("{")
    keeper.hear(Lesson(0.0, 1, 1.0, taught))
    keeper.close()
    assert "not saved" in keeper.faults()[0]
    assert path.read_text() == "{"


def test_a_missing_policy_is_an_error_unless_the_robot_is_to_learn_it(tmp_path):
    setting = f"learning.gaze_following={tmp_path / 'policy.json'}"
    Pupil(load_config(None, [setting, "learning.take_rewards=true"]))
    with pytest.raises(AttentiondError, match="cannot read"):
        Pupil(load_config(None, [setting]))
    with pytest.raises(AttentiondError, match="needs gaze_following"):
        load_config(None, ["learning.take_rewards=true"])


def test_the_command_goes_on_from_pixels_and_draws_the_values(tmp_path, monkeypatch):
    monkeypatch.setattr(learn_gaze, "HOLDS_TRIALS", 1)
    rooms, in_room, policy = [], learn_gaze._in_room, GazePolicy.untrained()
    monkeypatch.setattr(learn_gaze, "_in_room", lambda *trial: rooms.append(trial[-1]) or in_room(*trial))
    for _ in range(10):
        policy = policy.taught(RIGHT, 1.0, {plan: plan for plan in PLANS})
    policy.save(out := tmp_path / "policy.json")
    learn_gaze_following(out, None, 0, False, None, ())
    assert GazePolicy.load(out).trials == 12
    assert rooms == [10, 11]  # the earlier ones would be the same evidence again
    assert (tmp_path / "policy.png").read_bytes().startswith(b"\x89PNG")
