"""The `tag` scenario's robots. Both run the same code, which has no role, turn or timer in it."""

import math
from copy import deepcopy
from pathlib import Path

import numpy as np

from attentiond.arrays import Array
from attentiond.cli.experiments.mirror_circuit import MirrorCircuit
from attentiond.cli.experiments.tag_plot import draw
from attentiond.config import Config
from drivers.sim.arena import SENSORS_RAD, STEP_S
from drivers.sim.scenarios import tag
from drivers.sim.scenarios.scenario import Result

CRUISE, CHASE = 0.65, 1.0
"""Shares of the top speed."""
WHIM, WHIM_S = 0.13, 2.0
"""The size and the life of the turns that a robot makes of its own accord."""
SHY_M = np.array((0.45, 0.45, 0.15, 0.01, 0.01, 0.01, 0.15, 0.45))
"""What each sensor makes it turn away from. What is behind does not."""
SHYNESS, SIDELONG = 1.3, 0.3
CORNERED = 0.5
"""With more than this in its way, it keeps turning as it began. To choose afresh each step is to dither."""
BRAKES_M = (0.1, 0.3)
"""With something this near ahead it stands, or backs off if it roams. With this much room it is at full speed."""
SENSORS = np.exp(1j * SENSORS_RAD)


class Robot:
    """It mirrors as far as its lattices are in synchrony. For the rest it roams, and shies from whatever is near."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.circuit = MirrorCircuit(rng)
        self.trace: list[tuple[float, ...]] = []
        """At each step, for the plot: the synchrony, the inhibition, and the firing of each lattice."""
        self._rng = rng
        self._whim = self._way_out = 0.0

    def learn(self, ranges_m: Array, wheels: Array) -> None:
        left, right = wheels.tolist()
        self.circuit.learn(STEP_S, ranges_m, complex(left + right, right - left) / (math.hypot(left, right) * 2**0.5))

    def drive(self, ranges_m: Array) -> Array:
        circuit = self.circuit
        mirrored = CHASE * circuit.mirror(STEP_S, ranges_m)
        movement = circuit.resonance * mirrored + (1 - circuit.resonance) * self._roam(ranges_m)
        forward = movement.real * float(np.interp(ranges_m[0], BRAKES_M, (circuit.resonance - 1, 1)))
        self.trace.append((circuit.synchrony, circuit.inhibition, *np.real(circuit.phasors)))
        return np.array((forward - movement.imag, forward + movement.imag))

    def _roam(self, ranges_m: Array) -> complex:
        self._whim += -self._whim * STEP_S / WHIM_S + WHIM * math.sqrt(2 * STEP_S / WHIM_S) * self._rng.normal()
        crowding = complex(np.maximum(1 - ranges_m / SHY_M, 0) @ SENSORS)
        if crowding.real < CORNERED:
            self._way_out = -crowding.imag
        away = math.copysign(SHYNESS * max(crowding.real + SIDELONG * abs(crowding.imag), 0.0), self._way_out)
        return complex(CRUISE, self._whim + away)


def pairs(seed: int) -> dict[str, list[Robot]]:
    """Two robots after their lessons; the same before them; and after them, with their weights in disorder."""
    lessons, disorder, *own = np.random.default_rng(seed).spawn(4)
    trained = [Robot(rng) for rng in own]
    untrained = deepcopy(trained)
    tag.teach(trained, lessons)
    shuffled = deepcopy(trained)
    for robot in shuffled:
        robot.circuit.weights = disorder.permuted(robot.circuit.weights)
    return {"trained": trained, "untrained": untrained, "shuffled": shuffled}


def trial(config: Config, seeds: range, seed: int) -> Result:
    scores = {name: tag.score(tag.play(robots, np.random.default_rng(seed))) for name, robots in pairs(seed).items()}
    trained = scores.pop("trained")
    controls = {f"{key}_{name}": scores[name][key] for name in scores for key in ("following_share", "role_swaps")}
    return {**trained, "swapped": trained["role_swaps"] > 0, **controls}


def plot(config: Config, results: list[Result], path: Path) -> None:
    """The first trial, played again, since a result has no room for its paths."""
    seed = results[0]["seed"]
    robots = pairs(seed)
    trained, untrained = (tag.play(robots[name], np.random.default_rng(seed)) for name in ("trained", "untrained"))
    traces = np.array([robot.trace for robot in robots["trained"]])
    draw(trained, untrained, traces, robots["trained"][0].circuit.weights, f"Tag, simulated, seed {seed}", path)
