"""The [head] table of the config: what moves the head, and how far and how fast it may go."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from attentiond.geometry import Direction
from attentiond.validation import AnyCase, Azimuth, Elevation, Integer, Number, Table

Speed = Annotated[Number, Field(ge=1, le=2000)]
Acceleration = Annotated[Number, Field(ge=10, le=50_000)]
ServoId = Annotated[Integer, Field(ge=0, le=252)]
"""The ids above these address every servo at once, or are reserved."""


class AxisConfig(Table):
    id: ServoId = 1
    center_ticks: Annotated[Integer, Field(ge=0, le=4095)] | None = None
    """Where the head looks straight ahead. None is the middle of the servo's range, which differs by model."""
    reversed: StrictBool = False
    min_deg: Azimuth = -90.0
    max_deg: Azimuth = 90.0
    max_speed_deg_s: Speed = 180.0
    max_acceleration_deg_s2: Acceleration = 1000.0
    park_deg: Azimuth = 0.0
    """Where the axis comes to rest when the daemon ends, or as near to that as its limits allow."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_deg > self.max_deg:
            raise ValueError(f"min_deg ({self.min_deg:g}) is above max_deg ({self.max_deg:g})")
        return self


class TiltConfig(AxisConfig):
    id: ServoId = 2
    min_deg: Elevation = -35.0
    max_deg: Elevation = 35.0
    max_speed_deg_s: Speed = 120.0
    park_deg: Elevation = 0.0


class NoTilt(TiltConfig):
    """What `tilt = false` stands for. To those who plan, it is an axis that cannot leave 0."""

    min_deg: Elevation = 0.0
    max_deg: Elevation = 0.0


class HeadConfig(Table):
    driver: Annotated[Literal["none", "dynamixel", "bus", "simulated"], AnyCase] = "none"
    port: Annotated[str, Field(strict=True, pattern=r"^[^\x00]+$")] = "/dev/ttyUSB0"
    baud: Annotated[Integer, Field(ge=9600, le=4_500_000)] = 1_000_000
    lag_ms: Annotated[Number, Field(ge=0, le=1000)] = 40.0
    """How far a head on the bus trails its goals, until reports or pictures show better. Too little is safer."""
    limp_on_exit: StrictBool = False
    """Whether to switch the torque off after parking, which drops a heavy head."""
    pan: AxisConfig = Field(default_factory=AxisConfig)
    tilt: TiltConfig = Field(default_factory=TiltConfig)

    @property
    def tilts(self) -> bool:
        return not isinstance(self.tilt, NoTilt)

    @property
    def axes(self) -> dict[str, AxisConfig]:
        """Those that have a motor, by name."""
        return {"pan": self.pan, "tilt": self.tilt} if self.tilts else {"pan": self.pan}

    def reaches(self, direction: Direction) -> bool:
        """A head that only pans reaches whatever it can turn toward."""
        return all(
            axis.min_deg <= angle <= axis.max_deg for axis, angle in zip(self.axes.values(), direction, strict=False)
        )

    @field_validator("tilt", mode="before")
    @classmethod
    def _switched_off(cls, given: Any) -> Any:
        return NoTilt() if given is False else given

    @model_validator(mode="after")
    def _two_servos(self) -> Self:
        if self.driver == "dynamixel" and self.tilts and self.pan.id == self.tilt.id:
            raise ValueError(f"pan and tilt both have the id {self.pan.id}; a head with one servo has tilt = false")
        return self
