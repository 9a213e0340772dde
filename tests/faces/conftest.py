import numpy as np
import pytest

from attentiond.crops import Pyramid
from attentiond.faces.tracker import FaceTracker
from attentiond.models import ModelStore


class Watcher:
    """A tracker with a film of what it reported. Its partner is the first face that it sees."""

    def __init__(self):
        self.tracker = FaceTracker(ModelStore())
        self.reports = []
        self.costs_ms = []

    def see(self, t, image, view, motion=None):
        before_ms = self.tracker.spent_ms
        motion = np.zeros((120, 160), np.float32) if motion is None else motion
        faces = self.tracker.update(t, Pyramid(image), view, motion, self.reports[0].track if self.reports else None)
        self.reports += faces
        self.costs_ms.append(self.tracker.spent_ms - before_ms)
        return faces

    @property
    def tracks(self):
        return {report.track for report in self.reports}

    def times(self, track):
        return [report.t for report in self.reports if report.track == track]


@pytest.fixture
def new_watcher():
    return Watcher


@pytest.fixture
def watcher():
    return Watcher()
