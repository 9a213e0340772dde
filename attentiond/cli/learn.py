"""`attentiond learn`."""

from collections.abc import Sequence
from pathlib import Path

import click

from attentiond.cli.experiments import learn_gaze
from attentiond.cli.room import in_room
from attentiond.config import load_config
from attentiond.errors import AttentiondError
from attentiond.learning.gaze_policy import GazePolicy
from attentiond.learning.logs import read_looks
from attentiond.learning.partner_model import PartnerModel
from attentiond.learning.transitions import fit, seen_seconds
from drivers.sim.scenarios.learn_gaze import SCENARIO


def learn_gaze_following(
    out: Path, plot: Path | None, seed: int, fresh: bool, config_file: Path | None, settings: Sequence[str]
) -> None:
    config = in_room(load_config(config_file, settings, SCENARIO.settings))
    saved = GazePolicy.found_at(out)
    plot = (plot or out.with_suffix(".png")).expanduser()
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
        raise AttentiondError(f"cannot draw {plot}: give --plot a .png, .svg or .pdf in a folder that exists")
    if plot.resolve() == out.expanduser().resolve():
        raise AttentiondError(f"the plot would replace the policy {out}: give --out a name that ends in .json")
    policy = GazePolicy.untrained() if fresh or saved is None else saved
    if policy.trials:
        click.echo(f"going on from the {policy.trials} rewards in {out} (--fresh starts from zero)")
    steps, teacher = [], learn_gaze.from_pixels("learn-gaze", config, seed, rooms_seen=policy.trials)
    for number, step in enumerate(learn_gaze.train(teacher, policy), 1):
        steps.append(step)
        step.policy.save(out)
        click.echo(f"trial {number:2}  {', '.join(step.plan or ['missed the cue']):<24} reward: {step.reward}")
    result = learn_gaze.result_of(steps)
    learn_gaze.plot(config, [result], plot)
    if not result["learned"]:
        raise AttentiondError(f"it has not learned to follow in {len(steps)} trials: see {plot}; {out} can go on")
    click.echo(f"trials to learn: {result['trials_to_learn']} (simulated); wrote {out} and {plot}")


def learn_transitions(logs: Sequence[Path], out: Path) -> None:
    PartnerModel.found_at(out)
    looks = read_looks({log.resolve(): log for log in logs}.values())
    model, default = fit(looks), PartnerModel.default()
    model.save(out)
    click.echo(f"{'state':<6}{'departures':>11}{'dwell_s':>9}{'default':>9}")
    for state, rows in model.forward.items():
        departures = sum(row.departures for row in rows.values())
        click.echo(f"{state:<6}{departures:11.0f}{model.dwell_s[state]:9.1f}{default.dwell_s[state]:9.1f}")
    click.echo(f"wrote {out}, from {seen_seconds(looks) / 60:.1f} minutes of partners")
