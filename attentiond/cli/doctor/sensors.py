"""Checks of cameras and microphones. Nothing that they record is kept."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np

from attentiond.cli.doctor.findings import Finding, Findings, forbidden, lasting_name
from attentiond.config import Config
from attentiond.devices import Audio, Camera, Clock, Frame, Microphone
from attentiond.errors import AttentiondError
from attentiond.redaction import without_secrets
from drivers import capture
from drivers.camera import open_camera
from drivers.microphone import open_microphone

DEVICES = Path("/dev")
SAMPLE_S, PATIENCE_S = 1.5, 6.0
MIN_FPS = 14.0
"""The partner's face should be seen 15 times a second."""
DARK_LEVEL = 20
RESPEAKER_CHANNELS = 6
BUSY = "check its cable, and that no other program has it (the daemon: sudo systemctl stop attentiond)"

Reading = TypeVar("Reading", Frame, Audio)


def cameras(config: Config) -> Findings:
    source = config.camera.source
    if source == "bus":
        yield Finding("ok", "a client pushes the pictures")
    elif source is not None:
        try:
            yield from _camera(source, config)
        except AttentiondError as error:
            fix = "check the address, and that the camera is on the network" if "://" in str(source) else BUSY
            yield Finding("FAIL", str(error), fix)
    else:
        found = False
        for candidate in _camera_candidates():
            try:
                for finding in _camera(candidate, config):
                    found = True
                    yield finding
            except AttentiondError:
                continue  # a webcam has a second device that gives no pictures, and a Raspberry Pi has a dozen
        if not found:
            yield Finding("note", "none is free, so the daemon would run the simulated room", f"plug one in, or {BUSY}")


def microphones(config: Config) -> Findings:
    microphone = config.microphone
    if microphone.switched_off:
        yield Finding("ok", "switched off")
        return
    if not microphone.in_use:
        yield from _microphones_found()
        return
    try:
        with closing(open_microphone(microphone)) as device:
            blocks = list(_sample(device, device.blocks))
    except AttentiondError as error:
        yield Finding("FAIL", str(error), f"set microphone.source to part of its name, join the group audio, {BUSY}")
        return
    if not blocks:
        yield Finding("FAIL", f"{microphone.source!r} sends no sound", BUSY)
        return
    spreads = np.hstack([audio.samples for audio in blocks]).std(axis=1)
    if dead := [(microphone.channels or range(len(spreads)))[row] for row in np.flatnonzero(spreads == 0)]:
        fix = "unmute them in alsamixer, or name others in microphone.channels"
        yield Finding("FAIL", f"{microphone.source!r} is dead silent on the channels {dead}", fix)
    else:
        level_db = 20 * np.log10(np.median(spreads)) + microphone.full_scale_db
        yield Finding("ok", f"{microphone.source!r} hears {level_db:.0f} dB on {len(spreads)} channels")
    if len(microphone.positions_m) < 2:
        yield Finding("note", "it cannot tell where a sound is", "with an array, set microphone.preset or positions_m")


def _camera_candidates() -> list[int | str]:
    if sys.platform != "linux":
        return [0, 1]
    devices = sorted(DEVICES.glob("video*"), key=lambda path: (len(path.name), path.name))
    return [lasting_name(str(device), DEVICES / "v4l" / "by-id") for device in devices]


def _camera(source: int | str, config: Config) -> Findings:
    device = DEVICES / f"video{source}" if isinstance(source, int) else Path(source)
    if device.is_char_device() and (refusal := forbidden(device)):
        yield refusal
        return
    name, times, image = without_secrets(source), [], None
    with closing(open_camera(source, config.camera)) as camera:
        for frame in _sample(camera, camera.frames):
            times.append(frame.t)
            image = frame.image
    if image is None or len(times) < 2:
        raise AttentiondError(f"the camera {name} has stopped sending pictures")
    recent = times[len(times) // 2 - 1 :]  # the first ones may have waited in a buffer
    fps = (len(recent) - 1) / max(recent[-1] - recent[0], 1e-3)
    words = f"{name} gives {image.shape[1]}x{image.shape[0]} at {fps:.0f} frames a second"
    yield Finding("ok", words, config={"camera.source": source})
    if fps < MIN_FPS:
        fix = "add light, which shortens the exposure, or lower camera.width and camera.height"
        yield Finding("note", f"{name} is too slow to follow people well", fix)
    if image.mean() < DARK_LEVEL:
        yield Finding("note", f"the picture of {name} is nearly black", "uncover the lens, or add light")


def _microphones_found() -> Findings:
    try:
        import sounddevice
    except OSError:
        yield Finding("note", "PortAudio is not installed, so the robot is deaf", "sudo apt install libportaudio2")
        return
    inputs = [device for device in sounddevice.query_devices() if device["max_input_channels"]]
    for device in sorted(inputs, key=lambda device: "respeaker" not in device["name"].lower()):
        name, channels = device["name"], device["max_input_channels"]
        if "respeaker" not in name.lower():
            chosen = {"microphone.source": capture.lasting_name(name), "microphone.channels": [0]}
            count = "a sound server" if channels >= capture.SOUND_SERVER_CHANNELS else f"{channels} channels"
            yield Finding("ok", f"'{name}' ({count})", config=chosen)
        elif channels == RESPEAKER_CHANNELS:
            chosen = {"microphone.source": "ReSpeaker", "microphone.preset": "respeaker_usb"}
            yield Finding("ok", f"'{name}' (an array)", config=chosen)
        else:
            fix = "flash its 6-channel firmware, or set microphone.positions_m"
            yield Finding("note", f"'{name}' has {channels} channels, and not the 6 that the preset needs", fix)
    if not inputs:
        yield Finding("note", "none is free, so the robot is deaf", f"plug one in, join the group audio, {BUSY}")


def _sample(device: Camera | Microphone, readings: Callable[[Clock], Iterator[Reading]]) -> Iterator[Reading]:
    """A driver waits for ever for a device that has stalled, unless it is closed."""
    start = time.monotonic()
    impatience = threading.Timer(PATIENCE_S, device.close)
    impatience.start()
    try:
        for reading in readings(lambda: time.monotonic() - start):
            yield reading
            if time.monotonic() - start > SAMPLE_S:
                return
    finally:
        impatience.cancel()
