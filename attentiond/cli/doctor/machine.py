"""Checks of the networks, and of how fast this machine runs them."""

import time

from attentiond.cli.doctor.findings import Finding, Findings
from attentiond.config import Config
from attentiond.devices import Frame
from attentiond.models import SHA256

FPS, FRAMES = 15, 15
WORKING_SHARE = 0.8
"""Of one core. Vision has one thread, and the rest is for a second face and for bad moments."""


def models(config: Config) -> Findings:
    store = config.models.store
    if damaged := store.damaged():
        yield Finding("FAIL", f"{', '.join(damaged)} in {store.folder} is damaged", "attentiond models --repair")
    elif missing := sum(not (store.folder / name).exists() for name in SHA256):
        fix = "attentiond models, while there is a network; then the speed can be measured too"
        yield Finding("note", f"{missing} of {len(SHA256)} networks are not yet in {store.folder}", fix)
    else:
        yield Finding("ok", f"all {len(SHA256)} networks are in {store.folder}")
        yield _speed(config)


def _speed(config: Config) -> Finding:
    """The processor time of the whole loop, on a simulated person. The first call also compiles the kernels."""
    from actors.offline import OfflineRunner
    from actors.warm_up import warm_up
    from drivers.sim.rig import Rig
    from drivers.sim.trial import Trial

    plain = Config(models=config.models)
    warm_up(plain)
    trial, runner, spent_s = Trial("free-view", 0, Rig()), OfflineRunner(plain, None, ()), 0.0
    for t in (index / FPS for index in range(FRAMES)):
        runner.post(Frame(t, trial.capture(t)), t)
        start_s = time.process_time()
        runner.run_until(t + 1 / FPS)
        spent_s += time.process_time() - start_s
    words = f"a picture with one person takes {1000 * spent_s / FRAMES:.0f} ms of one core"
    if spent_s / FRAMES * FPS < WORKING_SHARE:
        return Finding("ok", words)
    return Finding("note", f"{words}, too long for {FPS} a second", "check the cooling and the supply, or the machine")
