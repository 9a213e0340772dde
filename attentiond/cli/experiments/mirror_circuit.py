"""Barakova's mirror circuit (2007, figure 4): a sensory and a premotor ring of oscillators, with Hebbian synapses."""

import math

import numpy as np

from attentiond.arrays import Array
from attentiond.geometry import clamp
from attentiond.rhythm.oscillators import Lattice

UNITS = 8
MOVEMENTS = np.exp(1j * np.arange(UNITS) * math.tau / UNITS)
"""What each premotor unit stands for. The real part drives forward, and the imaginary part turns left."""
SENSORY_HZ, PREMOTOR_HZ = 2.0, 2.9
"""They differ, so the lattices drift apart unless the weights between them hold them together."""
NEIGHBOURS_PER_S = 1.0
FORWARD_PER_S, BACKWARD_PER_S = 20.0, 1.0
"""The pull of a weight of 1: of the sensory lattice on the premotor one, and back."""
RESTING = 0.01
"""The activity of a unit with no input."""
CONTRASTS = (1.15, 1.35)
"""How many times nearer than its surround a thing must be to stir a sensory unit at all, and fully."""

UNTRAINED = 0.02
"""The spread of the weights before any lesson."""
LEARNING_PER_S = 1.5
AVERAGES_S = 20.0
SYNCHRONY_S = 0.45
TAKES_OVER = (0.5, 0.8)
"""The synchrony at which the premotor lattice starts to turn the wheels, and at which it has them wholly."""

# The inhibitory neuron weakens the synapses between the lattices. Synchrony charges it slowly, and it spikes at random
# while the partner is close: at once if they are behind, and seldom if ahead, so that face to face one gives way first.
TIRES_S, RECOVERS_S = 125.0, 40.0
CLOSE_M = np.array((0.12, 0.12, 0.27, 0.35, 0.35, 0.35, 0.27, 0.12))
SPIKES_HZ = np.array((0.25, 0.25, 3.0, 20.0, 20.0, 20.0, 3.0, 0.25))
SPIKE, SPIKE_S = 2.0, 0.5


class MirrorCircuit:
    def __init__(self, rng: np.random.Generator) -> None:
        def ring(rate_hz: float) -> Lattice:
            phases_rad = rng.uniform(0, math.tau) + rng.normal(0, 0.5, UNITS)
            return Lattice(rate_hz * rng.normal(1, 0.01, UNITS), NEIGHBOURS_PER_S, ring=True, phases_rad=phases_rad)

        self.sensory, self.premotor = ring(SENSORY_HZ), ring(PREMOTOR_HZ)
        self.weights = rng.normal(0, UNTRAINED, (UNITS, UNITS))
        """A row for each premotor unit, and a column for each sensory one."""
        self.phasors = 0j, 0j
        """The phase of the active sensory units, and of the active premotor ones."""
        self._tired = self._crowded = 0.0
        self._averages = np.zeros((2, UNITS))
        self._locking, self._rng = 0j, rng

    @property
    def synchrony(self) -> float:
        """From 0 to 1: how steady the phase between the two lattices has lately been."""
        return abs(self._locking)

    @property
    def inhibition(self) -> float:
        return self._tired + self._crowded

    @property
    def resonance(self) -> float:
        """From 0 to 1: how far what is seen has taken the premotor lattice over."""
        return clamp((self.synchrony - TAKES_OVER[0]) / (TAKES_OVER[1] - TAKES_OVER[0]), 0.0, 1.0)

    def learn(self, dt_s: float, ranges_m: Array, movement: complex) -> None:
        """Equation 4, the covariance rule, while the wheels drive the premotor lattice."""
        seen, moved = _standing_out(ranges_m), np.maximum((MOVEMENTS.conj() * movement).real, 0) ** 4
        self._oscillate(dt_s, seen, moved)
        firing = np.array((moved * (1 + self.premotor.phasors.real), seen * (1 + self.sensory.phasors.real))) / 2
        self._averages += (firing - self._averages) * dt_s / AVERAGES_S
        self.weights += LEARNING_PER_S * dt_s * np.outer(*(firing - self._averages))
        np.clip(self.weights, -1, 1, out=self.weights)

    def mirror(self, dt_s: float, ranges_m: Array) -> complex:
        """The movement that goes with what is seen: the premotor population's vector, of length 1 or 0."""
        seen = _standing_out(ranges_m)
        evoked = np.maximum(self.weights @ seen, 0)
        self._oscillate(dt_s, seen, evoked)
        resonance = self.resonance
        self._tired += dt_s * (resonance / TIRES_S - (1 - resonance) * self._tired / RECOVERS_S)
        spikes = self._rng.random() < dt_s * (SPIKES_HZ * seen * (ranges_m < CLOSE_M)).max()
        self._crowded = SPIKE if spikes else self._crowded * (1 - dt_s / SPIKE_S)
        return _unit(evoked @ MOVEMENTS)

    def _oscillate(self, dt_s: float, seen: Array, moved: Array) -> None:
        sensory, premotor = self.sensory, self.premotor
        sensory.run(dt_s)
        premotor.run(dt_s)
        # Synchrony halves the inhibition, so that it is easier to keep than to reach, and does not flicker.
        synapses = np.maximum(self.weights, 0) * max(1 - self.inhibition * (2 - self.resonance), 0.0)
        premotor.couple(dt_s, FORWARD_PER_S * synapses @ (seen * sensory.phasors) / max(seen.sum(), 1.0))
        sensory.couple(dt_s, BACKWARD_PER_S * (moved * premotor.phasors) @ synapses / max(moved.sum(), 1.0))
        self.phasors = _unit((seen + RESTING) ** 2 @ sensory.phasors), _unit((moved + RESTING) ** 2 @ premotor.phasors)
        self._locking += (self.phasors[1] * self.phasors[0].conjugate() - self._locking) * dt_s / SYNCHRONY_S


def _unit(vector: complex | Array) -> complex:
    return complex(vector) / (abs(complex(vector)) or 1.0)


_BEFORE, _AFTER = np.roll(np.arange(UNITS), 1), np.roll(np.arange(UNITS), -1)


def _standing_out(ranges_m: Array) -> Array:
    """Lateral inhibition, the paper's STS: what three neighbours all see is wall, and what is left is the partner."""
    farthest_m = np.maximum(ranges_m, np.maximum(ranges_m[_BEFORE], ranges_m[_AFTER]))
    surround_m = np.minimum(farthest_m, np.minimum(farthest_m[_BEFORE], farthest_m[_AFTER]))
    seen: Array = np.interp(surround_m / ranges_m, CONTRASTS, (0, 1))
    return seen
