"""Learned files: JSON with a kind and a format version, written whole or not at all."""

import json
from pathlib import Path
from typing import ClassVar, Self

from attentiond.errors import AttentiondError
from attentiond.saving import write_whole
from attentiond.validation import Table, quote, validate

MAX_BYTES = 16 * 1024 * 1024


class Learned(Table):
    """A subclass names its `KIND`, and its fields are what the file holds."""

    KIND: ClassVar[str]
    FORMAT: ClassVar[int] = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        name = f"the {cls.KIND} file {path}"
        content = _read(path.expanduser(), name)
        if not isinstance(content, dict) or "kind" not in content:
            raise AttentiondError(f"{path} is not a {cls.KIND} file")
        if (kind := content.pop("kind")) != cls.KIND:
            raise AttentiondError(f"{path} holds {quote(kind)}, not {quote(cls.KIND)}")
        if type(version := content.pop("format", None)) is not int or version != cls.FORMAT:
            raise AttentiondError(f"{name} has format {quote(version)}, and this version reads format {cls.FORMAT}")
        return validate(cls, content, f"{name} is broken")

    @classmethod
    def found_at(cls, path: Path) -> Self | None:
        """What a `save` would replace. Call it before long work, too: it raises if that could not be saved there."""
        if path.expanduser().exists():
            return cls.load(path)
        if not path.expanduser().parent.is_dir():
            raise AttentiondError(f"cannot write {path}: there is no folder {path.parent}")
        return None

    def save(self, path: Path) -> None:
        """Replaces only a sound file of the same kind and format. Anything else is an error, and is left as it is."""
        self.found_at(path)
        content = {"kind": self.KIND, "format": self.FORMAT, **self.model_dump(mode="json")}
        write_whole(path, (json.dumps(content, indent=1, allow_nan=False) + "\n").encode())


def _read(path: Path, name: str) -> object:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise AttentiondError(f"{name} is larger than {MAX_BYTES >> 20} MiB")
        return json.loads(raw)
    except OSError as error:
        raise AttentiondError(f"cannot read {name}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise AttentiondError(f"{name} is broken: it is not JSON ({error})") from error
