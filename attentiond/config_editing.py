"""Changes keys in a config file, and nothing else: its comments, spelling and line ends stay as they were."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from attentiond.saving import write_whole


def with_values(text: str, values: Mapping[str, object]) -> str:
    """The keys are dotted, as for `--set`."""
    document = tomlkit.parse(text)
    for path, value in values.items():
        *sections, key = path.split(".")
        table: Any = document
        for depth, section in enumerate(sections):
            section = _spelling(table, section)
            if not isinstance(table.get(section), dict):
                table[section] = tomlkit.inline_table() if depth else tomlkit.table()
            table = table[section]
        table[_spelling(table, key)] = value
    return document.as_string()


def edit_config(path: Path, values: Mapping[str, object]) -> None:
    raw = path.read_bytes()
    line_end = "\r\n" if b"\r\n" in raw else "\r" if b"\r" in raw else "\n"
    text = with_values(path.read_text(encoding="utf-8-sig"), values)
    write_whole(path, text.replace("\n", line_end).encode("utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8"))


def _spelling(table: Mapping[str, object], key: str) -> str:
    return next((given for given in table if given.lower() == key), key)
