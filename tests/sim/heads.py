"""Scripted heads, which are allowed to know the truth."""

import json

from attentiond.devices import HeadPose
from attentiond.geometry import Direction
from drivers.sim.flight import Flight
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial

RIG = Rig(width=64, height=48)


def play(name, aim, seed=0, rig=RIG):
    """Run a trial in which `aim(trial, t)` gives the head's goal, or None to leave it."""
    trial, t = Trial(name, seed, rig), 0.0
    while not trial.finished:
        trial.head.read(t)
        if goal := aim(trial, t):
            trial.head.write(HeadPose(t, *goal))
        t = round(t + 0.02, 2)
    return json.loads(json.dumps(trial.result(), allow_nan=False))


def never_moves(trial, t):
    return None


def face(trial, t):
    return Direction.of(trial.world.people[0].center_m(t))


def flying(trial):
    return next((thing for thing in trial.world.things if isinstance(thing.path, Flight)), None)


def decide(trial, t, direction):
    trial.observe(t, "fixation", direction._asdict())
    return direction
