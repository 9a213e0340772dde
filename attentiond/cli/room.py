"""The simulated room's hardware, built to the config's description."""

from attentiond.config import Config
from attentiond.validation import validate
from drivers.sim.rig import Rig

ROOM_FPS = 15.0
"""Unless the config gives another rate. Rendering is what trials cost."""


def in_room(config: Config) -> Config:
    """The room never drives a real head."""
    head = config.head.model_copy(update={"driver": "simulated"})
    return validate(Config, {**dict(config), "head": head}, "config")


def rig_of(config: Config) -> Rig:
    camera, pan, tilt = config.camera, config.head.pan, config.head.tilt
    return Rig(
        width=camera.width,
        height=camera.height,
        hfov_deg=camera.hfov_deg,
        fps=camera.fps if "fps" in camera.model_fields_set else ROOM_FPS,
        latency_s=camera.latency_ms / 1000,
        mount=camera.mount,
        position_m=camera.position_m,
        rpy_deg=camera.rpy_deg,
        pan_limits_deg=(pan.min_deg, pan.max_deg),
        tilt_limits_deg=(tilt.min_deg, tilt.max_deg),
        max_speed_deg_s=(pan.max_speed_deg_s, tilt.max_speed_deg_s),
    )
