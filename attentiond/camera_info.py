"""A camera's calibration, as ROS's `camera_info` YAML or OpenCV's own holds it."""

import json
import re
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, model_validator

from attentiond.errors import AttentiondError
from attentiond.lens import Lens
from attentiond.validation import AnyCase, Integer, Number, Table, quote, validate
from attentiond.view import View

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 16
"""The parser takes seconds over thousands of open brackets."""
SPELLINGS = {
    "image_width": ("imagewidth", "width"),
    "image_height": ("imageheight", "height"),
    "camera_matrix": ("cameramatrix", "k"),
    "distortion_model": ("distortionmodel",),
    "distortion_coefficients": ("distortioncoefficients", "distcoeffs", "distcoeff", "d"),
}
"""Without case or underscores: those of ROS's files, of its messages, and of OpenCV's samples."""
FISHEYES = ("equidistant", "fisheye")
COEFFICIENTS = {False: (0, 4, 5, 8, 12, 14), True: (4,)}
"""How many a plain lens, and a fisheye, may have."""
MIN_HFOV_DEG = 5.0

Side = Annotated[Integer, Field(ge=32, le=20_000)]
Entry = Annotated[Number, Field(ge=-1e7, le=1e7)]


class CameraInfo(Table):
    """Of the picture as the camera gives it, before `rotate_deg`."""

    image_width: Side
    image_height: Side
    camera_matrix: Annotated[tuple[Entry, ...], Field(min_length=9, max_length=9)]
    distortion_model: Annotated[Literal["plumb_bob", "rational_polynomial", "equidistant", "fisheye"], AnyCase]
    distortion_coefficients: tuple[Entry, ...]

    @model_validator(mode="after")
    def _usable(self) -> Self:
        fx, skew, cx, zero, fy, cy, *last_row = self.camera_matrix
        coefficients, fisheye = self.distortion_coefficients, self.distortion_model in FISHEYES
        if not fx and not fy:
            raise ValueError("camera_matrix is empty: the camera has not been calibrated")
        if min(fx, fy) < 1 or not 0.2 < fy / fx < 5 or abs(skew) > 0.01 * fx or (zero, *last_row) != (0, 0, 0, 1):
            raise ValueError("camera_matrix should be fx, 0, cx, 0, fy, cy, 0, 0, 1, in pixels")
        if not (0 < cx < self.image_width and 0 < cy < self.image_height):
            raise ValueError(f"the centre ({cx:g}, {cy:g}) is outside a picture of that width and height")
        if len(coefficients) not in COEFFICIENTS[fisheye] and any(coefficients[4:] or (1,)):
            raise ValueError(f"{self.distortion_model} cannot have {len(coefficients)} distortion_coefficients")
        if any(coefficients[8:]):
            raise ValueError("thin-prism and tilt distortion are not supported: calibrate with at most 8 coefficients")
        lens = self.view(self.image_width, self.image_height).lens
        if lens and 2 * lens.holds_to_deg < MIN_HFOV_DEG:
            raise ValueError("the distortion_coefficients fold the picture over itself: calibrate again")
        return self

    def view(self, width: int, height: int, rotate_deg: int = 0) -> View:
        """At the origin and looking ahead, for a picture of this size once it is turned clockwise by `rotate_deg`.

        A picture of another shape is taken to be the middle of the calibrated one, as cameras crop it.
        """
        across, down = (self.image_width, self.image_height)[:: -1 if rotate_deg % 180 else 1]
        if rotate_deg % 180 and (across - down) * (width - height) < 0:  # it was calibrated on the turned picture
            return self.view(width, height)
        focal_px, lens = _optics(self, rotate_deg)
        return View.through(lens, width, height, focal_px * max(width / across, height / down))


@lru_cache(maxsize=4)
def _optics(info: CameraInfo, rotate_deg: int) -> tuple[float, Lens | None]:
    fx, _, cx, _, fy, cy, *_ = info.camera_matrix
    fisheye, k = info.distortion_model in FISHEYES, (*info.distortion_coefficients, *(0.0,) * 8)
    radial, (p1, p2) = (k[:4], (0.0, 0.0)) if fisheye else ((*k[:2], *k[4:8]), k[2:4])
    # OpenCV counts from the middle of the first pixel, and we from its corner.
    right, down = cx + 0.5 - info.image_width / 2, cy + 0.5 - info.image_height / 2
    for _ in range(rotate_deg // 90):
        fx, fy, right, down, p2, p1 = fy, fx, -down, right, -p1, p2
    if not (fisheye or any(k)) and fx == fy and max(abs(right), abs(down)) <= 0.5:
        return fx, None
    return fx, Lens(fisheye, radial, (p1, p2), (right / fx, down / fx), fy / fx)


def read_camera_info(path: Path) -> CameraInfo:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise AttentiondError(f"{path} is larger than 1 MiB")
        # Only numbers are wanted, so a name or a comment in some other code page may come out garbled.
        text = data.decode(json.detect_encoding(data), errors="replace")
        text = "\n".join(text.replace("\xa0", " ").expandtabs().splitlines())  # as editors and web pages leave it
        if max(accumulate(1 if each in "[{" else -1 for each in re.findall(r"[][{}]", text)), default=0) > MAX_DEPTH:
            raise AttentiondError(f"{path} nests brackets more than {MAX_DEPTH} deep")
        # OpenCV's header is not YAML. The base loader passes over its tags, and leaves each value as text.
        document = next(yaml.load_all(re.sub(r"\A\s*%YAML.*", "", text), yaml.BaseLoader), None)
    except OSError as error:
        raise AttentiondError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise AttentiondError(f"{path} is not valid YAML: {' '.join(str(error).split())[:200]}") from error
    if not isinstance(document, dict):
        raise AttentiondError(f"{path} is no camera_info file: it should have a camera_matrix and an image_width")
    return validate(CameraInfo, _fields(document, path), str(path))


def _fields(document: dict[str, Any], path: Path) -> dict[str, Any]:
    given = {key.lower().replace("_", ""): value for key, value in document.items()}
    fields = {name: given[key] for name, keys in SPELLINGS.items() for key in reversed(keys) if key in given}
    for name in fields.keys() - {"distortion_model"}:
        try:
            fields[name] = _whole(fields[name]) if name.startswith("image") else _numbers(fields[name])
        except (ValueError, TypeError, KeyError):
            raise AttentiondError(f"{path}: {name}: cannot read {quote(fields[name])} as numbers") from None
    if not fields.get("distortion_model"):
        coefficients, fisheye = fields.get("distortion_coefficients", ()), given.get("fisheyemodel")
        if fisheye is None and len(coefficients) == 4 and any(coefficients):
            raise AttentiondError(
                f"{path}: four coefficients fit two models: add 'distortion_model: equidistant' or 'plumb_bob'"
            )
        fields["distortion_model"] = "equidistant" if str(fisheye).lower() in ("1", "true") else "plumb_bob"
    return fields


def _whole(text: str) -> int | float:
    return int(number) if (number := float(text)).is_integer() else number


def _numbers(matrix: Any) -> list[float]:
    """A matrix is a list, a list of rows, or a map that has either under `data`."""
    rows = matrix if isinstance(matrix, list) else {key.lower(): value for key, value in dict(matrix).items()}["data"]
    if not isinstance(rows, list) or len(rows) > max(COEFFICIENTS[False]):
        raise ValueError
    return [float(entry) for row in rows for entry in (row if isinstance(row, list) else [row])]


def _from_file(given: Any) -> Any:
    try:
        return read_camera_info(Path(given).expanduser()) if isinstance(given, str) else given
    except AttentiondError as error:
        raise ValueError(str(error)) from error


Calibration = Annotated[CameraInfo | None, BeforeValidator(_from_file)]
"""In a config it is a file's name. Once read it is the numbers, so that a config which is passed on needs no file."""
