"""What all message types share, and how a type becomes a JSON schema."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict

Schema = dict[str, Any]
Box = tuple[float, float, float, float]


class Shape(BaseModel):
    """The docstring under each field is its meaning."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Message(Shape):
    t: float
    """Seconds from the start; for a measurement, at its capture."""
    seq: int
    """Counts within its topic, so that a client can tell what it missed."""
    t_unix: float | None = None
    """`t` by the wall clock. Only live messages have it."""
    run_id: str | None = None
    """Changes when the daemon restarts. Only live messages have it."""


class Directed(Shape):
    azimuth_deg: float
    """From the base, positive to the left."""
    elevation_deg: float
    """Positive up."""


def schema_of(model: type[BaseModel]) -> Schema:
    """Every field has one `type`, with no reference and no union, since Foxglove's parser refuses others.

    A field that may be nil is marked `nullable`, as in OpenAPI.
    """
    root = model.model_json_schema()
    models = {kind.__name__: kind for kind in _models_in(model)}

    def plain(node: Schema) -> Schema:
        node = dict(node)
        if name := node.pop("$ref", "").rpartition("/")[2]:
            return plain(root["$defs"][name] | node)
        if choices := node.pop("anyOf", None):
            (only,) = (choice for choice in choices if choice != {"type": "null"})
            return plain(only | node) | {"nullable": True}
        if items := node.pop("prefixItems", None) or ("items" in node and [node["items"]]):
            node["items"] = plain(items[0])
        title = node.pop("title", None)
        if "properties" in node:
            said = meanings(models[title])
            fields = {
                key: plain(field) | {"description": said.get(key, "")} for key, field in node["properties"].items()
            }
            return node | {"title": title, "properties": fields}
        if node["type"] == "object":  # a map
            keys, value = plain(node.pop("propertyNames", {"type": "string"})), plain(node["additionalProperties"])
            node |= {"properties": dict.fromkeys(keys.get("enum", ()), value), "additionalProperties": value}
        return node

    return plain({key: value for key, value in root.items() if key != "$defs"})


def meanings(model: type[BaseModel]) -> dict[str, str]:
    """pydantic can read these too, but does so on import, which would slow every start of the daemon."""
    ours = (kind for kind in reversed(model.__mro__) if kind.__module__.startswith("attentiond."))
    return {
        field.target.id: " ".join(str(below.value.value).split())
        for kind in ours
        for field, below in pairwise(_classes_in(kind.__module__)[kind.__name__].body)
        if isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name)
        if isinstance(below, ast.Expr) and isinstance(below.value, ast.Constant)
    }


@cache
def _classes_in(module: str) -> dict[str, ast.ClassDef]:
    body = ast.parse(inspect.getsource(sys.modules[module])).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef)}


def _models_in(kind: object) -> list[type[BaseModel]]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return [kind, *(found for field in kind.model_fields.values() for found in _models_in(field.annotation))]
    return [found for part in getattr(kind, "__args__", ()) for found in _models_in(part)]
