"""Compiles every kernel, or loads it from the cache, before the clock starts and deadlines count."""

import numpy as np

from actors.offline import OfflineRunner
from attentiond.bodies import arms
from attentiond.config import Config
from attentiond.course import CourseFilter
from attentiond.devices import AUDIO_BLOCK, AUDIO_BLOCK_S, Audio, Frame
from attentiond.faces import template
from attentiond.geometry import Direction, clamp
from attentiond.hearing import pitch
from attentiond.rhythm.oscillators import Entrainer


def warm_up(config: Config) -> None:
    """Rehearse the whole loop on a red square that rests and then moves, which takes it down every compiled path."""
    runner = OfflineRunner(Config(camera=config.camera, models=config.models, microphone=config.microphone), None, ())
    if config.microphone.in_use:
        _clap(runner, len(config.microphone.positions_m) or 1)
    _meet_somebody()
    rows = round(160 * clamp(config.camera.height / config.camera.width, 0.5, 1.0))  # the face detector goes by shape
    for step in range(6):
        image = np.full((rows, 160, 3), 128, np.uint8)
        left = 60 + 3 * max(step - 3, 0)
        image[50:66, left : left + 16] = (0, 0, 200)
        runner.post(Frame(step / 8, image), step / 8)
        runner.run_until((step + 0.5) / 8)


def _meet_somebody() -> None:
    """No square passes for a person, so what only people set going is called by name."""
    arms.likeliest_size(np.ones((1, 2)), arms.SIZES)
    template.align(*np.zeros((2, 2, 2), np.uint8))
    CourseFilter(0.0, Direction(0.0, 0.0), 1.0).update(0.1, Direction(0.0, 0.0))
    Entrainer(1.0, 2.0).step(0.1, 0.0)


def _clap(runner: OfflineRunner, microphones: int) -> None:
    """A hiss and then a burst do the same for hearing."""
    pitch.pitch_hz(np.zeros(pitch.WINDOW, np.float32))  # no noise passes for speech
    noise = np.random.default_rng(0).standard_normal((12, microphones, AUDIO_BLOCK), np.float32)
    for serial, samples in enumerate(noise):
        audio = Audio(serial * AUDIO_BLOCK_S, samples * (0.5 if serial > 7 else 1e-5), serial)
        runner.post(audio, audio.end_t)
