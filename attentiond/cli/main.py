"""The `attentiond` command. Each subcommand does its own imports, so that the light ones start at once."""

import gc
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from attentiond.cli.process import exit_on_signals, loading, prepare_process, sparing_stranded_threads
from attentiond.cli.replay import replay
from attentiond.errors import AttentiondError
from attentiond.protocol import COMMAND_ADDRESS, PUBLISH_ADDRESS
from attentiond.redaction import redacted

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)
SILENCE_S = 3.0
"""After this long, `watch` says that it is still waiting."""
KEY = click.option("--key", type=PATH, envvar="ATTENTIOND_KEY", metavar="FILE", help="For a daemon that has bus.keys.")


def configurable(command: F) -> F:
    command = click.option("--set", "settings", multiple=True, metavar="SECTION.KEY=VALUE", help="Overrides the file.")(
        command
    )
    return click.option("--config", "config_file", type=PATH, metavar="FILE", help="A TOML config.")(command)


def parallel(command: F) -> F:
    command = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")(command)
    return click.option("--jobs", type=click.IntRange(1), help="How many at once.  [default: all cores]")(command)


def seconds(context: click.Context, option: click.Parameter, value: float | None) -> float:
    if value is not None and not value > 0:
        raise click.BadParameter(f"{value} is not a positive number of seconds")
    return value or math.inf


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="attentiond")
def cli() -> None:
    """The attention system of a social robot."""


@cli.command()
@click.option("--camera", metavar="SOURCE", help="An index, device, file, URL or 'bus'. With none, the simulated room.")
@click.option("--duration", type=float, callback=seconds, metavar="S", help="Stop after this many seconds.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Which simulated room.")
@click.option("--wait", is_flag=True, help="Start without a device that is absent, and take it up when it comes.")
@click.option("--record", type=PATH, metavar="FILE.mcap", help="Record the topics, to a new file or into a folder.")
@click.option("--record-pictures", "pictures", is_flag=True, help="Record the pictures too. A rerun needs them.")
@click.option("--record-sound", "sound", is_flag=True, help="Record the microphones too.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier recording.")
@configurable
def run(
    camera: str | None,
    duration: float,
    seed: int,
    wait: bool,
    record: Path | None,
    config_file: Path | None,
    settings: tuple[str, ...],
    **recording: bool,
) -> None:
    """Run the daemon, and log each gaze shift."""
    exit_on_signals(success=True)
    gc.disable()  # as in `loading`, but until the runner is prepared
    from attentiond.cli.run import run_daemon
    from attentiond.config import load_config

    chosen = () if camera is None else (f"camera.source={json.dumps(camera, ensure_ascii=False)}",)
    plan = None
    if record:
        from attentiond.recordings.writer import Plan

        plan = Plan(record, **recording)
        plan.target()  # so that a bad name is told before any device is opened
    elif any(recording.values()):
        raise click.UsageError("--record-pictures, --record-sound and --overwrite need --record FILE.mcap")
    run_daemon(load_config(config_file, (*settings, *chosen)), duration, seed, wait, plan)


cli.add_command(configurable(replay))


@cli.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Gets a folder for each input.")
@click.option("--observer", is_flag=True, help="There is no robot: measure what goes on between people.")
@click.option("--video", is_flag=True, help="Also write an annotated video.")
@click.option("--force", is_flag=True, help="Do again what is already done.")
@parallel
@configurable
def analyze(
    inputs: tuple[Path, ...],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    config_file: Path | None,
    settings: tuple[str, ...],
    **flags: bool,
) -> None:
    """Turn videos, images or sound into tables and a report.

    Each of INPUTS is a file, or a folder of them.
    """
    with loading():
        from attentiond.cli.analyze import analyze, report
        from attentiond.cli.executor import Executor
        from attentiond.config import load_config

    outcomes = analyze(inputs, out, load_config(config_file, settings), Executor(jobs, scheduler), **flags)
    sys.exit(report(outcomes, complain))


@cli.command()
@click.argument("scenario", required=False)
@click.option("--trials", type=click.IntRange(1, 100_000), default=10, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the first trial. The others count up from it.")
@click.option("--live", is_flag=True, help="Run in real time, one trial after another.")
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw the experiment's figure.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with each trial's result.")
@parallel
@configurable
def sim(
    scenario: str | None,
    trials: int,
    seed: int,
    live: bool,
    plot: Path | None,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    config_file: Path | None,
    settings: tuple[str, ...],
) -> None:
    """Score the daemon in the simulated room. With no SCENARIO, list them."""
    with loading():
        from attentiond.cli.executor import Executor
        from attentiond.cli.sim import simulate, tabulate
        from drivers.sim.scenarios import SCENARIOS

    if scenario is None:
        click.echo("\n".join(name for name, each in SCENARIOS.items() if not each.endless))
        return
    report = simulate(
        scenario, range(seed, seed + trials), config_file, settings, live, plot, Executor(jobs, scheduler)
    )
    click.echo(json.dumps(report) if as_json else tabulate(report))


@cli.group()
def learn() -> None:
    """Learn to follow gaze, or learn how partners behave."""


@learn.command("gaze-following")
@click.option("--out", type=PATH, default="gaze-following.json", show_default=True, metavar="FILE")
@click.option("--plot", type=PATH, metavar="FILE.png", help="The Q-values, trial by trial. By default, beside --out.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Which simulated rooms.")
@click.option("--fresh", is_flag=True, help="Start from zero, even if --out holds a policy to go on from.")
@configurable
def gaze_following(
    out: Path, plot: Path | None, seed: int, fresh: bool, config_file: Path | None, settings: tuple[str, ...]
) -> None:
    """Learn to follow gaze in the simulated room. It is Q-learning from pixels, and takes about a minute."""
    from attentiond.cli.learn import learn_gaze_following

    learn_gaze_following(out, plot, seed, fresh, config_file, settings)


@learn.command()
@click.argument("logs", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, default="transitions.json", show_default=True, metavar="FILE")
def transitions(logs: tuple[Path, ...], out: Path) -> None:
    """Fit a model of the partner to logs.

    A log is a recording, an events.jsonl from analyze, or the output of watch.
    """
    from attentiond.cli.learn import learn_transitions

    learn_transitions(logs, out)


@cli.command()
@click.option("--repair", is_flag=True, help="Fetch damaged files again.")
@configurable
def models(repair: bool, config_file: Path | None, settings: tuple[str, ...]) -> None:
    """Fetch and check the networks."""
    from attentiond.config import load_config
    from attentiond.models import SHA256

    store = load_config(config_file, settings).models.store
    if repair and (damaged := store.damaged()):
        store.fetch(damaged)
    for name in SHA256:
        store.load(name)
        click.echo(f"ok  {store.folder / name}")


@cli.command()
@click.option("--write", type=PATH, metavar="FILE", help="Write a first config from what is found. Never overwrites.")
@configurable
def doctor(write: Path | None, config_file: Path | None, settings: tuple[str, ...]) -> None:
    """Find and check the devices and the networks. Nothing is moved."""
    from attentiond.cli.doctor.report import examine

    sys.exit(not examine(config_file, settings, write))


@cli.command()
@click.option("--center", is_flag=True, help="Take the way that the head now faces for straight ahead.")
@click.option("--write", is_flag=True, help="Put the results into the config file, and change nothing else in it.")
@configurable
def calibrate(center: bool, write: bool, config_file: Path | None, settings: tuple[str, ...]) -> None:
    """Measure the head and its camera, by swinging it 10 degrees.

    It finds the axes' directions, the field of view and the camera's latency.
    """
    from attentiond.cli.calibrate import calibrate_rig

    calibrate_rig(config_file, settings, center, write)


@cli.command()
@click.argument("topics", nargs=-1)
@click.option(
    "--address",
    default=PUBLISH_ADDRESS,
    envvar="ATTENTIOND_PUBLISH",
    show_default=True,
    help="The daemon's bus.publish.",
)
@KEY
@click.option("--count", type=click.IntRange(1), help="Stop after this many messages.")
def watch(topics: tuple[str, ...], address: str, key: Path | None, count: int | None) -> None:
    """Print the messages of some topics, or of all, as JSON lines."""
    exit_on_signals(success=True)
    from itertools import islice

    from attentiond.client import Client

    with Client(publish=address, key=key) as client:
        messages, pulse = client.subscribe(*topics), client.subscribe("fixation")
        # The topics that were asked for may be quiet, but a daemon never stops deciding.
        if not pulse.receive(SILENCE_S):
            complain(f"nothing from {client.publish_address} yet: is the daemon running, and does it need a key?")
        pulse.close()
        for message in islice(messages, count):
            click.echo(json.dumps(message))


@cli.command()
@click.argument("command")
@click.argument("fields", nargs=-1, metavar="[KEY=VALUE]...")
@click.option(
    "--address",
    default=COMMAND_ADDRESS,
    envvar="ATTENTIOND_COMMAND",
    show_default=True,
    help="The daemon's bus.command.",
)
@KEY
def send(command: str, fields: tuple[str, ...], address: str, key: Path | None) -> None:
    """Send a command, and print the reply.

    For example: attentiond send look_at azimuth_deg=30 hold_s=2
    """
    from attentiond.assignments import parse_assignments
    from attentiond.client import Client

    with Client(command=address, key=key) as client:
        click.echo(json.dumps(client.send(command, **parse_assignments(fields))))


@cli.command()
@click.argument("folder", type=PATH)
@click.argument("clients", nargs=-1, metavar="[CLIENT]...")
def keys(folder: Path, clients: tuple[str, ...]) -> None:
    """Make the bus's CURVE keys. The daemon's is made once, and one for each CLIENT."""
    from attentiond.keys import KeyFolder

    for path, purpose in KeyFolder(folder).make(clients or ("client",)):
        click.echo(f"{path}: {purpose}")


def complain(problem: str) -> None:
    click.echo(f"attentiond: {redacted(' '.join(problem.splitlines()))}", err=True)


@sparing_stranded_threads()
def main() -> None:
    prepare_process()
    exit_on_signals(success=False)
    try:
        sys.exit(cli(prog_name="attentiond", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        complain(error.format_message())
        sys.exit(error.exit_code)
    except (AttentiondError, OSError) as error:
        complain(str(error))
        sys.exit(1)
    except ModuleNotFoundError as error:
        complain(f"{error.name} is not installed: this command needs attentiond with all its dependencies")
        sys.exit(1)
