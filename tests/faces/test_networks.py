import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.crops import Crop, Pyramid
from attentiond.faces.detector import GRID_TENSORS, MODEL
from attentiond.models import ModelStore
from attentiond.networks import Network, cut


def test_a_cut_network_computes_what_the_whole_one_does():
    model = ModelStore().load(MODEL)
    picture = np.random.default_rng(0).uniform(-1, 1, (192, 192, 3)).astype(np.float32)
    (logits,) = Network(cut(model, GRID_TENSORS[1:]))(picture)
    assert logits.ravel() == pytest.approx(Network(model)(picture)[1].ravel(), abs=1e-3)


@given(st.floats(40, 500), st.floats(-180, 180), st.booleans())
def test_a_spot_in_any_crop_maps_back_to_where_it_is_in_the_picture(side, roll_deg, mirrored):
    picture = np.zeros((301, 403, 3), np.uint8)
    picture[144:160, 200:216] = 255
    crop = Crop(203.3, 149.1, side, roll_deg, mirrored)
    seen = Pyramid(picture).sample(crop, 96)[..., 0].astype(float)
    rows, columns = np.mgrid[:96, :96] + 0.5
    centroid = np.array((np.vdot(columns, seen), np.vdot(rows, seen))) / seen.sum()
    assert crop.to_picture(centroid, 96) == pytest.approx((208, 152), abs=0.4)
    assert crop.from_picture(np.array((208, 152)), 96) == pytest.approx(centroid, abs=0.2)


def test_fine_stripes_shrink_to_grey_and_not_to_bands():
    stripes = np.zeros((2160, 3840, 3), np.uint8)
    stripes[:, ::2] = 255
    assert Pyramid(stripes).sample(Crop(1920, 1080, 2000), 192) == pytest.approx(127.5, abs=2)


def test_loading_the_networks_prints_nothing_and_leaves_stderr_working():
    program = (
        "import sys; from attentiond.faces.tracker import FaceTracker, ModelStore;"
        "FaceTracker(ModelStore()); print('mine', file=sys.stderr)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == "mine\n"
