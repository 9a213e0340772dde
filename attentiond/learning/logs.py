"""Reads what partners were seen to do out of the daemon's event logs and recordings."""

import io
import json
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from attentiond.arrays import Array
from attentiond.errors import AttentiondError
from attentiond.interaction.tables import Emission
from attentiond.messages.lessons import Emissions
from attentiond.recordings.reader import Recording, is_mcap
from attentiond.studies.results import EVENTS

MAX_LINE_CHARACTERS = 1024 * 1024
MAX_GAP_S = 1.0
"""After a longer silence, the robot was doing something that the log does not tell."""
_INDEX = {emission.value: index for index, emission in enumerate(Emission)}


class Looks(NamedTuple):
    """A row for each `emissions` message."""

    dt: Array
    """Since the one before, or 0 where a new stretch begins: with another partner, or after a gap."""
    own: Array
    """The index of the robot's emission."""
    seen: Array
    """The chance of each of the partner's. All are 0 where nothing was seen."""


def messages_in(path: Path, topic: str) -> Iterator[dict[str, Any]]:
    """One topic of a log, which is a recording or a file of JSON lines."""
    try:
        if is_mcap(path):
            yield from Recording(path).messages(topic)
            return
        with path.open("rb") as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4])) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), start=1):
                try:
                    if line.strip() and (message := json.loads(line.lstrip("\ufeff")))["topic"] == topic:
                        yield message
                except (ValueError, TypeError, KeyError, RecursionError):
                    cut_short = number > 1 and not line.endswith("\n") and len(line) < MAX_LINE_CHARACTERS
                    if not cut_short:  # as is the end of a log that is still being written
                        raise AttentiondError(f"{path}, line {number}, is not one of the daemon's messages") from None
    except OSError as error:
        raise AttentiondError(f"cannot read the log {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise AttentiondError(f"{path} is not an event log: it is not text") from error


def read_looks(paths: Iterable[Path]) -> Looks:
    numbers = array("d")
    for path in chain.from_iterable(map(_logs_in, paths)):
        last_t, last_who = 0.0, None
        for message in messages_in(path, Emissions.TOPIC):
            try:
                t, who = float(message["t"]), (message.get("run_id"), message["partner"])
                dt = t - last_t if who == last_who and 0 < t - last_t <= MAX_GAP_S else 0.0
                numbers.extend((dt, _INDEX[message["own"]], *_chances(message["seen"] or {})))
            except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
                raise AttentiondError(f"{path} has a broken emissions message: {str(message)[:120]}") from None
            last_t, last_who = t, who
    rows = np.frombuffer(numbers).reshape(-1, 2 + len(Emission))
    return Looks(rows[:, 0].round(4), rows[:, 1].astype(np.intp), rows[:, 2:].copy())


def _logs_in(path: Path) -> list[Path]:
    """A folder is that of one of `analyze`'s inputs, or of all of them."""
    if not path.is_dir():
        return [path]
    own = path / EVENTS
    if not own.exists() and (of_inputs := sorted(path.glob(f"[!.]*/{EVENTS}"))):
        return of_inputs
    return [own]


def _chances(seen: dict[str, float]) -> list[float]:
    chances = [0.0] * len(Emission)
    for doing, chance in seen.items():
        if not 0 <= chance <= 1:
            raise ValueError
        chances[_INDEX[doing]] = chance
    return chances
