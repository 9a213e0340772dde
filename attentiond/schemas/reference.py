"""Writes the reference in docs/protocol.md: `python -m attentiond.schemas.reference docs/protocol.md`."""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from attentiond.commands import COMMANDS
from attentiond.protocol import TOPICS
from attentiond.schemas import TOPIC_TYPES
from attentiond.schemas.shapes import Message, Schema, schema_of

MARK = "<!-- The rest is made from the types, by: python -m attentiond.schemas.reference docs/protocol.md -->"
WORDS = {"integer": "int", "number": "float", "string": "str", "boolean": "bool", "object": "map"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}


def with_reference(page: str) -> str:
    return "\n".join((page.partition(MARK)[0] + MARK, "", *_reference()))


def _reference() -> Iterator[str]:
    yield from ("## Topics", "", "Every message has these fields.", "")
    yield from _table(schema_of(Message), {})
    common, described = Message.model_fields.keys(), dict[str, str]()
    for topic in TOPICS:
        yield from _heading(topic, TOPIC_TYPES[topic])
        schema = schema_of(TOPIC_TYPES[topic])
        own = {name: field for name, field in schema["properties"].items() if name not in common}
        yield from _table(schema | {"properties": own}, described)
    yield from ("## Commands", "")
    for name, command in COMMANDS.items():
        yield from _heading(f"{name} command" if name in TOPICS else name, command)
        yield from _table(schema_of(command), {}, given=True)


def _heading(name: str, model: type[BaseModel]) -> tuple[str, ...]:
    return f"### {name}", "", inspect.cleandoc(model.__doc__ or ""), ""


def _table(schema: Schema, described: dict[str, str], given: bool = False) -> Iterator[str]:
    """`given` is for what a client sends: its fields have defaults and bounds."""
    if not schema["properties"]:
        return
    yield from ("| Field | Type | Default | Meaning |", "|---|---|---|---|") if given else ()
    yield from () if given else ("| Field | Type | Meaning |", "|---|---|---|")
    for path, field, required in _fields(schema, "", described):
        default = (
            "required" if required else "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
        )
        cells = f"`{path}`", _type(field, given), *[default] * given, field["description"]
        yield f"| {' | '.join(cells)} |"
    yield ""


def _fields(schema: Schema, prefix: str, described: dict[str, str]) -> Iterator[tuple[str, Schema, bool]]:
    """A map inside is spelled out where it first comes."""
    for name, field in schema["properties"].items():
        inner, path = field.get("items", field), prefix + name
        if (title := inner.get("title")) in described:
            field = field | {"description": f"{field['description']} With the fields of `{described[title]}`."}
        yield path, field, name in schema.get("required", ())
        if title and title not in described:
            described[title] = path
            yield from _fields(inner, f"{path}{'[]' * ('items' in field)}.", described)


def _type(field: Schema, given: bool) -> str:
    if "enum" in field:
        words = ", ".join(f"`{choice}`" for choice in field["enum"])
    elif "items" in field:
        counts = dict.fromkeys(str(field[end]) for end in ("minItems", "maxItems") if end in field)
        words = " ".join(filter(None, ("list of", " to ".join(counts), _type(field["items"], False))))
    elif isinstance(value := field.get("additionalProperties"), dict):
        words = f"map of {_type(value, False)}"
    else:
        words = "bytes" if field.get("format") == "binary" else WORDS[field["type"]]
    bounds = [f"{sign} {field[key]:g}" for key, sign in BOUNDS.items() if key in field]
    return ", ".join((words, *bounds)) if given else words + " or nil" * field.get("nullable", False)


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(with_reference(page.read_text(encoding="utf-8")), encoding="utf-8")
