"""Our loops against the makers' own graph, as OpenCV runs it."""

import cv2
import numpy as np
import pytest

from attentiond.hearing.silero import CHUNK, CONTEXT, UNITS, Silero
from attentiond.models import SPEECH_MODEL, ModelStore
from tests.waves import RATE_HZ, sentence, with_hiss


@pytest.mark.parametrize("gain", [1.0, 50.0, 1e4])
def test_the_network_gives_the_chances_that_its_onnx_graph_does(gain):
    model, samples = ModelStore().load(SPEECH_MODEL), with_hiss(sentence()[None])[0]
    ours, graph = Silero(model), cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))
    graph.setInput(np.array([RATE_HZ], np.int64), "sr")
    state, found, expected = np.zeros((2, 1, UNITS), np.float32), [], []
    for start in range(0, len(samples) - CONTEXT - CHUNK, CHUNK):
        chunk = samples[start : start + CONTEXT + CHUNK]
        graph.setInput(gain * chunk[None], "input")
        graph.setInput(state, "state")
        chance, state = graph.forward(("output", "stateN"))
        expected.append(chance.item())
        found.append(ours.chance(chunk, gain))
    assert np.ptp(expected) > 0.9
    assert found == pytest.approx(expected, abs=1e-3)
