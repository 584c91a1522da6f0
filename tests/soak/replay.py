"""The runs of replay.sh. Its arguments: the folder of programs, the baseline hitd, seconds a run, and pairs of runs."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAMS, BASELINE, SECONDS, PAIRS = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])
HITD = PROGRAMS / "hitd"
BAD_NETWORK = ["--rtt", "120", "--jitter", "20", "--loss", "2"]


def play(hitd: Path, folder: Path | None, *flags: str, transport: str = "udp", crash: bool = False) -> Any:
    """Runs a swarm on a new server, and returns its report. With `crash`, the server is killed in the midst."""
    ports = ["--tcp-port", "0", "--udp-port", "0", "--http-port", "0"]
    record = ["--record", str(folder)] if folder else []
    with subprocess.Popen([hitd, *ports, *record], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            addresses = dict(word.split("=") for word in server.stdout.readline().decode().split()[2:])
            swarm = subprocess.Popen(
                [PROGRAMS / "hitd-swarm", "--server", addresses["http" if transport == "ws" else transport], "--json",
                 "--transport", transport, "--seconds", SECONDS, *BAD_NETWORK, *flags], stdout=subprocess.PIPE)
            if crash:
                time.sleep(0.8 * float(SECONDS))
                server.kill()
                swarm.terminate()
            return json.loads(swarm.communicate()[0])
        finally:
            server.terminate()


def replay(path: Path, *flags: str) -> tuple[str, float, int]:
    """What it printed, the seconds that it took, and its peak memory in KiB. It must find no difference."""
    command = ["/usr/bin/time", "-f", "%M", str(PROGRAMS / "hitd-replay"), str(path), *flags]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout, time.perf_counter() - began, int(done.stderr)


def largest(folder: Path) -> Path:
    return max(folder.iterdir(), key=os.path.getsize)


def check(scratch: Path) -> None:
    sets = [name for name in ("scalar", "sse2", "avx2", "avx512", "neon")
            if subprocess.run([HITD, "--simd", name, "--version"], capture_output=True).returncode == 0]
    for transport, crash in ("udp", True), ("tcp", False), ("ws", False):
        folder = scratch / transport
        play(HITD, folder, "--players", "60", "--per-world", "20", "--cheaters", "6", transport=transport, crash=crash)
        reports = [replay(path, "--simd", name)[0] for name in sets for path in folder.iterdir()]
        assert all(("cut short" in report) == crash for report in reports)
        shots = sum(int(report.split()[-2]) for report in reports) // len(sets)
        assert shots > 0
        print(f"{transport}{', after kill -9' if crash else ''}: {shots} shots the same on {', '.join(sets)}")


def measure_cost(scratch: Path) -> None:
    for per_world in "20", "200":
        flags = "--players", "200", "--per-world", per_world
        pairs = [(play(BASELINE, None, *flags)["server_cpu"], play(HITD, scratch / per_world, *flags)["server_cpu"])
                 for _ in range(PAIRS)]
        replay(largest(scratch / per_world))
        added = sorted(100 * (full / bare - 1) for bare, full in pairs)
        written = sum(map(os.path.getsize, (scratch / per_world).iterdir())) / PAIRS / float(SECONDS)
        print(f"200 players, {per_world} a world: recording and keeping shots add {statistics.median(added):.1f}% "
              f"({added[0]:.1f} to {added[-1]:.1f}) to {statistics.median(bare for bare, _ in pairs):.3f} cores, "
              f"and write {written / 1e6:.2f} MB/s")


def measure_replay(scratch: Path) -> None:
    whole, half = largest(scratch / "20"), scratch / "half"
    half.write_bytes(whole.read_bytes()[:os.path.getsize(whole) // 2])
    for path in half, whole:
        report, took, memory = sorted((replay(path) for _ in range(5)), key=lambda run: run[1])[2]
        seconds = float(re.findall(r"ticks in ([\d.]+) s", report)[0])
        print(f"20 players for {seconds} s: replayed {seconds / took:.0f} times faster than real time, in {memory} KiB")


with tempfile.TemporaryDirectory() as temporary:
    for stage in check, measure_cost, measure_replay:
        stage(Path(temporary))
