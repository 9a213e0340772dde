from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentiond.config import Config, load_config
from attentiond.errors import AttentiondError

CLEAN = """\
[camera]
mount = "base"
hfov_deg = 70

[head]
tilt = { max_deg = 20 }

[[regions]]
name = "télé"
azimuth_deg = [20, 45]
ignore = ["faces"]
"""


def load(tmp_path, content, *settings):
    path = tmp_path / "robot.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(path, settings)


def test_what_a_file_leaves_out_keeps_its_default(tmp_path):
    config = load(tmp_path, CLEAN)
    assert (config.camera.hfov_deg, config.camera.latency_ms) == (70, 50)
    assert (config.head.tilt.min_deg, config.head.tilt.max_deg, config.head.pan.max_deg) == (-35, 20, 90)
    assert config.regions[0].name == "télé"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("[camera]", "[Camera]").replace('mount = "base"', 'MOUNT = "Base"').replace("faces", "Faces"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


def test_numbers_and_names_may_be_typed_loosely():
    config = load_config(
        None, ["camera.hfov_deg=70.", "weights.faces=.5", "regions=[{name=' tv ', azimuth_deg=[0, 9]}]"]
    )
    assert (config.camera.hfov_deg, config.weights.faces, config.regions[0].name) == (70, 0.5, "tv")


def test_settings_win_over_the_file_and_keep_the_rest_of_a_table(tmp_path):
    config = load(tmp_path, CLEAN, "Head.tilt.min_deg=-5", "camera.source=my clip.mp4", "weights.bias_color=#00ff00")
    assert (config.head.tilt.min_deg, config.head.tilt.max_deg) == (-5, 20)
    assert (config.camera.source, config.weights.bias_color) == ("my clip.mp4", "#00ff00")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("camera.hfov=60", "unknown key 'camera.hfov': did you mean 'hfov_deg'"),
        ("camra.fps=10", "did you mean 'camera'"),
        ("camera.fps=fast", "camera.fps: should be a valid number, not 'fast'"),
        ("camera.fps=true", "camera.fps"),
        ("camera.hfov_deg=nan", "camera.hfov_deg"),
        ("camera.mount=chest", "'head' or 'base'"),
        ("camera.source=-1", "camera.source"),
        ("camera=3", "camera: should be a table"),
        ("head.pan.min_deg=100", "min_deg (100) is above max_deg (90)"),
        ("weights.faces=-1", "weights.faces"),
        ("weights.bias_color=rde", "did you mean 'red'"),
        ("bus.publish=tcp://0.0.0.0:5870", "not a loopback address"),
        ("bus.command=tcp://*:5871", "not a loopback address"),
        ("bus.command=5871", "bus.command"),
        ('regions=[{name = "tv"}]', "give 'tv' one of"),
        ('regions=[{name = "tv", box = [0, 0, 9, 9]}, {name = "TV", box = [0, 0, 9, 9]}]', "two regions are named"),
        ("camera.fps", "expected key=value"),
        ("regions=[{name=101, azimuth_deg=[0, 9]}]", "not 101: put it in quotes"),
    ],
)
def test_a_wrong_key_or_value_is_named(setting, words):
    with pytest.raises(AttentiondError) as error:
        load_config(None, [setting])
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[camera\n", "line 1"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**21, "larger than"),
        ("[camera]\nfps = 10\nFPS = 20", "given twice"),
    ],
    ids=["syntax", "utf-16", "nesting", "size", "twice"],
)
def test_a_broken_file_says_why(tmp_path, content, words):
    with pytest.raises(AttentiondError, match=words):
        load(tmp_path, content)


@given(
    st.sampled_from(["camera.source", "camera.rpy_deg", "head.pan", "regions", "bus.publish", "models.url", "x"]),
    st.text(),
)
def test_any_setting_gives_a_config_or_one_line(key, text):
    try:
        outcome = load_config(None, [f"{key}={text}"])
    except AttentiondError as error:
        outcome = str(error)
    assert isinstance(outcome, Config) or (outcome.startswith("config: ") and "\n" not in outcome)


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("configs/*.toml")), ids=lambda path: path.name)
def test_the_shipped_configs_load(path):
    assert load_config(path) != Config()
