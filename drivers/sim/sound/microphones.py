"""Records the room from the head's true pose, with a fan, the motors and the microphones' own hiss."""

import math

import numpy as np

from attentiond.arrays import Array, frozen
from attentiond.devices import AUDIO_BLOCK, AUDIO_BLOCK_S, AUDIO_RATE_HZ, Audio
from attentiond.geometry import Direction, facing
from drivers.sim.rig import Microphones
from drivers.sim.sound.acoustics import SOUND_M_S, Waves, propagate
from drivers.sim.sound.synthesis import noise
from drivers.sim.world import World

REVERBERATION_S = (0.3, 0.6)
HISS_DB = 30.0
FAN_DB = (35.0, 48.0)
MOTOR_DB, MOTOR_DEG_S = (55.0, 68.0), 100.0
"""At the microphones, while the head turns this fast. The power grows with the speed."""
MOTOR_SIDE = Direction(160.0, -50.0)
MISMATCH_DB, MISPLACED_M = 1.0, 0.0005
LOOP_SAMPLES = 64 * AUDIO_BLOCK
MARGIN = 64
"""Samples either side of a block, from which its delayed copies draw."""

_ANGULAR_HZ = 2 * np.pi * np.fft.rfftfreq(AUDIO_BLOCK + 2 * MARGIN, 1 / AUDIO_RATE_HZ).astype(np.float32)
_TAPER = np.pad(np.ones(AUDIO_BLOCK + MARGIN), MARGIN // 2, "linear_ramp")


class SimulatedMicrophones:
    def __init__(self, world: World, array: Microphones, rng: np.random.Generator) -> None:
        self.latency_s = array.latency_s
        self.fan_db, self.motor_db = rng.uniform(*FAN_DB), rng.uniform(*MOTOR_DB)
        self.fan_side = Direction(rng.uniform(-180, 180), 0.0)
        self._world, self._array, self._rng = world, array, rng
        self._reverberation_s = rng.uniform(*REVERBERATION_S)
        self._positions_m = array.positions_m + rng.normal(0, MISPLACED_M, (len(array.positions_m), 3))
        errors_db = rng.uniform(-MISMATCH_DB, MISMATCH_DB, (len(array.positions_m), 1))
        self._gains = 10 ** ((errors_db - array.full_scale_db) / 20)
        self._fan, self._motor = noise(rng, LOOP_SAMPLES, 30, 500), noise(rng, LOOP_SAMPLES, 800, 3000)
        self._sounding: list[tuple[int, Waves]] = []
        """Each with the number of its first sample."""
        self._serial = 0

    @property
    def due_t(self) -> float:
        """The middle of the next block, which is made from how things stand then."""
        return (self._serial + 0.5) * AUDIO_BLOCK_S

    def capture(self) -> Audio:
        world, serial = self._world, self._serial
        while world.emissions:
            emission = world.emissions.popleft()
            waves = propagate(emission, world.room, self._reverberation_s, self._rng)
            self._sounding.append((round(emission.t * AUDIO_RATE_HZ), waves))
        span = np.arange(serial * AUDIO_BLOCK - MARGIN, (serial + 1) * AUDIO_BLOCK + MARGIN)
        self._sounding = [(first, w) for first, w in self._sounding if span[0] < first + w.pressures.shape[1]]
        before, head = (world.servos.direction(self.due_t - ago_s) for ago_s in (AUDIO_BLOCK_S / 2, 0.0))
        turn = facing(*head) if self._array.mount == "head" else np.eye(3)

        motor_share = head.angle_to(before) / (AUDIO_BLOCK_S / 2) / MOTOR_DEG_S
        toward = [self.fan_side.vector() @ turn, MOTOR_SIDE.vector()]
        pressures = [
            self._fan.take(span, mode="wrap") * 10 ** (self.fan_db / 20),
            self._motor.take(span, mode="wrap") * 10 ** (self.motor_db / 20) * math.sqrt(motor_share),
        ]
        for first, waves in self._sounding:
            toward.append(waves.toward @ turn)
            inside = (span >= first) & (span < first + waves.pressures.shape[1])
            pressures.append(waves.pressures.take(span - first, axis=1, mode="clip") * inside)
        spectra = np.fft.rfft(np.vstack(pressures) * _TAPER)
        heard = np.fft.irfft(np.einsum("wf,wmf->mf", spectra, self._responses(np.vstack(toward))))[:, MARGIN:-MARGIN]
        heard += self._rng.standard_normal(heard.shape) * 10 ** (HISS_DB / 20)
        self._serial += 1
        return Audio(serial * AUDIO_BLOCK_S, frozen(np.clip(heard * self._gains, -1, 1).astype(np.float32)), serial)

    def _responses(self, toward: Array) -> Array:
        """By wave, microphone and frequency. A sphere delays and shadows as in Brown and Duda 1998."""
        ahead_m, shadow = (toward @ self._positions_m.T)[..., None], 1.0
        if self._array.on_sphere:
            radii_m = np.linalg.norm(self._positions_m, axis=1)[:, None]
            angles = np.arccos(np.clip(ahead_m / radii_m, -1, 1))
            ahead_m = np.where(angles < np.pi / 2, ahead_m, radii_m * (np.pi / 2 - angles))
            pole = 1j * _ANGULAR_HZ * radii_m / (2 * SOUND_M_S)
            shadow = (1 + (1.05 + 0.95 * np.cos(1.2 * angles)) * pole) / (1 + pole)
        phases = (ahead_m / SOUND_M_S).astype(np.float32) * _ANGULAR_HZ
        responses: Array = (np.cos(phases) + 1j * np.sin(phases)) * shadow
        return responses
