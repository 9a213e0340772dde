import threading
import time
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice

import av
import cv2
import numpy as np
import pytest

from attentiond.config import CameraConfig
from attentiond.devices import Frame
from attentiond.errors import AttentiondError
from drivers.camera import FileCamera, open_camera, without_secrets
from drivers.footage import read_footage
from drivers.video_writer import write_mp4


def picture(level=0):
    """Wide, with a white top-left corner."""
    image = np.full((48, 64, 3), level, np.uint8)
    image[:16, :16] = 255
    return image


def film(path, times_ms, rotation_deg=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=25, width=64, height=48)
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation_deg:
            stream.set_display_rotation(rotation_deg)
        for t_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(picture(), format="bgr24")
            frame.pts, frame.time_base = t_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture
def stream():
    """MJPEG on loopback, which hangs up after every ten pictures. Each connection is brighter than the last."""
    connections = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            connections.append(self.path)
            jpeg = cv2.imencode(".jpg", picture(40 * len(connections)))[1].tobytes()
            self.send_response(404 if "missing" in self.path else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for _ in range(0 if "missing" in self.path else 10):
                self.wfile.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
                )
                time.sleep(0.01)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_frames_carry_their_media_time_at_a_variable_rate(tmp_path):
    frames = read_footage(film(tmp_path / "12:30 take.mkv", [500, 540, 700, 720]))
    assert [frame.t for frame in frames] == pytest.approx([0, 0.04, 0.2, 0.22])


def test_a_phone_video_is_turned_upright(tmp_path):
    path = film(tmp_path / "phone.mp4", [0, 40], rotation_deg=-90)
    image = next(read_footage(path)).image
    assert image.shape == (64, 48, 3)
    assert np.abs(image.astype(int) - cv2.VideoCapture(str(path)).read()[1]).mean() < 3


def test_a_photograph_is_turned_upright(tmp_path):
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"  # orientation 6
    jpeg = cv2.imencode(".jpg", picture())[1].tobytes()
    (path := tmp_path / "photo %d.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + jpeg[2:]
    )
    image = next(read_footage(path)).image
    assert image.shape == (64, 48, 3)
    assert image[4, -4].min() > 200


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("a.mp4", b"", "empty"), ("a.mp4", b"not a video" * 99, "Invalid data"), ("a.txt", b"notes\n" * 999, "no video")],
)
def test_a_file_that_is_no_footage_says_why(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AttentiondError, match=words):
        next(read_footage(tmp_path / name))


def test_a_stream_is_stamped_turned_and_reopened_when_it_drops(stream):
    camera = open_camera(f"http://{stream}/video", CameraConfig(latency_ms=80, rotate_deg=180))
    frames = list(islice(camera.frames(lambda: 5.0), 15))
    camera.close()
    assert frames[0].t == pytest.approx(4.92)
    assert frames[0].image[-4, -4].min() > 200
    assert frames[-1].image[4, 4, 0] > frames[0].image[4, 4, 0] + 30


def test_an_error_names_the_camera_but_not_its_password(stream):
    with pytest.raises(AttentiondError, match=stream) as error:
        open_camera(f"http://admin:hunter2@{stream}/missing?pwd=hunter2", CameraConfig())
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("password", ["p@ss", "wh?t", "a/b"])
def test_odd_passwords_stay_secret_too(password):
    assert without_secrets(f"rtsp://admin:{password}@camera/live") == "rtsp://***@camera/live"


def test_a_file_that_breaks_is_played_up_to_the_break(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8)
    write_mp4(path := tmp_path / "a.mp4", (Frame(k / 30, image) for k, image in enumerate(noise)), (64, 48), False)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    readable, played, looks = [], [], count()
    with pytest.raises(AttentiondError):
        readable.extend(frame.t for frame in read_footage(path))
    # The clock stands before the start while the camera reads ahead, and after the end when it shows the frames.
    with pytest.raises(AttentiondError, match="cannot read"):
        played.extend(frame.t for frame in FileCamera(path).frames(lambda: -1 if next(looks) < len(readable) else 9))
    assert played == readable != []
