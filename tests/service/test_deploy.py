"""The unit file, and the caches that it relies on."""

import errno
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import Mock

import numba
import pytest
import yaml

from attentiond.arrays import kernel
from attentiond.cli.doctor.servos import ADAPTERS

UNIT = Path(__file__).parents[2] / "deploy" / "attentiond.service"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_finds_the_unit_sound_and_well_confined(tmp_path):
    (unit := tmp_path / UNIT.name).write_text(
        UNIT.read_text().replace("/opt/attentiond/bin/attentiond", sys.executable)
    )
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, UNIT.name in verified.stderr) == (0, False)
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20", unit], check=True)


def test_the_unit_and_the_container_bound_memory_and_forbid_swap():
    assert {"MemoryMax=2G", "MemorySwapMax=0"} <= set(UNIT.read_text().splitlines())
    for service in yaml.safe_load((UNIT.parent / "compose.yaml").read_text())["services"].values():
        assert service["mem_limit"] == service["memswap_limit"] == "2g"


def test_a_thread_that_comes_back_from_a_library_as_the_command_ends_does_not_abort_it():
    program = """
import sys, threading, time, cv2, numpy
from attentiond.cli.process import sparing_stranded_threads
def blur():
    while True:
        cv2.blur(numpy.zeros((500, 500)), (9, 9))
class SlowToTearDown:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)
sys.modules["slow"] = SlowToTearDown()
with sparing_stranded_threads():
    threading.Thread(target=blur, daemon=True).start()
    time.sleep(0.05)
    print("all is said", end="")
    sys.exit(3)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (3, "all is said", "")


def double(x):
    return 2 * x


def test_a_kernel_cache_that_is_torn_or_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    def from_the_cache():
        compiled = kernel(double)
        assert compiled(21) == 42
        return bool(compiled.stats.cache_hits)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert [from_the_cache(), from_the_cache()] == [False, True]
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    assert [from_the_cache(), from_the_cache()] == [False, True]
    monkeypatch.setattr(tempfile, "TemporaryFile", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
    assert not from_the_cache()


def test_the_unit_leaves_alsa_the_memory_through_which_programs_share_a_microphone():
    assert not {"PrivateIPC", "RemoveIPC"} & {line.partition("=")[0] for line in UNIT.read_text().splitlines()}


def test_modemmanager_is_kept_off_every_adapter_that_doctor_knows():
    rules = (UNIT.parent / "70-attentiond.rules").read_text()
    spared = re.findall(r'idVendor}=="(\w+)", ATTRS{idProduct}=="(\w+)".*ID_MM_DEVICE_IGNORE}="1"', rules)
    assert {(int(vendor, 16), int(product, 16)) for vendor, product in spared} == ADAPTERS
