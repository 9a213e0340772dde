"""`attentiond analyze`: many recordings, each into a folder of its own."""

import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click
from tqdm import tqdm

from attentiond.cli.analysis import Analysis
from attentiond.cli.executor import ALL_CORES, Crashed, Executor, usable_cores
from attentiond.cli.progress import Note, progress
from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.models import SHA256, SPEECH_MODEL
from attentiond.studies.inputs import recordings_in
from attentiond.studies.results import Results
from attentiond.studies.stamp import learned_files
from drivers.footage import UnreadableFootage, check_file, length_s
from drivers.microphone import sound_file
from drivers.soundtrack import kinds_in

Outcome = Path | UnreadableFootage
"""The folder of an input's results, or why it has none."""


def analyze_file(path: Path, out: Path, config: Config, observer: bool = False, video: bool = False) -> Path:
    """Returns the results' folder."""
    (outcome,) = analyze([path], out, config, Executor(jobs=1), observer, video)
    if isinstance(outcome, UnreadableFootage):
        raise outcome
    return outcome


def report(outcomes: Generator[Outcome, None, None], complain: Callable[[str], None]) -> bool:
    """Print each outcome clear of the progress bar, and return whether any is a failure."""
    failed = False
    with closing(outcomes):
        for outcome in outcomes:
            with tqdm.external_write_mode():
                if isinstance(outcome, Path):
                    click.echo(os.fsencode(outcome) if os.name == "posix" else outcome)  # a name may be no valid text
                else:
                    complain(str(outcome))
                    failed = True
    return failed


def analyze(
    inputs: Sequence[Path],
    out: Path,
    config: Config,
    executor: Executor = ALL_CORES,
    observer: bool = False,
    video: bool = False,
    force: bool = False,
) -> Generator[Outcome, None, None]:
    """In the order of the inputs. Earlier results of the same input are replaced only once the new ones are whole."""
    results, paths = Results(out), [path for given in inputs for path in _recordings(given, config)]
    outcomes: dict[Path, Outcome] = {}
    todo: dict[Path, Analysis] = {}
    for path in paths:
        try:
            if path.is_dir():
                raise UnreadableFootage(f"cannot read {path}: no video, image or sound was found in this folder")
            if path.suffix.lower() == ".mcap":
                raise UnreadableFootage(f"{path} is the daemon's own recording: open it with 'attentiond replay'")
            check_file(path)  # before it takes a name
            analysis = Analysis(path, results.title_for(path), config, observer, video)
            if results.holds(path, analysis.origin(), video) and not force:
                outcomes[path.resolve()] = results.folder_for(path)
            else:
                todo.setdefault(path.resolve(), analysis)
        except UnreadableFootage as error:
            outcomes[path.absolute()] = error
        except OSError as error:
            outcomes[path.absolute()] = UnreadableFootage(f"cannot read {error.filename}: {error.strerror}")
    with closing(_run(list(todo.values()), results, executor)) as finished:
        for path in paths:
            while not (outcome := outcomes.get(path.absolute()) or outcomes.get(path.resolve())):
                source, result = next(finished)
                outcomes[source] = result
            yield outcome
        next(finished, None)


def _recordings(given: Path, config: Config) -> list[Path]:
    """A folder with none stands for itself, and is then reported like any input that cannot be read."""
    if not os.path.isdir(given):  # noqa: PTH112 (pathlib's raises where access is denied)
        return [given]
    sound = sound_file(config.microphone)
    return [path for path in recordings_in(given) if not (sound and path.resolve() == sound.resolve())] or [given]


@dataclass(frozen=True, slots=True)
class _Job:
    analysis: Analysis
    note: Path
    spare_core: bool


def _run(todo: list[Analysis], results: Results, executor: Executor) -> Generator[tuple[Path, Outcome], None, None]:
    if not todo:
        return
    if len(todo) > 1 and not executor.scheduler:
        _fetch_networks(todo)
    spare_core = len(todo) == 1 and (executor.jobs or usable_cores()) > 1
    with results.scratch() as scratch:
        jobs = [
            _Job(
                _anywhere(analysis) if executor.scheduler else analysis,
                Path(scratch, str(number)).absolute(),
                spare_core,
            )
            for number, analysis in enumerate(todo)
        ]
        lengths = {job.note: partial(_work_s, job.analysis) for job in jobs}
        with progress(lengths) as ended, closing(executor.each(_work, jobs)) as finished:
            for index, made in finished:
                path = todo[index].path
                ended(jobs[index].note)
                if isinstance(made, Crashed):
                    made = UnreadableFootage(f"cannot analyze {path}: {made}")
                yield path.resolve(), results.publish(path, made) if isinstance(made, Path) else made


def _fetch_networks(todo: list[Analysis]) -> None:
    """On first use, every worker would download them for itself."""
    config = todo[0].config
    heard = sound_file(config.microphone) or any("audio" in kinds_in(analysis.path) for analysis in todo)
    for name in SHA256:
        if name != SPEECH_MODEL or (heard and not config.microphone.switched_off):
            config.models.store.load(name)


def _anywhere(analysis: Analysis) -> Analysis:
    """A cluster's workers start in folders of their own."""
    sound, config = sound_file(analysis.config.microphone), analysis.config
    config = config.hearing_from(str(sound.absolute())) if sound else config
    models = config.models.model_copy(update={"folder": config.models.store.folder.absolute()})
    learning = config.learning.model_copy(update=learned_files(config))
    config = config.model_copy(update={"models": models, "learning": learning})
    return replace(analysis, path=analysis.path.absolute(), config=config)


def _work_s(analysis: Analysis) -> float:
    return length_s(analysis.path) * (2 if analysis.video else 1)


def _work(job: _Job) -> Outcome:
    """Each try has a new folder. What would fail for every input, such as a full disk, is raised."""
    if not job.note.parent.is_dir():
        raise AttentiondError(f"a worker cannot see the folder {job.note.parent.parent}: it must be on a shared disk")
    folder = Path(tempfile.mkdtemp(dir=job.note.parent))
    try:
        job.analysis.write(folder, Note(job.note), job.spare_core)
    except UnreadableFootage as error:
        return error
    except (AttentiondError, OSError):
        raise
    except Exception as error:
        return UnreadableFootage(f"cannot analyze {job.analysis.path}: {type(error).__name__}: {error}")
    return folder
