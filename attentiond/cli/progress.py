"""A progress bar for work that goes on in other processes, or on other machines. Each job keeps a note in a file."""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

LOOKS_EVERY_S = 0.3
BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Note:
    """How many seconds of its recording a job has got through."""

    def __init__(self, path: Path) -> None:
        self._path, self._noted_s = path, 0

    def __call__(self, seconds: float) -> None:
        if seconds >= self._noted_s + 1:
            self._noted_s = math.floor(seconds)
            self._path.write_text(str(self._noted_s))


@contextmanager
def progress(notes: Mapping[Path, Callable[[], float]]) -> Iterator[Callable[[Path], None]]:
    """Takes each job's note and its length in seconds, and gives what to call when one ends. Only on a terminal."""
    if not (sys.stderr.isatty() and notes):
        yield lambda note: None
        return
    lengths_s = {note: max(length_s(), 1.0) for note, length_s in notes.items()}
    ended, done_s, stop = set[Path](), dict.fromkeys(notes, 0.0), threading.Event()

    def watch() -> None:
        while not stop.wait(LOOKS_EVERY_S):
            for note, length_s in lengths_s.items():
                with suppress(OSError, ValueError):  # not begun, or being written
                    done_s[note] = length_s if note in ended else min(int(note.read_text()), length_s)
            bar.n = sum(done_s.values())
            bar.set_postfix_str(f"{len(ended)} of {len(notes)} done")

    with tqdm(total=sum(lengths_s.values()), bar_format=BAR, leave=False, dynamic_ncols=True) as bar:
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield ended.add
        finally:
            stop.set()
            watcher.join()
