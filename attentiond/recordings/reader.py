"""Reads a recording from its start, and needs no index, so that one which was cut off opens too."""

import json
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError, frame_content_size

from attentiond.config import Config
from attentiond.errors import AttentiondError
from attentiond.recordings.channels import FORMAT, METADATA, NS_PER_S, Channel
from attentiond.topics import Fields
from attentiond.validation import quote, validate

MAX_CHUNK_BYTES = 256 * 2**20
"""Ours have a megabyte, and one picture more."""
METADATA_WITHIN = 16
"""Ours is the second record."""
UNREADABLE = (McapError, struct.error, ZstdError, ValueError, KeyError, RuntimeError, MemoryError, OverflowError)

C = TypeVar("C", bound=Channel)


class Entry(NamedTuple):
    channel: str
    now: float
    """When the daemon heard it."""
    t: float
    """When it was captured."""
    sequence: int
    data: bytes

    @property
    def is_topic(self) -> bool:
        return "/" not in self.channel

    def fields(self) -> Fields:
        return dict(json.loads(self.data))

    def content(self, kind: type[C]) -> C:
        return kind.model_validate_json(self.data)


def is_mcap(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self.duration_s = 0.0
        """As far as it has been read."""
        self.cut_off = False
        """Known once it has been read to its end."""
        if not is_mcap(self.path):
            raise AttentiondError(f"{path} is not an MCAP file" if self.path.exists() else f"there is no file {path}")
        with closing(self._records()) as opening:  # type: ignore[type-var]
            found = (each for each in islice(opening, METADATA_WITHIN) if isinstance(each, records.Metadata))
            self._about = next((each.metadata for each in found if each.name == METADATA), {})
        if not self._about:
            raise AttentiondError(f"{path} is not one of attentiond's recordings, or has lost its beginning")
        if (found_format := self._about.get("format")) != str(FORMAT):
            raise AttentiondError(f"{path} has format {quote(found_format)}, and this version reads format {FORMAT}")
        with self.decoding():
            self._start_ns = int(self._about["start_unix_ns"])

    def config(self) -> Config:
        with self.decoding():
            return validate(Config, json.loads(self._about["config"]), f"the config in {self.path}")

    def entries(self) -> Iterator[Entry]:
        """In the order in which the daemon heard them."""
        names: dict[int, str] = {}
        for record in self._records():
            if isinstance(record, records.Channel):
                names[record.id] = record.topic
            elif isinstance(record, records.Message) and record.channel_id in names:
                now, t = ((ns - self._start_ns) / NS_PER_S for ns in (record.log_time, record.publish_time))
                self.duration_s = max(self.duration_s, now)
                yield Entry(names[record.channel_id], now, t, record.sequence, record.data)

    def messages(self, topic: str) -> Iterator[Fields]:
        """One topic, as a client of the bus gets it."""
        with self.decoding():
            yield from ({"topic": topic, **entry.fields()} for entry in self.entries() if entry.channel == topic)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Put it round whatever takes an entry apart."""
        try:
            yield
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            problem = " ".join(str(error).split())[:200]
            raise AttentiondError(f"{self.path} holds something that cannot be read: {problem}") from error

    def _records(self) -> Iterator[records.McapRecord]:
        with self.path.open("rb") as file:
            try:
                for record in StreamReader(file, emit_chunks=True, record_size_limit=MAX_CHUNK_BYTES).records:
                    if not isinstance(record, records.Chunk):
                        yield record
                    elif _unpacked_bytes(record) > MAX_CHUNK_BYTES:
                        raise AttentiondError(f"{self.path} has a chunk of more than {MAX_CHUNK_BYTES >> 20} MiB")
                    else:
                        yield from breakup_chunk(record, validate_crc=True)
            except UNREADABLE as error:
                if any(block.strip(b"\0") for block in iter(lambda: file.read(2**16), b"")):  # a power cut leaves zeros
                    where = f"{self.path} is damaged after {self.duration_s:.1f} s"
                    raise AttentiondError(f"{where}: 'mcap recover' may save the rest") from error
                self.cut_off = True


def _unpacked_bytes(chunk: records.Chunk) -> int:
    """zstd makes room for what its own header claims, whatever the chunk's does."""
    return max(chunk.uncompressed_size, frame_content_size(chunk.data) if chunk.compression == "zstd" else 0)
