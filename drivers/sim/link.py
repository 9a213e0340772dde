"""What passes between a live room and its child process.

Down go the trial's arguments, a `Start`, the head's goals and the daemon's messages. Up come `Ready`, frames and
blocks of sound stamped with their true times, and at last `Finished` or an `AttentiondError`.
"""

import pickle
from dataclasses import dataclass
from typing import IO, Any


@dataclass(frozen=True, slots=True)
class Ready:
    """The child has compiled its kernels and drawn a picture."""


@dataclass(frozen=True, slots=True)
class Start:
    epoch: float
    """What `time.monotonic` read at the daemon's time 0."""


@dataclass(frozen=True, slots=True)
class Finished:
    result: dict[str, Any]


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
