"""Keeps a recording's index on the disk until its end. The library would keep it in memory, at 10 MB an hour."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.records import ChunkIndex
from mcap.writer import Writer

MAX_BYTES = 128 * 2**20
"""Some days' worth. At the end the library holds all of it, twice, and so a longer recording goes without."""


class SpooledIndex:
    """Takes the place of the writer's list of chunk indexes, and is the one entry of that list."""

    def __init__(self, writer: Writer, folder: Path) -> None:
        """`folder` is the recording's, since the temporary one may be memory."""
        self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        writer._Writer__chunk_indices = self  # type: ignore[attr-defined]

    def append(self, index: ChunkIndex) -> None:
        index.write(builder := RecordBuilder())
        if self.file.tell() <= MAX_BYTES:
            self.file.write(builder.end())  # type: ignore[no-untyped-call]

    def __iter__(self) -> Iterator["SpooledIndex"]:
        if self.file.tell() <= MAX_BYTES:
            yield self

    def write(self, builder: RecordBuilder) -> None:
        self.file.seek(0)
        builder.write(self.file.read())
