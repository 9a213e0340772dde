import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attentiond.rhythm.oscillators import Entrainer, Lattice

HOP_S = 0.032


def off_by(a_rad, b_rad):
    return abs(math.remainder(a_rad - b_rad, math.tau))


def entrained(samples):
    entrainer = Entrainer(2, 8)
    for sample in samples:
        entrainer.step(HOP_S, sample)
    return entrainer


@pytest.mark.parametrize(("coupling_per_s", "slips_hz"), [(4.0, 0.0), (2.0, math.sqrt(1 - (2 / math.pi) ** 2))])
def test_two_oscillators_lock_or_slip_as_adlers_equation_says(coupling_per_s, slips_hz):
    pair, gaps_rad = Lattice(np.array([3.0, 2.0]), coupling_per_s), []
    for _ in range(4000):
        pair.run(0.01)
        pair.couple(0.01)
        gaps_rad.append(np.angle(pair.phasors[0] / pair.phasors[1]))
    assert np.unwrap(gaps_rad)[-1] / math.tau / 40 == pytest.approx(slips_hz, abs=0.02)


def test_a_scattered_ring_falls_into_step():
    ring = Lattice(np.ones(6), 2.0, ring=True, phases_rad=np.array([0, 2, 1, -2, -1, 0.5]))
    assert abs(ring.phasors.mean()) < 0.4
    for _ in range(500):
        ring.run(0.02)
        ring.couple(0.02)
    assert abs(ring.phasors.mean()) > 0.99


@settings(max_examples=30, derandomize=True)
@given(st.floats(2, 8), st.floats(0, math.tau), st.floats(1e-4, 1e4), st.floats(-100, 100))
def test_locks_to_any_rate_in_the_band_at_any_level(rate_hz, start_rad, level, offset):
    phases_rad = start_rad + math.tau * rate_hz * HOP_S * np.arange(125)
    noise = 0.1 * np.random.default_rng(0).standard_normal(125)
    entrainer = entrained(level * (offset + np.cos(phases_rad) + noise))
    assert entrainer.rate_hz == pytest.approx(rate_hz, rel=0.04)
    assert off_by(entrainer.phase_rad, phases_rad[-1]) < 0.3
    assert entrainer.swing == pytest.approx(level, rel=0.2)
    assert entrainer.synchrony > 0.75


def test_keeps_the_beat_when_the_signal_stops():
    phases_rad = math.tau * 4.4 * HOP_S * np.arange(125)
    entrainer = entrained([*np.cos(phases_rad[:-31]), *[None] * 30, math.nan])
    assert off_by(entrainer.phase_rad, phases_rad[-1]) < 0.3


def test_follows_a_change_of_rate_through_uneven_samples():
    entrainer, phase_rad = Entrainer(2, 8), 0.0
    for step, dt_s in enumerate(np.random.default_rng(1).uniform(0.01, 0.05, 250)):
        phase_rad += math.tau * dt_s * (3 if step < 125 else 5.5)
        entrainer.step(dt_s, math.cos(phase_rad))
    assert entrainer.rate_hz == pytest.approx(5.5, rel=0.03)


def test_noise_a_constant_and_a_swing_under_the_floor_are_no_rhythm():
    assert entrained(np.random.default_rng(2).standard_normal(300)).synchrony < 0.2
    assert entrained([3.0] * 100).synchrony == 0
    faint = Entrainer(2, 8, floor=1.0)
    for step in range(200):
        faint.step(HOP_S, 0.2 * math.cos(step))
    assert faint.synchrony < 0.05
