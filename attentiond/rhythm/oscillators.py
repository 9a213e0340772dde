"""A lattice of coupled phase oscillators (Barakova 2007, equations 1–3), and one that entrains to a sampled signal."""

import cmath
import math

import numpy as np

from attentiond.arrays import Array, kernel

UNITS_PER_OCTAVE = 5
PULL = 1.3
"""Radians of phase that a unit gives up in a cycle, for each radian that it is off the beat."""
RETUNING = 0.1
"""The share of its rate that a unit gives up in a cycle, for each radian: with PULL, it settles without ringing."""
HOMING = 0.02
"""The share of the way back to its natural rate that a driven unit goes in a cycle, to keep the band covered."""
NEIGHBOURLINESS = 0.05
"""As PULL, toward each neighbour."""
MEMORY_CYCLES = 4.0
"""At the middle of the band. Any two movements are a rhythm of a kind; it takes more to tell one from chance."""


class Lattice:
    """A chain or a ring of oscillators. Each turns at its own rate, and is drawn to the phases of its neighbours."""

    def __init__(self, rates_hz: Array, coupling_per_s: float, ring: bool = False, phases_rad: Array | None = None):
        units = len(rates_hz)
        self.rates_hz = np.array(rates_hz, float)
        self.phasors: Array = np.exp(1j * (np.zeros(units) if phases_rad is None else phases_rad))
        """Each unit's phase, as a point on the unit circle."""
        onward = np.roll(np.eye(units), 1, axis=1) if ring else np.eye(units, k=1)
        self.coupling_per_s = coupling_per_s * (onward + onward.T)

    def run(self, dt_s: float) -> None:
        """Every unit turns freely."""
        _run(self.phasors, self.rates_hz, float(dt_s))

    def couple(self, dt_s: float, input_per_s: Array | complex = 0j) -> None:
        """Draw each unit toward its neighbours and its input, a phasor as long as it is strong."""
        _couple(self.phasors, self.coupling_per_s, np.full(len(self.phasors), input_per_s, complex), float(dt_s))


@kernel
def _run(phasors: Array, rates_hz: Array, dt_s: float) -> None:
    for unit in range(len(phasors)):
        phasors[unit] *= cmath.exp(2j * math.pi * dt_s * rates_hz[unit])


@kernel
def _couple(phasors: Array, coupling_per_s: Array, inputs_per_s: Array, dt_s: float) -> Array:
    """Gives each unit's shift, in radians."""
    shifts_rad = np.empty(len(phasors))
    for unit in range(len(phasors)):
        pull = inputs_per_s[unit] + 0j
        for other in range(len(phasors)):
            pull += coupling_per_s[unit, other] * phasors[other]
        shifts_rad[unit] = dt_s * (pull * phasors[unit].conjugate()).imag
    for unit in range(len(phasors)):
        phasors[unit] *= cmath.exp(1j * shifts_rad[unit])
    return shifts_rad


class Entrainer:
    """Locks on to whatever rhythm a signal has within a band, and keeps the beat when the signal stops.

    The units' natural rates span the band. The signal pulls on the phase and the rate of each, and the unit that
    foretells it best speaks for the lattice. The signal's level and offset do not matter. Samples may come unevenly,
    at three or more to the fastest cycle.
    """

    def __init__(
        self, low_hz: float, high_hz: float, floor: float = 1e-9, memory_cycles: float = MEMORY_CYCLES
    ) -> None:
        """A swing whose root mean square is under `floor`, in the signal's own units, counts for little."""
        self._band_hz, self._floor_power = (low_hz, high_hz), floor**2
        self._natural_hz = np.geomspace(low_hz, high_hz, round(UNITS_PER_OCTAVE * math.log2(high_hz / low_hz)) + 1)
        middle_hz = math.sqrt(low_hz * high_hz)
        self._memory_s = memory_cycles / middle_hz
        self.lattice = Lattice(self._natural_hz, NEIGHBOURLINESS * middle_hz)
        self._swings = np.zeros(len(self._natural_hz))
        """How much of each unit's own wave the signal holds."""
        self._mean: float | None = None
        self._power = self._heard = 0.0
        self._leader = len(self._natural_hz) // 2

    @property
    def phase_rad(self) -> float:
        """From −π to π, at the last step: 0 at the signal's peaks."""
        return float(cmath.phase(self.lattice.phasors[self._leader] * self._unskew()))

    @property
    def rate_hz(self) -> float:
        return float(self.lattice.rates_hz[self._leader])

    @property
    def swing(self) -> float:
        """The rhythm's amplitude, in the signal's units."""
        return max(float(self._swings[self._leader]), 0.0) * abs(self._unskew())

    @property
    def synchrony(self) -> float:
        """From 0 to 1: the share of the signal's recent power that the lattice foretold."""
        swing = max(float(self._swings[self._leader]), 0.0)
        return min(swing**2 / 2 / (self._power + self._floor_power), 1.0)

    def step(self, dt_s: float, sample: float | None) -> None:
        """Go on by `dt_s`, to this sample. With None the lattice runs freely, and keeps its rate and its synchrony."""
        lattice = self.lattice
        lattice.run(dt_s)
        if sample is None or not math.isfinite(sample):
            return
        low_hz, high_hz = self._band_hz
        dt_s = min(dt_s, 0.5 / high_hz)  # one sample after a gap says no more than any other
        swing = sample - (sample if self._mean is None else self._mean)
        self._mean = sample - swing * math.exp(-math.pi * low_hz * dt_s)
        share = dt_s / self._memory_s
        self._power += share * (swing**2 - self._power)
        self._heard += share * (1 - self._heard)
        scale = math.sqrt(2 * max(self._power / (self._heard or 1.0), swing**2 / 4) + self._floor_power)
        units = lattice.phasors, lattice.rates_hz, lattice.coupling_per_s, self._natural_hz, self._swings
        self._leader = _entrain(*units, float(swing), scale, share, float(dt_s))

    def _unskew(self) -> complex:
        """Taking off the running mean makes a wave early and small; this factor puts it back."""
        return complex(1, -self._band_hz[0] / 2 / self.rate_hz)


@kernel
def _entrain(
    phasors: Array,
    rates_hz: Array,
    coupling_per_s: Array,
    natural_hz: Array,
    swings: Array,
    swing: float,
    scale: float,
    share: float,
    dt_s: float,
) -> int:
    """Let one sample pull on the phase and the rate of each unit. Gives the unit that swings most with the signal."""
    pulls_per_s = np.empty(len(phasors), np.complex128)
    for unit in range(len(phasors)):
        # Taking off what a unit expected leaves no ripple at twice its rate once it has locked.
        error = swing - swings[unit] * phasors[unit].real
        swings[unit] += 2 * share * error * phasors[unit].real
        pulls_per_s[unit] = 2 * PULL / scale * error * rates_hz[unit]
    shifts_rad = _couple(phasors, coupling_per_s, pulls_per_s, dt_s)
    for unit in range(len(phasors)):
        retuning = RETUNING / PULL * shifts_rad[unit] + HOMING * dt_s * (natural_hz[unit] - rates_hz[unit])
        rates_hz[unit] = min(max(rates_hz[unit] * (1 + retuning), natural_hz[0]), natural_hz[-1])
    return int(swings.argmax())
