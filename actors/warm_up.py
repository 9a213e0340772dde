"""Compiles every kernel, or loads it from the cache, before the clock starts and deadlines count."""

import numpy as np

from actors.offline import OfflineRunner
from attentiond.config import Config
from attentiond.devices import Frame


def warm_up(config: Config) -> None:
    """Rehearse the whole loop on a red square that rests and then moves, which takes it down every compiled path."""
    runner = OfflineRunner(Config(models=config.models), None, ())
    for step in range(6):
        image = np.full((120, 160, 3), 128, np.uint8)
        left = 60 + 3 * max(step - 3, 0)
        image[50:66, left : left + 16] = (0, 0, 200)
        runner.post(Frame(step / 8, image), step / 8)
        runner.run_until((step + 0.5) / 8)
