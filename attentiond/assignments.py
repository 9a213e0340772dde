"""`section.key=value` words from the command line, as nested tables."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from attentiond.errors import AttentiondError


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """Values are TOML, and what is not TOML is text, so that paths and names need no quotes."""
    table: dict[str, Any] = {}
    for word in words:
        path, equals, text = word.partition("=")
        keys = [key.strip() for key in path.split(".")]
        if not equals or not all(keys):
            raise AttentiondError(f"expected key=value, not {word!r}")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            # As Python spells them, too.
            decimal = re.fullmatch(r"[-+]?(\d+\.|\.\d+)", text)
            value = float(text) if decimal else {"true": True, "false": False}.get(text.lower(), text)
        for key in reversed(keys):
            value = {key: value}
        table = overlay(table, value)
    return table


def overlay(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """Merge nested tables, whatever the letter case of their keys. Where both have a value, `above` wins."""
    merged = dict(below)
    spelling = {key.lower(): key for key in below}
    for given, value in above.items():
        key = spelling.get(given.lower(), given)
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = overlay(merged[key], value) if both_tables else value
    return merged
