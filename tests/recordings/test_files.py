"""What a recording holds, what it never holds, and what is left of it after an accident."""

import base64
import json
import threading
import time
import tracemalloc

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from mcap.data_stream import RecordBuilder
from mcap.reader import make_reader
from mcap.records import Chunk
from mcap.writer import Writer

from actors.recorder import MAX_PICTURES, MAX_WAITING, Recorder
from attentiond import AttentiondError
from attentiond.config import Config, load_config
from attentiond.devices import Audio, Frame
from attentiond.recordings import index
from attentiond.recordings import writer as writing
from attentiond.recordings.channels import Picture, SoundBlock
from attentiond.recordings.configs import rerun_configs
from attentiond.recordings.reader import Recording
from attentiond.recordings.writer import Plan, RecordingWriter

IMAGE = np.full((48, 64, 3), (200, 100, 30), np.uint8)


def presence(seq):
    return {"t": seq / 10, "seq": seq, "id": 1, "event": "entered"}


def written(path, config=None, chunks=1, **plan):
    """Returns the file's size after each chunk."""
    writer = RecordingWriter(Plan(path, **plan), config or Config())
    sizes = [writer.path.stat().st_size]
    for seq in range(chunks):
        writer.publish("presence", presence(seq), seq / 10)
        writer.flush()
        sizes.append(writer.path.stat().st_size)
    writer.close()
    return sizes


def test_the_librarys_own_reader_finds_pictures_and_sound_as_foxglove_defines_them(tmp_path):
    recorder = Recorder(Plan(tmp_path / "a.mcap", pictures=True, sound=True), Config(), lambda: 1.0)
    samples = np.array(((0.5, 1.0, -1.0), (-0.25, 0.0, 2.0)), np.float32)
    recorder.hear(Frame(0.9, IMAGE))
    recorder.hear(Audio(0.95, samples, 7))
    recorder.close()
    with recorder.path.open("rb") as file:
        found = {schema.name: (schema, channel, each) for schema, channel, each in make_reader(file).iter_messages()}
    for schema, channel, message in found.values():
        assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
        assert json.loads(schema.data)["properties"]["data"]["contentEncoding"] == "base64"
        stamp = json.loads(message.data)["timestamp"]
        assert stamp["sec"] * 10**9 + stamp["nsec"] == message.publish_time == pytest.approx(time.time_ns(), abs=1e11)
    picture, sound = (json.loads(found[f"foxglove.{name}"][2].data) for name in ("CompressedImage", "RawAudio"))
    assert picture.keys() == {"timestamp", "frame_id", "data", "format"}
    assert (picture["format"], base64.b64decode(picture["data"])[:2]) == ("jpeg", b"\xff\xd8")
    assert sound.keys() == {"timestamp", "data", "format", "sample_rate", "number_of_channels"}
    assert (sound["format"], sound["sample_rate"], sound["number_of_channels"]) == ("pcm-s16", 16000, 2)
    assert np.frombuffer(base64.b64decode(sound["data"]), "<i2").tolist() == [16384, -8192, 32767, 0, -32768, 32767]

    frame, block = Recording(recorder.path).entries()
    assert (frame.t, frame.now, block.sequence) == (0.9, 1.0, 7)
    assert np.allclose(frame.content(Picture).image(), IMAGE, atol=3)
    assert np.allclose(block.content(SoundBlock).audio(0, 0).samples, samples.clip(-1, 1), atol=1e-4)
    assert recorder.path.stat().st_mode & 0o077 == 0


def test_pictures_and_sound_are_recorded_only_on_request(tmp_path):
    recorder = Recorder(Plan(tmp_path / "a.mcap"), Config(), lambda: 1.0)
    recorder.hear(Frame(0.9, IMAGE))
    recorder.hear(Audio(0.95, np.zeros((1, 512), np.float32), 0))
    recorder.publish("presence", presence(0))
    recorder.close()
    assert [entry.channel for entry in Recording(recorder.path).entries()] == ["presence"]


def test_a_stalled_disk_costs_messages_and_shows_in_health_but_holds_nobody_up(tmp_path, monkeypatch):
    now, stalled, freed = [0.0], threading.Event(), threading.Event()
    recorder = Recorder(Plan(tmp_path / "a.mcap", pictures=True), Config(), lambda: now[0])
    monkeypatch.setattr(RecordingWriter, "flush", lambda self: stalled.set() or freed.wait())
    recorder.publish("presence", presence(0))
    assert stalled.wait(30)
    recorder.publish("presence", presence(1))
    assert recorder.faults() == ()
    now[0] = 2.0
    assert recorder.faults() == ("the recording is more than a second behind",)
    for seq in range(2, 3000):
        recorder.hear(Frame(seq, IMAGE))
        recorder.publish("presence", presence(seq))
    assert "leaves messages out" in recorder.faults()[0]
    freed.set()
    recorder.close()
    channels = [entry.channel for entry in Recording(recorder.path).entries()]
    assert (len(channels), channels.count(Picture.NAME)) == (MAX_WAITING + 1, MAX_PICTURES)
    assert recorder.dropped == 2 + 2 * 2998 - len(channels)


def test_a_message_that_cannot_be_written_is_a_fault_and_the_recording_goes_on(tmp_path):
    recorder = Recorder(Plan(tmp_path / "a.mcap", pictures=True), Config(), lambda: 1.0)
    recorder.hear(Frame(0.9, np.zeros((4, 4, 7), np.uint8)))
    recorder.publish("presence", presence(0))
    recorder.close()
    assert "failed on a message" in recorder.faults()[0]
    assert [entry.channel for entry in Recording(recorder.path).entries()] == ["presence"]


def test_no_secret_of_the_config_reaches_the_file(tmp_path):
    camera = "rtsp://admin:SECRET1@camera.invalid/SECRET2?key=SECRET3"
    settings = f"camera.source={camera}", "microphone.source=http://microphone.invalid/SECRET4", "bus.keys=/SECRET5"
    settings += "dashboard.token=SECRET6SECRET6SECRET6", "models.url=https://me:SECRET7@hub.invalid/", "weights.faces=2"
    writer = RecordingWriter(Plan(tmp_path / "a.mcap"), load_config(None, settings))
    writer.publish("health", {"t": 0, "seq": 0, "faults": ["lost rtsp://***@camera.invalid/SECRET2 just now"]}, 0)
    writer.close()
    recording = Recording(writer.path)
    assert b"SECRET" not in writer.path.read_bytes() + b"".join(entry.data for entry in recording.entries())
    assert (recording.config().weights.faces, recording.config().microphone.in_use) == (2, True)


def test_a_rig_comes_back_as_it_was_and_another_config_file_changes_all_but_the_rig(tmp_path):
    region = "regions=[{name='tv', azimuth_deg=[20, 45], ignore=['faces']}]"
    rig = "head.driver=bus", "head.tilt=false", "camera.hfov_deg=80", "microphone.source=x", "microphone.preset=ears"
    live = load_config(None, (*rig, region, "weights.faces=0"))
    written(tmp_path / "a.mcap", live)
    recorded = Recording(tmp_path / "a.mcap").config()
    assert (recorded.head, recorded.regions, recorded.weights) == (live.head, live.regions, live.weights)
    assert recorded.microphone.positions_m == live.microphone.positions_m

    same, other, in_vain = rerun_configs(recorded, {"log": {"level": "warning"}}, afresh=False)
    assert (same, in_vain) == (other, [])
    given = {"Head": {"driver": "dynamixel"}, "microphone": {"preset": "respeaker_2mic"}}
    _, other, in_vain = rerun_configs(recorded, given, afresh=True)
    assert (other.weights.faces, other.regions, other.camera.hfov_deg) == (6, (), 80)
    assert (other.head.driver, other.microphone.baffle, in_vain) == ("bus", "open", ["head.driver"])
    assert not rerun_configs(recorded, {"microphone": {"source": "none"}}, afresh=False)[1].microphone.in_use


def test_nothing_is_overwritten_unasked_and_only_a_recording_when_asked(tmp_path):
    written(first := tmp_path / "a.mcap", chunks=3)
    before = first.read_bytes()
    with pytest.raises(AttentiondError, match="exists"):
        written(first)
    assert first.read_bytes() == before
    written(first, overwrite=True)
    assert len(list(Recording(first).entries())) == 1

    (video := tmp_path / "visit.mp4").write_text("footage")
    with pytest.raises(AttentiondError, match="not a recording"):
        written(video, overwrite=True)
    assert video.read_text() == "footage"
    with pytest.raises(AttentiondError, match="no folder"):
        written(tmp_path / "absent" / "a.mcap")
    written(tmp_path)
    assert len(list(tmp_path.glob("2*.mcap"))) == 1


def test_a_file_that_is_cut_off_anywhere_gives_every_whole_chunk(tmp_path):
    sizes = written(whole := tmp_path / "whole.mcap", chunks=6)
    content = whole.read_bytes()

    @given(st.integers(sizes[0], len(content) - 1), st.sampled_from((0, 5000)))
    def check(size, zeros):
        """After a power cut, a file may end in zeros."""
        (cut := tmp_path / "cut.mcap").write_bytes(content[:size] + bytes(zeros))
        recording = Recording(cut)
        seqs = [message["seq"] for message in recording.messages("presence")]
        assert seqs == list(range(len(seqs)))
        assert len(seqs) >= sum(end <= size for end in sizes[1:])
        assert recording.cut_off

    check()


def test_what_cannot_be_read_gets_one_reason(tmp_path, monkeypatch):
    def reason(path):
        with pytest.raises(AttentiondError) as raised:
            list(Recording(path).messages("presence"))
        return str(raised.value)

    path = tmp_path / "a.mcap"
    assert "there is no file" in reason(path)
    path.write_text("{}")
    assert "not an MCAP file" in reason(path)
    with path.open("wb") as file:
        foreign = Writer(file)
        foreign.start()
        foreign.finish()
    assert "not one of attentiond's" in reason(path)

    sizes = written(path, chunks=6, overwrite=True)
    content = bytearray(path.read_bytes())
    content[sizes[3] + 80] ^= 0xFF
    path.write_bytes(content)
    assert "damaged after 0.2 s" in reason(path)

    monkeypatch.setattr(writing, "FORMAT", 2)
    written(path, overwrite=True)
    assert "has format '2', and this version reads format 1" in reason(path)


def test_a_long_recording_takes_no_more_memory_and_still_has_its_index(tmp_path):
    writer = RecordingWriter(Plan(tmp_path / "a.mcap"), Config())
    held = []
    tracemalloc.start()
    for seq in range(600):
        writer.publish("presence", presence(seq), seq / 10)
        writer.flush()
        if seq in (99, 599):
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    writer.close()
    assert held[1] - held[0] < 20_000
    assert list(tmp_path.iterdir()) == [writer.path]
    with writer.path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        chunks = reader.get_summary().chunk_indexes
        late = reader.iter_messages(starting_at=chunks[590].message_start_time)
        assert (len(chunks), [message.sequence for *_, message in late]) == (600, list(range(590, 600)))


def test_a_recording_too_long_for_an_index_is_whole_without_one(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "MAX_BYTES", 500)
    written(path := tmp_path / "a.mcap", chunks=20)
    with path.open("rb") as file:
        reader = make_reader(file)
        assert (reader.get_summary().chunk_indexes, len(list(reader.iter_messages()))) == ([], 20)


def test_a_chunk_that_is_larger_than_it_says_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr("attentiond.recordings.reader.MAX_CHUNK_BYTES", 2**20)
    start = written(path := tmp_path / "a.mcap", chunks=0)[0]
    Chunk("zstd", zstandard.compress(bytes(2**21)), 0, 0, 0, uncompressed_size=100).write(builder := RecordBuilder())
    path.write_bytes(path.read_bytes()[:start] + builder.end())
    with pytest.raises(AttentiondError, match="a chunk of more than 1 MiB"):
        list(Recording(path).entries())
