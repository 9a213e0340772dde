from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kept():
    """Three seconds of the simulated room, recorded live by version 0.1.0. Never make it again: add another.

    It has pictures of 320x240, one microphone, a `base_pose`, and a `look_at` for 20 degrees left.
    """
    return Path(__file__).with_name("format-1.mcap")
