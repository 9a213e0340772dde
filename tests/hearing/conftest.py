import av
import numpy as np
import pytest


@pytest.fixture
def record(tmp_path):
    """Writes samples, one channel a row, to a sound file, or to a video's sound track."""

    def write(name, samples, rate_hz=16_000, pictures=0):
        with av.open(str(tmp_path / name), "w") as container:
            layout = {1: "mono", 2: "stereo", 4: "quad", 6: "5.1", 8: "7.1"}[len(samples)]
            track = container.add_stream("pcm_s16le", rate=rate_hz, layout=layout)
            if pictures:
                video = container.add_stream("mpeg4", rate=10, width=160, height=120)
                for _ in range(pictures):
                    container.mux(video.encode(av.VideoFrame.from_ndarray(np.full((120, 160, 3), 99, np.uint8))))
                container.mux(video.encode())
            frame = av.AudioFrame.from_ndarray((samples.T * 32767).astype(np.int16).reshape(1, -1), "s16", layout)
            frame.rate, frame.pts = rate_hz, 0
            container.mux(track.encode(frame))
        return tmp_path / name

    return write
