"""What results were made from and with, so that they can be cited, and need not be made twice."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from attentiond.config import Config
from attentiond.recordings.configs import OF_THE_MACHINE
from attentiond.studies.results import digest_of

UNSTAMPED: dict[str, Any] = {
    **dict.fromkeys(OF_THE_MACHINE, True),
    "camera": {"source"},
    "microphone": {"source"},
    "head": {"port"},
}
"""These change no result, and may hold passwords, keys and private paths. Results get passed around."""


@dataclass(frozen=True, slots=True)
class Stamp:
    version: str
    observer: bool
    config: dict[str, Any]
    config_id: str
    """Short enough for a column."""

    @classmethod
    def of(cls, config: Config, observer: bool) -> Self:
        settings = config.model_dump(mode="json", exclude=UNSTAMPED)
        settings["learning"] |= {key: _content_id(path) for key, path in learned_files(config).items()}
        digest = hashlib.sha256(json.dumps([settings, observer, config.microphone.switched_off]).encode())
        return cls(version("attentiond"), observer, settings, digest.hexdigest()[:12])


def learned_files(config: Config) -> dict[str, Path]:
    """By their keys in `[learning]`."""
    return {key: path.expanduser().absolute() for key, path in config.learning if isinstance(path, Path)}


def _content_id(path: Path) -> str | None:
    """Stands for a learned file. Its path is private, differs between machines, and does not say what was learned."""
    return f"sha256:{digest_of(path)[:12]}" if path.is_file() else None


def file_state(path: Path) -> list[int]:
    """Changes when the file does. Hashing a study's videos would take longer than resuming should."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
