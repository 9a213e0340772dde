"""The simulated room's hardware, built to the config's description."""

from actors.offline import OfflineRunner
from attentiond.config import Config
from attentiond.microphones import PRESETS, MicrophoneConfig
from attentiond.validation import validate
from drivers.sim.rig import Microphones, Rig
from drivers.sim.sound.microphones import SimulatedMicrophones

ROOM_FPS = 15.0
"""Unless the config gives another rate. Rendering is what trials cost."""
ROOM_ARRAY = "respeaker_usb"
"""Unless the config gives channels or a geometry."""


def in_room(config: Config, audible: bool = False) -> Config:
    """The room never drives a real head or opens a real microphone. Only an audible one has simulated microphones."""
    config = config.hearing_from("simulated" if audible else None)
    microphone = config.microphone
    if not (microphone.channels or microphone.positions_m):
        microphone = validate(MicrophoneConfig, {**dict(microphone), **PRESETS[ROOM_ARRAY]}, "config")
    head = config.head.model_copy(update={"driver": "simulated"})
    camera = config.camera.model_copy(update={"calibration": None})  # the room is drawn through a pinhole
    return validate(Config, {**dict(config), "camera": camera, "head": head, "microphone": microphone}, "config")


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
        microphones=_microphones(config.microphone) if config.microphone.in_use else None,
    )


def listen_until(t: float, microphones: SimulatedMicrophones, runner: OfflineRunner) -> None:
    """Run from block to block, since each depends on where the head has got to."""
    while microphones.due_t <= t:
        runner.run_until(microphones.due_t)
        audio = microphones.capture()
        runner.post(audio, audio.end_t + microphones.latency_s)


def _microphones(config: MicrophoneConfig) -> Microphones:
    """Without a geometry, there is one at the origin."""
    positions_m = tuple(map(tuple, config.mounted_m.tolist())) or ((0.0, 0.0, 0.0),)
    solid = config.baffle == "sphere" and bool(config.positions_m)
    return Microphones(positions_m, solid, config.mount, config.latency_ms / 1000, config.full_scale_db)
