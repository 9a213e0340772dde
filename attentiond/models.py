"""The model cache: fetches the networks once, and checks each file whenever it is loaded."""

import hashlib
import os
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

import platformdirs

from attentiond.errors import AttentiondError
from attentiond.redaction import without_secrets


class Wheel(NamedTuple):
    """It is only unpacked, so one platform's build serves every machine."""

    requirement: str
    sha256: str


MEDIAPIPE = Wheel("mediapipe==0.10.21", "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3")
"""Google's own (Apache-2.0)."""
SILERO = Wheel("silero-vad==6.3", "4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90")
"""Silero's own (MIT)."""
WHEEL_TAGS = ("--platform", "manylinux_2_28_x86_64", "--python-version", "3.11", "--implementation", "cp")
DOWNLOAD_TIMEOUT_S = 60

SPEECH_MODEL = "silero_vad.onnx"
SHA256 = {
    "face_detection_full_range_sparse.tflite": "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    "face_landmark_with_attention.tflite": "e06a804e0144f9929eda782122916b35d60c697c3c9344013ca2bbe76a6ce2b4",
    "hand_landmark_lite.tflite": "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
    "pose_landmark_full.tflite": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    SPEECH_MODEL: "f6f4407b41e05e277e7f5cfd9b9ae957b1dfe763c6076a934734c0b448e09b31",
}


def default_folder() -> Path:
    return Path(os.environ.get("ATTENTIOND_MODELS") or platformdirs.user_cache_path("attentiond") / "models")


@dataclass(frozen=True, slots=True)
class ModelStore:
    """A folder of networks. What it lacks comes from `url`, or else from the makers' wheel."""

    folder: Path = field(default_factory=default_folder)
    url: str | None = None

    def load(self, name: str) -> bytes:
        path = self.folder / name
        try:
            if not path.exists():
                siblings = (other for other in SHA256 if _wheel_of(other) == _wheel_of(name))
                self.fetch([other for other in siblings if not (self.folder / other).exists()])
            content = path.read_bytes()
        except OSError as error:
            raise AttentiondError(f"cannot get the model {path}: {error}") from error
        if not _intact(name, content):
            raise AttentiondError(f"the model {path} is corrupt (wrong sha256): run 'attentiond models --repair'")
        return content

    def damaged(self) -> list[str]:
        """The files that are in the folder, but are not what they should be."""
        present = [name for name in SHA256 if (self.folder / name).exists()]
        return [name for name in present if not _intact(name, (self.folder / name).read_bytes())]

    def fetch(self, names: list[str]) -> None:
        """Download files. Each appears in the folder whole and checked, or not at all."""
        self.folder.mkdir(parents=True, exist_ok=True)
        print(f"Fetching {len(names)} networks into {self.folder}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            contents = _from_hub(self.url, names) if self.url else _from_wheels(Path(scratch), names)
            for name, content in contents.items():
                if not _intact(name, content):
                    raise AttentiondError(f"the downloaded model {name} has the wrong sha256")
                Path(scratch, name).write_bytes(content)
                Path(scratch, name).replace(self.folder / name)


def _wheel_of(name: str) -> Wheel:
    return SILERO if name == SPEECH_MODEL else MEDIAPIPE


def _intact(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]


def _from_hub(url: str, names: list[str]) -> dict[str, bytes]:
    contents = {}
    for name in names:
        print(f"  {name}", file=sys.stderr)
        try:
            with urllib.request.urlopen(f"{url.rstrip('/')}/{name}", timeout=DOWNLOAD_TIMEOUT_S) as response:
                contents[name] = response.read()
        except (HTTPException, ValueError) as error:  # whose text may quote a password
            raise AttentiondError(f"cannot download from {without_secrets(url)}: {type(error).__name__}") from None
    return contents


def _from_wheels(scratch: Path, names: list[str]) -> dict[str, bytes]:
    requirement = scratch / "requirement.txt"
    requirement.write_text("".join(f"{pin} --hash=sha256:{sha256}\n" for pin, sha256 in set(map(_wheel_of, names))))
    download = ["download", "--no-deps", "--only-binary=:all:", *WHEEL_TAGS, "-r", str(requirement), "-d", str(scratch)]
    # pip shows its progress on its standard output, which must not mix with ours.
    pip = subprocess.run([sys.executable, "-m", "pip", *download], stdout=2, stderr=subprocess.PIPE, text=True)
    if pip.returncode:
        cause = pip.stderr.strip().rpartition("\n")[2]
        raise AttentiondError(f"cannot download the networks ({cause}): without a network, set models.folder")
    contents: dict[str, bytes] = {}
    for path in scratch.glob("*.whl"):
        with zipfile.ZipFile(path) as wheel:
            contents |= {
                Path(member).name: wheel.read(member) for member in wheel.namelist() if Path(member).name in names
            }
    return contents
