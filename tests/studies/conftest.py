import pytest

from benchmarks.daemon import write_video
from drivers.sim.film import Film
from drivers.sim.rig import Rig


@pytest.fixture(scope="session")
def short_clip(tmp_path_factory):
    """A second and a half of two people at a table."""
    film, path = Film(0, 1.5, Rig(mount="base", fps=10)), tmp_path_factory.mktemp("footage") / "two.mp4"
    return write_video(path, film.frames(), (640, 480), fps=10)
