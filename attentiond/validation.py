"""What configs and commands share: strict field types, and errors that read as one line."""

import ipaddress
import reprlib
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from attentiond.color import Color
from attentiond.errors import AttentiondError, suggest
from attentiond.redaction import redacted

QUOTED_CHARACTERS = 60


def _color(text: str) -> str:
    Color.parse(text)
    return text


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Integer = Annotated[int, Field(strict=True)]
Azimuth = Annotated[Number, Field(ge=-180, le=180)]
Elevation = Annotated[Number, Field(ge=-90, le=90)]
Metres = Annotated[Number, Field(ge=-1000, le=1000)]
Position = tuple[Metres, Metres, Metres]
Pixel = Annotated[Number, Field(ge=-100_000, le=100_000)]
Extent = Annotated[Number, Field(gt=0, le=100_000)]
PixelBox = tuple[Pixel, Pixel, Extent, Extent]
Weight = Annotated[Number, Field(ge=0, le=1000)]
Name = Annotated[str, Field(strict=True, pattern=r"\S", max_length=100), AfterValidator(str.strip)]
ColorName = Annotated[Name, AfterValidator(_color)]
AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class Table(BaseModel):
    """A table of keys and values. Keys may be in any letter case, and an unknown one is an error."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        table = {}
        for key, value in given.items():
            name = str(key).lower()
            if name in table:
                raise ValueError(f"{quote(name)} is given twice")
            if name not in cls.model_fields:
                advice = suggest(name[:QUOTED_CHARACTERS], cls.model_fields) if cls.model_fields else "there are none"
                raise PydanticCustomError("unknown_key", "{advice}", {"key": name, "advice": advice})
            table[name] = value
        return table


T = TypeVar("T", bound=Table)


def validate(model: type[T], given: object, source: str) -> T:
    """Build a table, or raise an error that names the source, the key and what is wrong with it."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        path = [str(part) for part in first["loc"]]
        match first["type"]:
            case "unknown_key":
                problem = f"unknown key {quote('.'.join([*path, first['ctx']['key']]))}: {first['msg']}"
                path = []
            case "value_error":
                problem = str(first["ctx"]["error"])
            case "missing":
                problem = "is missing"
            case "model_type":
                problem = f"should be a table of keys and values, not {quote(first['input'])}"
            case "string_type" if isinstance(first["input"], int | float):
                problem = f"should be a valid string, not {quote(first['input'])}: put it in quotes"
            case _:
                problem = f"{first['msg'].removeprefix('Input ').replace('tuple', 'list')}, not {quote(first['input'])}"
        raise AttentiondError(": ".join(filter(None, (source, ".".join(path), problem)))) from None


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class _Quoter(reprlib.Repr):
    def repr_str(self, x: str, level: int) -> str:
        """A password is taken out first: once the text is cut short, it can no longer be told for one."""
        return super().repr_str(redacted(x[: 8 * QUOTED_CHARACTERS]), level)

    def repr_bytes(self, x: bytes, level: int) -> str:
        return self.repr_instance(x[:QUOTED_CHARACTERS], level)


def quote(value: object) -> str:
    """A user's value, on one line and cut short, for an error message."""
    short = _Quoter()
    short.maxstring, short.maxlevel = QUOTED_CHARACTERS, 2
    return short.repr(value)
