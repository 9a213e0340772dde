import pytest

from benchmarks.daemon import Daemon, write_video
from drivers.sim.rig import Rig
from drivers.sim.trial import Trial


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Two seconds of a person beside a table, from a camera that does not move."""
    path, trial = tmp_path_factory.mktemp("footage") / "a café visit.mp4", Trial("free-view", 0, Rig(mount="base"))
    return write_video(path, (trial.capture(frame / 15) for frame in range(30)), (640, 480), fps=15)


@pytest.fixture(scope="module")
def daemon():
    with Daemon() as running:
        yield running
