import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.geometry import Direction, facing
from attentiond.heads import HeadConfig
from attentiond.memory import grid
from attentiond.memory.activity import QUIET, ActivityFilter
from attentiond.memory.gist import GistLearner
from attentiond.memory.information import most_informative_view
from attentiond.memory.inhibition import Inhibition
from attentiond.memory.occupancy import PRIOR, Blob, OccupancyFilter, occupied
from attentiond.memory.surprise import surprise_bits
from attentiond.messages.intentions import Focus, Kind
from attentiond.messages.memories import EgocentricMap
from attentiond.view import View

CUP = Direction(10.5, -4.5)


def looking(azimuth_deg, elevation_deg=0):
    return View.ahead(640, 480).carried_by(facing(azimuth_deg, elevation_deg))


def watch(belief, start_t, seconds, view, *blobs):
    for t in np.arange(start_t, start_t + seconds, 0.1):
        belief.update(t, grid.cells_in(view), blobs)


@given(st.floats(-180, 180), st.floats(-60, 60))
def test_the_kernel_finds_the_same_cells_in_view_as_the_camera_model(azimuth_deg, elevation_deg):
    view = looking(azimuth_deg, elevation_deg)
    cells = grid.cells_in(view)
    for row, column, x, y in cells[::37]:
        assert view.pixel_of(grid.direction_of(int(row), int(column))) == pytest.approx((640 * x, 480 * y), abs=0.01)
    assert grid.cell_of(view.axis) in {(row, column) for row, column in cells[:, :2].tolist()}


def test_what_is_out_of_view_is_remembered_and_slowly_becomes_unknown():
    belief, cell = OccupancyFilter(), grid.cell_of(CUP)
    watch(belief, 0, 1, looking(0), Blob(CUP, (3, 3), 0.2))
    watch(belief, 1, 5, looking(-90))
    assert occupied(belief.occupancy)[cell] > 0.9
    assert occupied(belief.occupancy)[grid.cell_of(Direction(-15, 0))] < 0.05
    assert belief.peaks()[0][0] == CUP
    watch(belief, 600, 0.1, looking(-90))
    assert occupied(belief.occupancy)[cell] == pytest.approx(PRIOR, abs=0.01)


def test_what_has_gone_is_forgotten_on_a_second_look():
    belief = OccupancyFilter()
    watch(belief, 0, 3, looking(0), Blob(CUP, (3, 3), 0.2))
    watch(belief, 3, 1.5, looking(0))
    assert occupied(belief.occupancy)[grid.cell_of(CUP)] < 0.1
    assert belief.peaks() == []


def test_a_measured_range_is_sharp_and_an_unknown_one_is_broad():
    near, unknown = OccupancyFilter(), OccupancyFilter()
    watch(near, 0, 10, looking(0), Blob(CUP, (3, 3), 0.2, distance_m=0.8))
    watch(unknown, 0, 10, looking(0), Blob(CUP, (3, 3), 0.2))
    sharp, broad = (belief.occupancy[grid.cell_of(CUP)] for belief in (near, unknown))
    assert grid.RANGES_M[sharp.argmax()] == pytest.approx(0.8, rel=0.1)
    assert sharp.max() > 0.9
    assert broad.max() < 0.4
    assert broad.sum() > 0.9


@given(st.lists(st.tuples(st.floats(-40, 40), st.floats(0.1, 40), st.none() | st.floats(0.1, 50)), max_size=6))
def test_beliefs_stay_probabilities(things):
    belief = OccupancyFilter()
    watch(
        belief, 0, 1, looking(0), *(Blob(Direction(az, 0), (size, size), 0.5, range_m) for az, size, range_m in things)
    )
    assert belief.occupancy.min() >= 0
    assert occupied(belief.occupancy).max() <= 1 + 1e-5


def test_the_most_informative_view_is_one_not_yet_seen():
    belief, nothing = OccupancyFilter(), np.zeros(grid.SHAPE)
    for step, azimuth_deg in enumerate((90, 45, 0)):
        watch(belief, step, 1, looking(azimuth_deg, -10))
    ego_map = EgocentricMap(3, belief.occupancy, belief.saliency, belief.unseen, GistLearner().gist, nothing, nothing)
    direction, unknown = most_informative_view(ego_map, looking(0), HeadConfig(), Direction(0, 0))
    assert -90 <= direction.azimuth_deg < -45
    assert unknown > 0.5


def test_surprise_is_the_information_in_an_onset_and_wears_off_with_repetition():
    belief, view = ActivityFilter(), looking(0)
    still = np.zeros((144, 192), np.float32)
    flash = still.copy()
    flash[66:78, 90:102] = 1
    maps = []
    for frame in range(600):
        flashing = frame % 150 == 149 or (frame > 150 and frame % 30 == 29)
        belief.update(frame / 15, view, grid.cells_in(view), flash if flashing else still)
        maps.append(EgocentricMap(frame / 15, None, None, None, None, belief.motion, belief.expected))
    assert surprise_bits(maps[147], maps[148]).max() == 0
    assert surprise_bits(maps[148], maps[149]).max() == pytest.approx(-np.log2(QUIET), abs=0.1)
    assert surprise_bits(maps[598], maps[599]).max() < 5


def test_attention_tires_of_a_thing_avoids_it_and_recovers():
    inhibition, elsewhere = Inhibition(), Direction(-40, 0)
    cup, away = Focus(Kind.OBJECT, CUP, 1, ""), Focus(Kind.PLACE, elsewhere, None, "")
    inhibition.attend(0, cup)
    assert inhibition.novelty_at(CUP, 1) == 1
    inhibition.attend(1, cup)
    tired = inhibition.novelty_at(CUP, 1)
    inhibition.attend(1, away)
    assert inhibition.novelty_at(CUP, 1) < tired / 3 < 0.25
    assert inhibition.novelty_at(CUP.moved(2, 0), 2) < 0.3
    assert inhibition.novelty_at(CUP.moved(25, 0), 3) > 0.99
    inhibition.attend(60, away)
    assert inhibition.novelty_at(CUP, 1) > 0.95
