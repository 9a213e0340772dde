"""`attentiond replay`: shows a recording, or reruns it and lists the decisions that changed."""

import json
import math
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from attentiond.cli.process import exit_on_signals, logging_to_stdout

if TYPE_CHECKING:
    from attentiond.recordings.configs import Sections
    from attentiond.recordings.reader import Recording

LEAD_IN_S = 0.5
"""For subscribers that were waiting to connect."""
LEAD_OUT_S = 0.3
"""For the last messages to reach them and the dashboard."""
LOOK_FOR_VIEWER_S = 0.1
KEPT_UP_SHARE = 0.95
"""Of the frames. A run that took in fewer was short of processor time."""
SHOW_OPTIONS, RERUN_OPTIONS = ("show", "speed", "start", "wait", "with_gaze"), ("rerun", "against_live", "as_json")


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a number")
    return value


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--show", is_flag=True, help="Show it, and take only the addresses from the config.")
@click.option("--speed", type=click.FloatRange(0.01, 1000), callback=_finite, help="Show it this many times as fast.")
@click.option("--start", type=click.FloatRange(0), callback=_finite, metavar="S", help="Show it from this second on.")
@click.option("--wait", is_flag=True, help="Begin when somebody opens the dashboard.")
@click.option("--with-gaze", is_flag=True, help="Publish gaze too. A client that follows it will move its motors.")
@click.option("--rerun", is_flag=True, help="Rerun it, even with no other config.")
@click.option("--against-live", is_flag=True, help="Compare the rerun with the decisions that were made live.")
@click.option("--json", "as_json", is_flag=True, help="Print the rerun's report, with every decision, as JSON.")
def replay(file: Path, config_file: Path | None, settings: tuple[str, ...], **options: Any) -> None:
    """Show a recording on the dashboard and the bus.

    With --config or --set, rerun its sensor data under that config, and list the decisions that changed. Keys of
    [bus], [dashboard], [models] and [log] alone ask for no rerun.
    """
    from attentiond.config import given_sections
    from attentiond.recordings.configs import only_of_the_machine
    from attentiond.recordings.reader import Recording

    shows, reruns = (any(options[name] for name in names) for names in (SHOW_OPTIONS, RERUN_OPTIONS))
    given = given_sections(config_file, settings)
    reruns |= bool(config_file or settings) and not (options["show"] or only_of_the_machine(given))
    if shows and reruns:
        raise click.UsageError("some of these options ask to show the recording, and others to rerun it: see --help")
    recording = Recording(file)
    if reruns:
        report = compare(recording, given, config_file is not None, options["against_live"])
        click.echo(json.dumps(report) if options["as_json"] else "\n".join(_lines(report)))
    else:
        show(recording, given, options["start"] or 0.0, options["speed"] or 1.0, options["wait"], options["with_gaze"])


def show(recording: "Recording", given: "Sections", start_t: float, speed: float, wait: bool, with_gaze: bool) -> None:
    exit_on_signals(success=True)
    import structlog
    import trio

    from actors.bus import Bus
    from actors.dashboard.feed import Feed
    from actors.dashboard.server import Dashboard
    from actors.player import Player
    from attentiond.cli.run import until_signal
    from attentiond.config import Config
    from attentiond.validation import validate

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bus.serve, lambda mishap: None, player.health)
            await trio.sleep(LEAD_IN_S)
            while wait and not feed.watched:  # noqa: ASYNC110
                await trio.sleep(LOOK_FOR_VIEWER_S)
            await player.play(start_t, speed)
            await trio.sleep(LEAD_OUT_S)
            nursery.cancel_scope.cancel()

    config, feed, log = (
        validate(Config, given, "config"),
        Feed(f"replay of {recording.path.name}"),
        structlog.get_logger(),
    )
    if wait and config.dashboard.switched_off:
        raise click.UsageError("--wait waits for the dashboard, which is switched off")
    with ExitStack() as stack:
        bus = stack.enter_context(Bus(config.bus))
        stack.enter_context(logging_to_stdout(config.log))
        player = Player(recording, bus, feed, with_gaze)
        places = {"publish": bus.publish_address, "command": bus.command_address}
        if not config.dashboard.switched_off:
            places["dashboard"] = stack.enter_context(Dashboard(config.dashboard, feed)).url
        log.info("replaying", file=str(recording.path), **places)
        until_signal(play)
        if recording.cut_off:
            log.warning("the recording was cut off here", t=round(recording.duration_s, 2))
        log.info("ended", t=round(recording.duration_s, 2))


def compare(recording: "Recording", given: "Sections", afresh: bool, against_live: bool) -> dict[str, Any]:
    """Against a rerun under the recorded config, unless `against_live`, so that only the config makes a difference."""
    from tqdm import tqdm

    from actors.rerun import Rerun, Survey
    from attentiond.config import Config
    from attentiond.recordings.changes import changes
    from attentiond.recordings.channels import CameraView, Picture, SoundBlock
    from attentiond.recordings.configs import rerun_configs

    def rerun(config: Config, name: str) -> Rerun:
        with tqdm(desc=name, total=int(survey.end_t), unit="s", leave=False, disable=None) as bar:
            return Rerun(survey, config, lambda t: bar.update(int(t) - bar.n))

    recorded, other, in_vain = rerun_configs(recording.config(), given, afresh)
    survey = Survey(recording)
    after = rerun(other, "rerun")
    if against_live:
        before = survey.decisions
    else:
        before = (after if other == recorded else rerun(recorded, "as recorded")).decisions
    found = changes(before, after.decisions, survey.end_t)

    notes = [f"{key} cannot be changed once it is recorded, and was left as it was" for key in in_vain]
    if recording.cut_off:
        notes.append("the recording was cut off, and was rerun as far as it goes")
    if recorded.microphone.in_use and SoundBlock.NAME not in survey.channels:
        notes.append("the robot heard, but the rerun does not: record with --record-sound")
    pictures, taken_in = survey.channels[Picture.NAME], survey.channels[CameraView.NAME]
    if against_live and taken_in < KEPT_UP_SHARE * pictures - 1:
        notes.append(f"the live run kept up with only {taken_in} of the {pictures} pictures, and the rerun sees all")
    if found and recorded.camera_turns:
        notes.append("the head went where it did live, so a changed decision did not change what was seen next")
    notes += [f"at {t:.2f} s a command was not carried out: {why}" for t, why in after.refusals]
    return {
        "duration_s": round(survey.end_t, 3),
        "against": "live" if against_live else "rerun",
        "changed_s": round(sum(change.end_t - change.start_t for change in found), 3),
        "changes": [
            {**each._asdict(), "before": each.before._asdict(), "after": each.after._asdict()} for each in found
        ],
        "notes": notes,
        "decisions": [decision._asdict() for decision in after.decisions],
        "utterances": after.utterances,
    }


def _lines(report: dict[str, Any]) -> Iterator[str]:
    from attentiond.recordings.changes import Decision

    def printable(text: str) -> str:
        """Names and reasons come from the file."""
        return "".join(each if each.isprintable() else " " for each in text)

    for change in report["changes"]:
        yield f"{change['start_t']:.2f} to {change['end_t']:.2f} s"
        yield from (printable(f"  {side:<6}  {Decision(**change[side])}") for side in ("before", "after"))
    yield from (printable(f"note: {note}") for note in report["notes"])
    against = "the live run" if report["against"] == "live" else "a rerun under the recorded config"
    count, whole = len(report["changes"]), f"{len(report['decisions'])} decisions in {report['duration_s']:.1f} s"
    changed = f"{count} change{'s' * (count != 1)}, lasting {report['changed_s']:.1f} s," if count else "no change"
    yield f"{whole}: {changed} from {against}"
