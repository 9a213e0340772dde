"""What a recording holds besides the bus's topics, and the way there and back for each. Their names have a slash."""

import base64
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import cv2
import numpy as np
from pydantic import Field

from attentiond.arrays import Image, frozen
from attentiond.base import BaseHistory
from attentiond.config import CameraConfig
from attentiond.devices import AUDIO_RATE_HZ, Audio, Frame, HeadPose
from attentiond.geometry import BasePose
from attentiond.schemas.shapes import Directed, Shape
from attentiond.view import View

FORMAT = 1
"""Goes up when a reader of the last format would misread a file. A new channel or field needs no new format."""
METADATA = "attentiond"
NS_PER_S = 10**9
JPEG_QUALITY = 90
"""Irises a few pixels wide must survive it."""
FULL_SCALE = 2**15

Triple = tuple[float, float, float]
Base64 = Annotated[str, Field(json_schema_extra={"contentEncoding": "base64"}, repr=False)]


def text_of(data: bytes) -> str:
    """pydantic's own base64 is the one for URLs, which Foxglove does not read."""
    return base64.b64encode(data).decode()


class Channel(Shape, extra="ignore"):
    NAME: ClassVar[str]
    SCHEMA: ClassVar[str]


class Time(Shape):
    sec: int
    nsec: int


class Media(Channel):
    """Foxglove knows these by their schemas' names, and fixes their fields."""

    timestamp: Time
    """Of the capture."""
    data: Base64

    @staticmethod
    def packed(unix_ns: int, data: bytes) -> dict[str, object]:
        sec, nsec = divmod(unix_ns, NS_PER_S)
        return {"timestamp": Time(sec=sec, nsec=nsec), "data": text_of(data)}


class Picture(Media):
    NAME, SCHEMA = "camera/image", "foxglove.CompressedImage"
    frame_id: str
    format: Literal["jpeg"]

    @classmethod
    def of(cls, frame: Frame, unix_ns: int) -> Self:
        jpeg = cv2.imencode(".jpg", frame.image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
        return cls.model_validate({**cls.packed(unix_ns, jpeg), "frame_id": "camera", "format": "jpeg"})

    def image(self) -> Image:
        jpeg = np.frombuffer(base64.b64decode(self.data), np.uint8)
        if not jpeg.size or (image := cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) is None:
            raise ValueError("it is no JPEG")
        return np.asarray(image, np.uint8)


class SoundBlock(Media):
    NAME, SCHEMA = "microphone/audio", "foxglove.RawAudio"
    format: Literal["pcm-s16"]
    sample_rate: int
    number_of_channels: int = Field(ge=1)

    @classmethod
    def of(cls, audio: Audio, unix_ns: int) -> Self:
        pcm = np.clip(np.rint(audio.samples.T * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype("<i2").tobytes()
        layout = {"format": "pcm-s16", "sample_rate": AUDIO_RATE_HZ, "number_of_channels": len(audio.samples)}
        return cls.model_validate(cls.packed(unix_ns, pcm) | layout)

    def audio(self, t: float, serial: int) -> Audio:
        pcm = np.frombuffer(base64.b64decode(self.data), "<i2").reshape(-1, self.number_of_channels)
        return Audio(t, frozen(np.ascontiguousarray(pcm.T, np.float32) / FULL_SCALE), serial)


class HeadReading(Channel):
    NAME, SCHEMA = "head/pose", "attentiond.HeadPose"
    t: float
    pan_deg: float
    tilt_deg: float

    @classmethod
    def of(cls, pose: HeadPose) -> Self:
        return cls(t=pose.t, pan_deg=pose.pan_deg, tilt_deg=pose.tilt_deg)

    def pose(self) -> HeadPose:
        return HeadPose(self.t, self.pan_deg, self.tilt_deg)


class BaseReading(Channel):
    """From where the base stood when it first reported."""

    NAME, SCHEMA = "base/pose", "attentiond.BasePose"
    t: float
    yaw_deg: float
    position_m: Triple

    @classmethod
    def of(cls, history: BaseHistory) -> Self:
        return cls.model_validate({"t": history.times[-1], **history.poses[-1]._asdict()})

    def added_to(self, history: BaseHistory) -> BaseHistory:
        return history.then(self.t, BasePose(self.yaw_deg, self.position_m))


class CameraView(Channel):
    """How the camera stood, in the room's axes, for a frame that the daemon took in."""

    NAME, SCHEMA = "camera/view", "attentiond.CameraView"
    t: float
    width: int = Field(ge=1)
    height: int = Field(ge=1)
    rotation: list[float] = Field(min_length=9, max_length=9)
    """Row by row, from the camera's axes: x along the optical axis, y left, z up."""
    position_m: Triple
    base_yaw_deg: float

    @classmethod
    def of(cls, t: float, view: View) -> Self:
        place = {"rotation": view.rotation.ravel().tolist(), "position_m": tuple(view.position_m.tolist())}
        size = {"width": view.width, "height": view.height}
        return cls.model_validate({"t": t, **size, **place, "base_yaw_deg": view.base.yaw_deg})

    def view(self, camera: CameraConfig) -> View:
        optics = camera.view(self.width, self.height)
        placed = optics.carried_by(np.reshape(self.rotation, (3, 3)), np.array(self.position_m))
        return replace(placed, base=BasePose(self.base_yaw_deg))


class Meant(Directed):
    """Who or what an id stood for, in the room's axes. A rerun counts its own ids."""

    field: str
    kind: Literal["person", "object"]


class Order(Channel):
    """A command that the actors heard, whether or not they then refused it."""

    NAME, SCHEMA = "clients/command", "attentiond.Command"
    command: str
    fields: str
    """As JSON."""
    age_s: float
    """Of its `t_unix`."""
    meant: list[Meant]
