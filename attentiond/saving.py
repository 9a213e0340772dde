"""Writes a file whole or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from attentiond.errors import AttentiondError


def write_whole(path: Path, content: bytes) -> None:
    """A file that is replaced keeps its permissions and its owner, and a link stays a link."""
    target = path.expanduser().resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # robots are switched off at the wall
            if target.exists():
                old, new = target.stat(), draft.stat()
                shutil.copymode(target, draft)
                if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                    os.chown(draft, old.st_uid, old.st_gid)
            draft.replace(target)
    except OSError as error:
        raise AttentiondError(f"cannot write {path}: {error.strerror}") from error
