"""Files as cameras, phones and editors write them."""

import struct

import av
import cv2
import numpy as np
import pytest

from attentiond.cli.analyze import analyze_file
from attentiond.config import Config
from drivers.footage import UnreadableFootage, read_footage
from drivers.soundtrack import read_samples

FPS, SECONDS, RATE_HZ = 25, 3, 16000
PICTURE = cv2.resize(np.random.default_rng(0).integers(0, 255, (3, 4, 3), np.uint8), (64, 48))


def film(path, layout="mono", sound_s=SECONDS):
    rng = np.random.default_rng(0)
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate=FPS, width=64, height=48)
        audio = container.add_stream("mp2", rate=RATE_HZ, layout=layout)
        for step in range(FPS * sound_s):
            if step < FPS * SECONDS:
                container.mux(video.encode(av.VideoFrame.from_ndarray(np.roll(PICTURE, step, 1), format="bgr24")))
            hiss = rng.normal(0, 0.1, (audio.layout.nb_channels, RATE_HZ // FPS)).astype(np.float32)
            block = av.AudioFrame.from_ndarray(hiss, format="fltp", layout=layout)
            block.sample_rate, block.pts = RATE_HZ, step * hiss.shape[1]
            container.mux(audio.encode(block))
        container.mux([*video.encode(), *audio.encode()])
    return path


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4", "a.ts"])
def test_frames_have_their_times_in_any_container_though_the_sound_goes_on(name, tmp_path):
    times = [frame.t for frame in read_footage(film(tmp_path / name, sound_s=SECONDS + 2))]
    assert times == pytest.approx(np.arange(FPS * SECONDS) / FPS, abs=0.002)


@pytest.mark.parametrize("name", ["a.avi", "a.mkv"])
def test_a_cut_off_video_with_sound_does_not_pass_for_whole(name, tmp_path):
    whole = (path := film(tmp_path / name)).read_bytes()
    path.write_bytes(whole[: len(whole) * 6 // 10])
    with pytest.raises(UnreadableFootage, match=r"cut off, and should last 3\.\d s"):
        list(read_footage(path))


@pytest.mark.parametrize(("first", "second", "channels"), [("mono", "stereo", 1), ("stereo", "mono", 2)])
def test_joined_files_may_differ_in_their_channels(first, second, channels, tmp_path):
    parts = [film(tmp_path / f"{layout}.ts", layout=layout).read_bytes() for layout in (first, second)]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    samples = read_samples(joined)
    assert samples.shape == (channels, pytest.approx(2 * SECONDS * RATE_HZ, rel=0.03))
    assert samples[:, -RATE_HZ:].std(axis=1).min() > 0.03


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_and_mirrored_as_its_tag_says(orientation, tmp_path):
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, orientation, 0)
    plain = cv2.imencode(".jpg", PICTURE)[1].tobytes()
    (path := tmp_path / "a.jpg").write_bytes(plain[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + plain[2:])
    assert cv2.absdiff(next(read_footage(path)).image, cv2.imread(str(path))).mean() < 5


def test_a_scanners_uneven_dpi_does_not_stretch_a_picture(tmp_path):
    scanned = bytearray(cv2.imencode(".jpg", PICTURE)[1])
    struct.pack_into(">BHH", scanned, scanned.index(b"JFIF\0") + 7, 1, 300, 72)
    (path := tmp_path / "a.jpg").write_bytes(scanned)
    assert next(read_footage(path)).image.shape == PICTURE.shape


def test_a_tiff_that_cannot_be_decoded_does_not_pass_for_a_dark_room(tmp_path):
    jpeg = cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_JPEG, cv2.IMWRITE_TIFF_ROWSPERSTRIP, 48
    cv2.imwrite(str(tmp_path / "plain.tif"), PICTURE)
    cv2.imwrite(str(tmp_path / "jpeg.tif"), PICTURE, jpeg)
    assert (next(read_footage(tmp_path / "plain.tif")).image == PICTURE).all()
    with pytest.raises(UnreadableFootage, match="JPEG compression"):
        next(read_footage(tmp_path / "jpeg.tif"))


def test_even_a_single_pixel_gets_its_annotated_video(tmp_path):
    cv2.imwrite(str(path := tmp_path / "a.png"), PICTURE[:1, :1])
    folder = analyze_file(path, tmp_path, Config(), video=True)
    assert next(read_footage(folder / "annotated.mp4")).image.shape == (2, 2, 3)
