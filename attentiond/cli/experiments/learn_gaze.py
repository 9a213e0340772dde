"""The Nao report's experiment: trial after trial in a new room, with only the Q-values carried from one to the next."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from attentiond.cli.executor import Executor
from attentiond.config import Config
from attentiond.learning.gaze_policy import REWARDS, GazePolicy, Pick, Picks, Plan, Way
from attentiond.messages.lessons import Attempt
from drivers.sim.scenarios.learn_gaze import reward_for
from drivers.sim.scenarios.scenario import Result

RIGHT = Plan(Way.FOLLOW, Pick.CLOSE)
HOLDS_TRIALS = 20
MAX_TRIALS = 60
"""A run that has not shown by then that it learned counts as this many."""
MIN_CACHED_ROOMS, CACHED_ROOMS_A_RUN, MAX_CACHED_ROOMS = 30, 2, 200
"""For each way to look. Runs share the luck of their rooms, so more runs say no more unless there are more rooms."""
ROOMS_A_SEED = 1000


class Look(NamedTuple):
    """One that was made from pixels."""

    rewards: dict[Pick, str]
    """What each pick would have earned. Only the teacher knows these."""
    picks: Picks


Answer = tuple[Plan, str, Picks] | None
"""What the robot did, the size of its reward and what it saw to pick. None if it missed the cue: still a trial."""
Teacher = Callable[[GazePolicy, int], Answer]
Cache = dict[Way, list[Look | None]]


class Step(NamedTuple):
    policy: GazePolicy
    plan: Plan | None
    reward: str
    right_for: int
    """After how many trials in a row, this one included, the greedy policy has been right."""


def train(teacher: Teacher, policy: GazePolicy) -> Iterator[Step]:
    right_for = 0
    for trial in range(MAX_TRIALS):
        plan, reward, picks = teacher(policy, trial) or (None, "none", {})
        if plan is not None:
            policy = policy.taught(plan, REWARDS[reward], picks)
        right_for = right_for + 1 if policy.best() == [RIGHT] else 0
        yield Step(policy, plan, reward, right_for)
        if right_for > HOLDS_TRIALS:
            return


def result_of(steps: list[Step]) -> Result:
    learned, policy = steps[-1].right_for > HOLDS_TRIALS, steps[-1].policy
    return {
        "learned": learned,
        "trials_to_learn": len(steps) - HOLDS_TRIALS if learned else MAX_TRIALS,
        "follow_advantage": policy.q(Way.FOLLOW) - max(policy.q(Way.LEFT), policy.q(Way.RIGHT)),
        "large_rewards": statistics.fmean(step.reward == "large" for step in steps[-HOLDS_TRIALS:]),
        "q": [step.policy.table() for step in steps],
    }


def from_pixels(name: str, config: Config, seed: int, rooms_seen: int = 0) -> Teacher:
    def teach(policy: GazePolicy, trial: int) -> Answer:
        attempt, result = _in_room(
            name, config, policy, True, seed * ROOMS_A_SEED + (rooms_seen + trial) % ROOMS_A_SEED
        )
        return (attempt.plan, result["reward"], attempt.picks) if attempt else None

    return teach


def from_cache(cache: Cache, seed: int) -> Teacher:
    random = Random(seed)

    def teach(policy: GazePolicy, trial: int) -> Answer:
        plan = policy.choose(random, explore=True)
        look = random.choice(cache[plan.way])
        return (plan, look.rewards[plan.pick], look.picks) if look else None

    return teach


def trials(name: str, pixel_runs: int, config: Config, seeds: range, executor: Executor) -> list[Result]:
    """The first seeds learn from pixels, and the others over percepts that are cached from rooms of their own."""
    results = executor.map(partial(_pixel_run, name, config), seeds[:pixel_runs])
    if seeds[pixel_runs:]:
        first = seeds[pixel_runs] * ROOMS_A_SEED
        rooms = min(max(CACHED_ROOMS_A_RUN * len(seeds[pixel_runs:]), MIN_CACHED_ROOMS), MAX_CACHED_ROOMS)
        looks = [(way, room) for way in Way for room in range(first, first + rooms)]
        cache: Cache = {way: [] for way in Way}
        for (way, _), look in zip(looks, executor.map(partial(_look, name, config), looks), strict=True):
            cache[way].append(look)
        results += [{**_from_zero(from_cache(cache, seed)), "from_pixels": False} for seed in seeds[pixel_runs:]]
    return results


def _from_zero(teacher: Teacher) -> Result:
    return result_of(list(train(teacher, GazePolicy.untrained())))


def _pixel_run(name: str, config: Config, seed: int) -> Result:
    return {**_from_zero(from_pixels(name, config, seed)), "from_pixels": True}


def _look(name: str, config: Config, look: tuple[Way, int]) -> Look | None:
    way, room = look
    bent_on_it = GazePolicy.untrained().taught(Plan(way, Pick.CLOSE), REWARDS["large"])
    attempt, result = _in_room(name, config, bent_on_it, False, room)
    if attempt is None:
        return None
    offers = {pick: attempt.offers[Plan(way, pick)] for pick in Pick}
    others = {pick: reward_for(offer and offer.direction, result) for pick, offer in offers.items()}
    return Look({**others, Pick.CLOSE: result["reward"]}, attempt.picks)


def _in_room(name: str, config: Config, policy: GazePolicy, explore: bool, room: int) -> tuple[Attempt | None, Result]:
    """A whole daemon, which loads the policy as it would on a robot."""
    from attentiond.cli.sim import offline_trial  # which imports the experiments

    attempts: list[Attempt] = []

    def hear(message: object) -> None:
        if isinstance(message, Attempt):
            attempts.append(message)

    with tempfile.TemporaryDirectory() as scratch:
        policy.save(path := Path(scratch, "policy.json"))
        learning = config.learning.model_copy(update={"gaze_following": path, "take_rewards": explore})
        result = offline_trial(name, config.model_copy(update={"learning": learning}), room, [hear])
    return next(iter(attempts), None), result


def plot(config: Config, results: list[Result], path: Path) -> None:
    """The first run in bold, over the others."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6.5), layout="constrained")
    ways, picks = figure.subplots(2, sharex=True)
    for index, result in enumerate(results):
        tables = result["q"]
        curves = [(ways, str(way), [max(table[way].values()) for table in tables]) for way in reversed(Way)]
        curves += [(picks, str(pick), [table[Way.FOLLOW][pick] for table in tables]) for pick in Pick]
        for place, (axes, action, values) in enumerate(curves):
            style = {"alpha": 0.15} if index else {"linewidth": 2.5, "label": action.replace("_", " ")}
            axes.plot(range(1, len(values) + 1), values, color=f"C{place % 3}", **style)
    for axes, title in ((ways, "Stage 1: which way to look"), (picks, "Stage 2: what to pick along the gaze")):
        if results[0]["learned"]:
            axes.axvline(results[0]["trials_to_learn"], color="grey", linestyle=":", label="right from here on")
        axes.set(title=f"{title} (simulated)", ylabel="Q-value", ylim=(-0.05, 1.05))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    picks.set_xlabel("trial")
    figure.savefig(path)
