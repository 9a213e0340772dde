"""What recording costs, what a kill loses, and how a rerun compares with itself and with the live run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from attentiond.recordings.reader import Recording
from benchmarks.daemon import Daemon

SETTLE_S = 3.0
CASES = {"off": None, "topics": (), "everything": ("--record-pictures", "--record-sound")}


def measure(data: Path, spell_s: float = 20.0, reruns: int = 3) -> dict[str, float]:
    """In the simulated room, with four microphones. Each case is a new daemon on the same seed, and ends in a kill."""
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for case, options in CASES.items():
            path = Path(folder, f"{case}.mcap")
            figures |= {f"{case}_{name}": value for name, value in _spell(path, options, spell_s).items()}
        reports = [_rerun(path, hash_seed) for hash_seed in range(reruns)]
    for case in ("topics", "everything"):
        figures[f"{case}_adds_cpu"] = figures[f"{case}_cores"] / figures["off_cores"] - 1
    return figures | {
        "reruns": reruns,
        "distinct_reruns": len({json.dumps(report["decisions"]) for report in reports}),
        "rerun_agrees_with_live": 1 - reports[0]["changed_s"] / reports[0]["duration_s"],
    }


def _spell(path: Path, options: tuple[str, ...] | None, spell_s: float) -> dict[str, float]:
    with Daemon(*(() if options is None else ("--record", path, *options))) as daemon:
        time.sleep(SETTLE_S)
        cpu_s, started = daemon.cpu_s(), time.monotonic()
        time.sleep(spell_s)
        figures = {"cores": (daemon.cpu_s() - cpu_s) / (time.monotonic() - started)}
        status = daemon.client.send("status")
        daemon.process.kill()
    figures |= {name: status[name] for name in ("frames_dropped", "max_decision_gap_s")}
    if options is not None:
        last_t = max(entry.now for entry in Recording(path).entries())
        figures |= {"kill_loses_s": status["t"] - last_t, "mb_a_minute": path.stat().st_size / 1e6 * 60 / last_t}
    return figures


def _rerun(path: Path, hash_seed: int) -> dict:
    command = [sys.executable, "-m", "attentiond", "replay", path, "--against-live", "--json"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": str(hash_seed)}))
