"""Pictures that a client pushes, good and bad."""

import struct
import zlib
from contextlib import suppress

import cv2
import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond import AttentiondError
from attentiond.commands import PushFrame, parse_command
from attentiond.config import CameraConfig
from attentiond.unpacking import unpack_command
from drivers.bus_camera import BusCamera
from tests.rigs.mobile import stamped

PICTURE = cv2.resize(np.random.default_rng(0).integers(0, 255, (3, 4, 3), np.uint8), (64, 48))
JPEG, PNG = (cv2.imencode(kind, PICTURE)[1].tobytes() for kind in (".jpg", ".png"))
PROGRESSIVE = cv2.imencode(".jpg", PICTURE, (cv2.IMWRITE_JPEG_PROGRESSIVE, 1))[1].tobytes()


def pushed(camera=None, now=1.0, **fields):
    camera = camera or BusCamera(CameraConfig())
    camera.push(parse_command(msgpack.packb({"command": "frame", **fields})), now)
    return camera


def first_frame(camera):
    return next(camera.frames(float))


def claiming(width, height):
    """A PNG and a JPEG of a few hundred bytes, whose headers claim this size."""
    header = b"IHDR" + struct.pack(">II", width, height) + PNG[24:29]
    at = JPEG.index(b"\xff\xc0") + 5
    return (
        PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:],
        JPEG[:at] + struct.pack(">HH", height, width) + JPEG[at + 4 :],
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"image": PNG},
        {"image": JPEG + bytes(500)},
        {"image": PROGRESSIVE, "width": 64, "height": 48},
        {"image": cv2.imencode(".png", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA).astype(np.uint16) * 257)[1].tobytes()},
        {"image": PICTURE.tobytes(), "width": 64, "height": 48},
    ],
    ids=["png", "padded-jpeg", "progressive", "deep-png", "raw"],
)
def test_each_kind_of_picture_comes_out_as_bgr_at_its_time_of_capture(fields):
    frame = first_frame(pushed(**fields))
    assert frame.image.dtype == np.uint8
    assert np.abs(frame.image.astype(int) - PICTURE).mean() < 4
    assert frame.t == pytest.approx(0.95)


def test_a_raw_4k_picture_fits_and_is_turned_upright():
    camera = pushed(BusCamera(CameraConfig(rotate_deg=90)), image=bytes(4096 * 2160 * 3), width=4096, height=2160)
    assert first_frame(camera).image.shape == (4096, 2160, 3)


def test_only_the_newest_picture_is_decoded_and_a_straggler_is_dropped():
    camera = BusCamera(CameraConfig())
    for now, age_s in ((1.0, 0.1), (1.1, 0.1), (1.2, 0.5)):
        camera.push(stamped(PushFrame, age_s, image=PNG), now)
    assert first_frame(camera).t == pytest.approx(1.0)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        *(({"image": bomb}, "this one is 30000x30000") for bomb in claiming(30_000, 30_000)),
        *(({"image": bomb}, "this one is 8000x8000") for bomb in claiming(8000, 8000)),
        ({"image": claiming(0, 0)[1]}, "this one is 0x0"),
        ({"image": JPEG[:-40]}, "JPEG is damaged or cut off"),
        ({"image": PNG[:20]}, "PNG is damaged or cut off"),
        ({"image": PICTURE.tobytes()}, "raw BGR needs width and height"),
        ({"image": PICTURE.tobytes(), "width": 64, "height": 64}, "is 12288 bytes, not 9216"),
        ({"image": "picture.jpg"}, "image: should be a valid bytes"),
        ({"image": [0] * 100_000}, "with its image as bytes"),
        ({"image": bytes(100_000), "width": {"a": {}}}, "with its image as bytes"),
        ({"image": JPEG, "t_unix": float("nan")}, "t_unix"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_is_refused_before_it_is_decoded(fields, words):
    with pytest.raises(AttentiondError, match=words):
        pushed(**fields)


def test_no_other_command_and_no_larger_frame_gets_the_room():
    for fields in ({"command": "label", "name": bytes(100_000)}, {"command": "frame", "image": bytes(41 * 2**20)}):
        with pytest.raises(AttentiondError, match="a command may have"):
            parse_command(msgpack.packb(fields))


@pytest.mark.parametrize(
    "image", [PNG[:60] + PNG[-12:], PROGRESSIVE[:-2] + b"\xff\xda" * 500 + PROGRESSIVE[-2:]], ids=["png", "scans"]
)
def test_what_cannot_be_decoded_is_a_fault_and_the_camera_goes_on(image):
    camera = pushed(image=image)
    take = camera._take
    camera._take = lambda: (take(), pushed(camera, 2.0, image=PNG))[0]
    assert first_frame(camera).t == pytest.approx(1.95)
    assert camera.faults() == ("a pushed frame could not be decoded",)
    assert not pushed(camera, 20.0, image=PNG).faults()


@given(st.sampled_from([JPEG, PNG]), st.integers(0, 200), st.binary(max_size=8), st.integers(0, 8))
def test_a_damaged_header_is_refused_or_believed_but_never_crashes(whole, at, junk, cut):
    try:
        pushed(image=whole[:at] + junk + whole[at + cut :])
    except AttentiondError as error:
        assert "\n" not in str(error)  # noqa: PT017


@pytest.mark.parametrize("kind", ["raw", ".png", ".jpg"])
def test_a_large_picture_is_not_copied_on_its_way_to_the_cameras_thread(kind):
    picture = np.random.default_rng(0).integers(0, 255, (480, 640, 3), np.uint8)
    image = picture.tobytes() if kind == "raw" else cv2.imencode(kind, picture)[1].tobytes()
    payload = msgpack.packb({"width": 640, "image": image, "height": 480, "t_unix": None, "command": "frame"})
    command, camera = parse_command(payload), BusCamera(CameraConfig())
    assert command.image.obj is payload
    camera.push(command, 1.0)
    assert first_frame(camera).image.mean() == pytest.approx(picture.mean(), abs=1)


@given(st.integers(-40, 60), st.binary(max_size=4), st.integers(0, 4))
def test_a_large_command_that_is_damaged_is_refused_or_read_as_msgpack_reads_it(at, junk, cut):
    whole = msgpack.packb({"command": "frame", "width": 200, "image": bytes(120_000), "height": 200, "t_unix": 1.5})
    at %= len(whole)
    payload = whole[:at] + junk + whole[at + cut :]
    with suppress(AttentiondError):
        fields = unpack_command(payload)
        assert fields == msgpack.unpackb(payload)
