"""The run of churn.sh. Its argument is its length in seconds."""

import collections
import contextlib
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, SECRET, Server, eventually, program, token
from transports import TRANSPORTS, connect

SECONDS = float(sys.argv[1])
MIB = 1 << 20
ALLOWED_GROWTH = MIB // 2  # from the second quarter's median to the last's: under 100 bytes for each who came between
PLAYERS, PER_WORLD, SWARM_SECONDS = 9, 3, 3
NETWORKS = [[], ["--rtt", "80", "--jitter", "15", "--loss", "2"], ["--cheaters", "6"]]
KILLED_EVERY = 7  # a killed swarm says no goodbye, and leaves its worlds to time out


def send_swarms(server, folder, transport, end):
    counts = collections.Counter()
    address = f"127.0.0.1:{server.ports['http' if transport == 'ws' else transport]}"
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):
        flags = ["--server", address, "--transport", transport, "--secret-file", folder / "secret", "--seed", seed,
                 "--players", PLAYERS, "--per-world", PER_WORLD, "--seconds", SWARM_SECONDS, "--shot-rate", 5, "--json"]
        command = [program("hitd-swarm", plain=True), *map(str, flags), *NETWORKS[seed % len(NETWORKS)]]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as swarm:
            if seed % KILLED_EVERY == 0:
                time.sleep(SWARM_SECONDS / 2)
                swarm.kill()
                counts["killed swarms"] += 1
            else:
                report = json.loads(swarm.communicate()[0])
                counts.update({"players": report["connected"], "shots": report["fired"], "worlds": PLAYERS // PER_WORLD,
                               "failed swarms": int(swarm.returncode != 0)})
    return counts


def send_visitors(server, end):
    """What a swarm does not do: pass through a world that lasts, leave before `hello`, and load a level by its name."""
    counts = collections.Counter()
    host = server.connect("host", token=token(role="host"), events=False)
    while time.monotonic() < end:
        host.call("world.create", world="imported", level="arena")
        for transport, role in itertools.product(TRANSPORTS, ("player", "spectator", None)):
            once = str(uuid.uuid4())
            visitor = connect(server, transport, role, token=token(role=role, sub=once, jti=once, exp=time.time() + 30))
            if role:
                visitor.call("world.join")
                visitor.call("level.get")
            if role == "player":
                visitor.call("fire", weapon="rocket", direction=[1, 0, 0])
                counts.update(["players", "shots"])
            visitor.socket.close()
            server.clients.remove(visitor)
            time.sleep(0.1)
        host.call("world.destroy", world="imported")
        counts["worlds"] += 1
    host.socket.close()
    return counts


def watch(server, folder, end):
    """Returns the server's memory in each second."""
    samples = []
    while time.monotonic() < end:
        samples.append(server.memory())
        if len(samples) % 60 == 0:
            print(f"minute {len(samples) // 60}: {statistics.median(samples[-60:]) / MIB:.2f} MiB, "
                  f"{server.open_files()} descriptors", flush=True)
        for recording in (folder / "recordings").iterdir():
            recording.unlink()
        time.sleep(1)
    return samples


def end_abandoned_worlds(server):
    host = server.connect("host", token=token(role="host"))
    for name in {each["world"] for each in host.call("world.list")["worlds"]} - {"default"}:
        host.send([2, "world.destroy", [{"world": name}]])
    eventually(lambda: host.call("stats")["connections"] == 1)
    host.socket.close()


def churn(server, folder):
    eventually(lambda: any((folder / "recordings").iterdir()))
    files, end = server.open_files(), time.monotonic() + SECONDS
    with ThreadPoolExecutor(len(TRANSPORTS) + 1) as pool:
        senders = [pool.submit(send_swarms, server, folder, transport, end) for transport in TRANSPORTS]
        senders.append(pool.submit(send_visitors, server, end))
        samples = watch(server, folder, end)
    counts = sum((sender.result() for sender in senders), collections.Counter())
    end_abandoned_worlds(server)
    with contextlib.suppress(AssertionError):
        eventually(lambda: server.open_files() <= files)

    quarter = len(samples) // 4
    early, late = statistics.median(samples[quarter : 2 * quarter]), statistics.median(samples[-quarter:])
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    print(f"memory: {early / MIB:.2f} MiB in the second quarter, {late / MIB:.2f} MiB in the last")
    print(f"descriptors: {files} before, {server.open_files()} after")
    assert late - early <= ALLOWED_GROWTH, "the server's memory grew"
    assert server.open_files() <= files, "the server kept a descriptor"
    assert not counts["failed swarms"], "a swarm failed"


with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    (scratch / "secret").write_text(SECRET)
    shutil.copy(ROOT / "server/levels/arena.json", scratch)
    with Server("--secret-file", scratch / "secret", "--levels", scratch, "--record", scratch / "recordings",
                plain=True, stderr=subprocess.DEVNULL) as started:
        churn(started, scratch)
