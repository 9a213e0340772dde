"""The folder of results: which input gets which name, what is already done, and what must not be overwritten."""

import hashlib
import json
import shutil
import tempfile
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from attentiond.errors import AttentiondError

EVENTS, SUMMARY, HEATMAP, REPORT, VIDEO = "events.jsonl", "summary.json", "heatmap.png", "report.html", "annotated.mp4"
SCRATCH, INCOMING = ".analyzing-", ".incoming"
ABANDONED_S = 24 * 3600.0
MAX_STEM_BYTES = 240


def digests(folder: Path) -> dict[str, str]:
    return {path.name: digest_of(path) for path in sorted(folder.iterdir())}


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _summary(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    return {}


class Results:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._reserved: dict[str, str] = {}

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """On the same disk, so that results can be moved into place. It also clears what killed runs left behind."""
        for old in self._out.glob(f"{SCRATCH}*"):
            with suppress(OSError):
                if max(path.stat().st_mtime for path in (old, *old.rglob("*"))) < time.time() - ABANDONED_S:
                    shutil.rmtree(old)
        try:
            self._out.mkdir(parents=True, exist_ok=True)
            return tempfile.TemporaryDirectory(dir=self._out, prefix=SCRATCH, ignore_cleanup_errors=True)
        except OSError as error:
            raise AttentiondError(f"cannot write results to the folder {self._out}: {error.strerror}") from error

    def folder_for(self, path: Path) -> Path:
        """The input's stem, with a number added if that is taken. Names go to inputs in the order of asking."""
        source = str(path.resolve())
        for folder in self._names(path):
            # Some file systems take these for one name, and results get copied between systems.
            name = unicodedata.normalize("NFC", folder.name).casefold()
            if self._reserved.get(name, source) == source and _open_to(folder, source):
                self._reserved[name] = source
                return folder
        raise AssertionError("the names never run out")

    def title_for(self, path: Path) -> str:
        """What the tables call the input. Joined, they must still tell two inputs of one name apart."""
        folder = self.folder_for(path)
        return path.name if folder == next(self._names(path)) else f"{path.name} ({folder.name})"

    def holds(self, path: Path, wanted: Mapping[str, Any], video: bool) -> bool:
        """Whether the input's results are all there, with these entries in their summary."""
        _move_in(folder := self.folder_for(path))  # a killed run may have got half-way
        summary = _summary(folder)
        files = [*summary.get("files", ()), *([VIDEO] if video and summary.get("frames") else [])]
        same = all(summary.get(key) == value for key, value in wanted.items())
        return same and all((folder / name).is_file() for name in files)

    def publish(self, path: Path, made: Path) -> Path:
        """Move finished results into the input's folder. After its first step, a kill can no longer lose them."""
        folder = self._claim(path)
        _move_in(folder)
        made.rename(folder / INCOMING)
        _move_in(folder)
        return folder

    def _claim(self, path: Path) -> Path:
        """Another command may be writing to the same place, and only one of the two can create the summary."""
        source = str(path.resolve())
        while _summary(folder := self.folder_for(path)).get("input") != source:
            folder.mkdir(exist_ok=True)
            with suppress(FileExistsError), (folder / SUMMARY).open("x") as summary:
                json.dump({"input": source, "files": {SUMMARY: None}}, summary)
        return folder

    def _names(self, path: Path) -> Iterator[Path]:
        stem = path.stem if path.stem.strip(".") else path.name
        while len(stem.encode(errors="replace")) > MAX_STEM_BYTES:
            stem = stem[:-1]
        return (self._out / (stem if number == 1 else f"{stem}-{number}") for number in count(1))


def _move_in(folder: Path) -> None:
    """Replace a folder's results by the incoming ones. What a user wrote or edited there is set aside.

    It can be broken off anywhere and done again, since the old summary goes last.
    """
    incoming = folder / INCOMING
    if new := _summary(incoming).get("files"):
        old = _summary(folder).get("files") or dict.fromkeys((EVENTS, HEATMAP))
        waiting = {file.name for file in incoming.iterdir()}
        for name in sorted((waiting | {Path(name).name for name in old}) - {SUMMARY}):
            file = folder / name
            ours = file.is_file() and name in old and old[name] in (None, digest_of(file))
            if name in waiting:
                if file.exists() and not ours:
                    kept = (file.with_stem(f"{file.stem}.kept-{number}") for number in count(1))
                    file.rename(next(spare for spare in kept if not spare.exists()))
                (incoming / name).replace(file)
            elif ours and name not in new:
                file.unlink()
        (incoming / SUMMARY).replace(folder / SUMMARY)
    with suppress(OSError):
        incoming.rmdir()


def _open_to(folder: Path, source: str) -> bool:
    if not folder.is_dir():
        return not (folder.exists() or folder.is_symlink())
    taken = any((folder / name).exists() or (folder / name).is_symlink() for name in (EVENTS, SUMMARY))
    return not taken or _summary(folder).get("input") == source
