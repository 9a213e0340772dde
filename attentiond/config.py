"""The TOML configuration. Every key has a default; docs/configuration.md explains them."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from attentiond.assignments import overlay, parse_assignments
from attentiond.bus_config import BusConfig
from attentiond.camera_info import Calibration
from attentiond.dashboard_config import DashboardConfig
from attentiond.errors import AttentiondError
from attentiond.heads import HeadConfig
from attentiond.learning.config import LearningConfig
from attentiond.microphones import MicrophoneConfig
from attentiond.models import ModelStore, default_folder
from attentiond.paths import anchored
from attentiond.regions import Region
from attentiond.validation import (
    AnyCase,
    ColorName,
    Integer,
    Number,
    Position,
    Table,
    Weight,
    validate,
)
from attentiond.view import View

MAX_CONFIG_BYTES = 1024 * 1024
MAX_REGIONS = 64

Mode = Annotated[Literal["glance_and_return", "stay_on_partner", "follow", "free_view", "idle", "sleep"], AnyCase]
Pixels = Annotated[Integer, Field(ge=32, le=8192)]
Degrees = Annotated[Number, Field(ge=-360, le=360)]


def _source(source: Any) -> Any:
    if isinstance(source, str) and source.isdecimal():
        return int(source)
    if isinstance(source, str) and source.lower() == "bus":
        return "bus"
    if (type(source) is int and source >= 0) or (isinstance(source, str) and source):
        return source
    raise ValueError(f"should be a camera's index, a device, a file or a URL, not {source!r}")


class CameraConfig(Table):
    source: Annotated[int | str | None, BeforeValidator(_source)] = None
    mount: Annotated[Literal["head", "base"], AnyCase] = "head"
    position_m: Position = (0.0, 0.0, 0.0)
    rpy_deg: tuple[Degrees, Degrees, Degrees] = (0.0, 0.0, 0.0)
    width: Pixels = 640
    height: Pixels = 480
    fps: Annotated[Number, Field(ge=1, le=240)] = 30.0
    rotate_deg: Literal[0, 90, 180, 270] = 0
    hfov_deg: Annotated[Number, Field(ge=5, le=160)] = 65.0
    calibration: Calibration = None
    latency_ms: Annotated[Number, Field(ge=0, le=1000)] = 50.0

    def view(self, width: int, height: int) -> View:
        """The optics alone, for an upright picture of this size. A calibration wins over `hfov_deg`."""
        if self.calibration:
            return self.calibration.view(width, height, self.rotate_deg)
        return View.ahead(width, height, self.hfov_deg)


class Weights(Table):
    """How much each feature counts toward saliency. Only the ratios matter."""

    color_contrast: Weight = 1.0
    """Difference in colour from the surround."""
    intensity: Weight = 0.5
    """Difference in lightness."""
    color_bias: Weight = 1.0
    """Likeness to `bias_color`."""
    orientation: Weight = 0.5
    """Edges that run another way than those around them."""
    motion: Weight = 2.0
    """What moves, once the head's own motion is taken out."""
    faces: Weight = 6.0
    """At 0, the robot does not engage people either."""
    sound: Weight = 3.0
    """What is heard."""
    bias_color: ColorName = "red"
    """A colour's name, or `#rrggbb`."""


class Valences(Table):
    """How much a surprise of each kind matters. At 0 it never interrupts."""

    motion: Weight = 1.0
    """Sudden motion."""
    gesture: Weight = 0.3
    """Motion within reach of a known person."""
    sound: Weight = 1.0
    """A sudden loud sound."""
    voice: Weight = 1.0
    """A voice from out of view."""


class SocialConfig(Table):
    mode: Mode = "glance_and_return"
    initiative: Annotated[Number, Field(ge=0, le=1)] = 0.3
    find_alike: StrictBool = True
    avert_gaze: StrictBool = True
    nod_along: StrictBool = False
    find_addressee: StrictBool = True

    @model_validator(mode="after")
    def _needs_no_id(self) -> Self:
        if self.mode == "follow":
            raise ValueError("the mode 'follow' needs a person's id, so only set_mode can choose it")
        return self


class Faculties(Table):
    """Parts of the model that can be switched off, to measure what each one adds."""

    gaze_inference: StrictBool = True
    top_down_weights: StrictBool = True
    informed_search: StrictBool = True
    entrainment: StrictBool = True


class ModelsConfig(Table):
    folder: Path = Field(default_factory=default_folder)
    url: Annotated[str, Field(pattern="^(https?|file)://")] | None = None

    @property
    def store(self) -> ModelStore:
        return ModelStore(self.folder.expanduser(), self.url)


class LogConfig(Table):
    level: Annotated[Literal["info", "warning"], AnyCase] = "info"
    format: Annotated[Literal["text", "json"], AnyCase] = "text"


class Config(Table):
    camera: CameraConfig = Field(default_factory=CameraConfig)
    microphone: MicrophoneConfig = Field(default_factory=MicrophoneConfig)
    head: HeadConfig = Field(default_factory=HeadConfig)
    weights: Weights = Field(default_factory=Weights)
    valences: Valences = Field(default_factory=Valences)
    social: SocialConfig = Field(default_factory=SocialConfig)
    faculties: Faculties = Field(default_factory=Faculties)
    learning: LearningConfig = Field(default_factory=LearningConfig)
    regions: Annotated[tuple[Region, ...], Field(max_length=MAX_REGIONS)] = ()
    bus: BusConfig = Field(default_factory=BusConfig)
    dashboard: DashboardConfig = Field(default_factory=DashboardConfig)
    models: ModelsConfig = Field(default_factory=ModelsConfig)
    log: LogConfig = Field(default_factory=LogConfig)

    @property
    def camera_turns(self) -> bool:
        """Whether moving the head changes what the camera sees."""
        return self.camera.mount == "head" and self.head.driver != "none"

    def hearing_from(self, source: str | None) -> Self:
        """The same, but for where the sound comes from. A microphone that is switched off stays so."""
        if self.microphone.switched_off:
            return self
        return self.model_copy(update={"microphone": self.microphone.model_copy(update={"source": source})})

    @model_validator(mode="after")
    def _usable_regions(self) -> Self:
        names = [region.name.casefold() for region in self.regions]
        for region in self.regions:
            if names.count(region.name.casefold()) > 1:
                raise ValueError(f"two regions are named {region.name!r}")
            if region.box and self.camera_turns:
                raise ValueError(f"the region {region.name!r} is a box, which needs a camera that does not turn")
        return self


def load_config(path: Path | None = None, settings: Iterable[str] = (), defaults: Iterable[str] = ()) -> Config:
    """The `section.key=value` settings win over the file, and the file over the defaults."""
    return validate(Config, overlay(parse_assignments(defaults), given_sections(path, settings)), "config")


def given_sections(path: Path | None, settings: Iterable[str]) -> dict[str, Any]:
    """What the file and the settings say, unchecked."""
    return overlay({} if path is None else anchored(_read(path), path.parent, Config), parse_assignments(settings))


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CONFIG_BYTES + 1)
        if len(text) > MAX_CONFIG_BYTES:
            raise AttentiondError(f"the config {path} is larger than 1 MiB")
        return tomllib.loads(text)
    except OSError as error:
        raise AttentiondError(f"cannot read the config {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise AttentiondError(f"the config {path} is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise AttentiondError(f"the config {path} is not valid TOML: {error}") from error
