"""The process that holds a sound device. It talks to `microphone.py` in pickles.

PortAudio blocks for good when a stalled stream is stopped, and never sees a device that was plugged in after it
started. In a process of its own it can be killed and started afresh.
"""

import os
import pickle
import queue
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

STALLED_S = 1.0
OPENS_WITHIN_S = 10.0
BACKLOG = 64
SOUND_SERVER_CHANNELS = 32
"""ALSA's plugins claim this many channels or more, and give as many as they are asked for."""


class Wanted(NamedTuple):
    device: int | str
    channels: int
    rate_hz: int | None
    block_s: float


class Opened(NamedTuple):
    name: str
    channels: int
    rate_hz: int


class Captured(NamedTuple):
    arrival: float
    """By `time.monotonic`, which all processes share."""
    samples: bytes
    """Interleaved float32."""
    after_gap: bool


def lasting_name(name: str) -> str:
    """Less the card's number, which changes from boot to boot."""
    return name.partition(" (hw:")[0]


def _capture(wanted: Wanted, output: BinaryIO) -> str:
    """Sends `Opened`, then each `Captured`. Returns what put an end to it."""
    hung = threading.Timer(OPENS_WITHIN_S, os._exit, [1])
    hung.start()
    try:
        import sounddevice
    except OSError:
        return "PortAudio is not installed (on Debian: apt install libportaudio2)"
    blocks: queue.Queue[Captured] = queue.Queue(BACKLOG)
    lost = False

    def callback(samples: Any, frames: int, times: object, status: Any) -> None:
        nonlocal lost
        try:
            blocks.put_nowait(Captured(time.monotonic(), bytes(samples), lost or bool(status.input_overflow)))
            lost = False
        except queue.Full:
            lost = True

    inputs = [each for each in sounddevice.query_devices() if each["max_input_channels"]]
    # sounddevice looks for the words in order, and so finds "ALC892 Analog" in "ALC892 Alt Analog" too.
    named = [each for each in inputs if lasting_name(each["name"]).lower() == str(wanted.device).lower()]
    try:
        device = named[0] if len(named) == 1 else sounddevice.query_devices(wanted.device, "input")
    except (ValueError, sounddevice.PortAudioError) as error:
        found = ", ".join(f"{each['index']} '{each['name']}' ({each['max_input_channels']} in)" for each in inputs)
        cause = "several devices match" if str(error).startswith("Multiple") else "no such device or file"
        return f"{cause}; found {found or 'no input devices'}"
    most = device["max_input_channels"]
    channels = wanted.channels if most >= SOUND_SERVER_CHANNELS else most
    opened = Opened(device["name"], channels, wanted.rate_hz or round(device["default_samplerate"]))
    try:
        block = round(opened.rate_hz * wanted.block_s)
        stream = sounddevice.RawInputStream(
            opened.rate_hz, block, device["index"], channels, "float32", "low", callback=callback
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        return f"{error.args[0]}; '{opened.name}' offers {most} channels at {device['default_samplerate']:g} Hz"
    hung.cancel()
    _send(output, tuple(opened))
    with suppress(queue.Empty):
        while True:
            _send(output, tuple(blocks.get(timeout=STALLED_S)))
    # Not returned, since letting go of a stalled stream may block.
    _send(output, "it sends no sound")
    os._exit(0)


def _send(output: BinaryIO, message: object) -> None:
    pickle.dump(message, output)
    output.flush()


def main() -> None:
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a sound library prints must not corrupt the pickles
    try:
        _send(output, _capture(Wanted(*pickle.load(sys.stdin.buffer)), output))
    finally:
        os._exit(0)  # sounddevice's own exit handler would stop the stream, and may never return


if __name__ == "__main__":
    main()
