import json
import os
import pickle
from typing import ClassVar

import pytest

from attentiond.errors import AttentiondError
from attentiond.learning.files import Learned
from attentiond.validation import Number


class Weights(Learned):
    KIND: ClassVar[str] = "weights"
    values: tuple[Number, ...]


def test_what_is_saved_is_plain_json_with_a_version_and_comes_back(tmp_path):
    path = tmp_path / "weights.json"
    Weights(values=(1.0, 0.5)).save(path)
    assert json.loads(path.read_text()) == {"kind": "weights", "format": 1, "values": [1.0, 0.5]}
    assert list(tmp_path.iterdir()) == [path]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "edited").write_text(path.read_text(), encoding=encoding, newline="\r\n")
        assert Weights.load(tmp_path / "edited").values == (1.0, 0.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b'{"kind": "weights", "format": 1, "val', "not JSON"),
        (pickle.dumps({"kind": "weights"}), "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not a weights file"),
        (b'{"kind": "other", "format": 1}', "holds 'other'"),
        (b'{"kind": "weights", "format": 2, "values": []}', "has format 2"),
        (b'{"kind": "weights", "format": 1, "values": [NaN]}', "values.0: should be a finite"),
        (b'{"kind": "weights", "format": 1}', "values: is missing"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named_with_its_fault_and_left_as_it_is(tmp_path, content, cause):
    path = tmp_path / "weights.json"
    path.write_bytes(content)
    for use in (Weights.load, Weights(values=()).save):
        with pytest.raises(AttentiondError, match=cause) as refusal:
            use(path)
        assert str(path) in str(refusal.value)
    assert path.read_bytes() == content


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "weights.json"
    Weights(values=(1.0,)).save(path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(AttentiondError, match="No space"):
        Weights(values=(2.0,)).save(path)
    assert Weights.load(path).values == (1.0,)
    assert list(tmp_path.iterdir()) == [path]
