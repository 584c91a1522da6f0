"""The runs of abuse.sh."""

import math
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from abuses import ABUSES, QUIET
from bystanders import PLAYERS_PER_WORLD, play_beside, set_scene
from harness import Server, allow_many_files
from transports import TRANSPORTS

CROWD, SECONDS, WORLDS, TICK_RATE = 1000, 4, 3, 60
CORES = sorted(os.sched_getaffinity(0))


def p99(times):
    return times[math.ceil(0.99 * len(times)) - 1]


def measure_idleness():
    with Server(plain=True) as server:
        time.sleep(1)
        used, began = server.processor_seconds(), time.monotonic()
        time.sleep(SECONDS)
        share = (server.processor_seconds() - used) / (time.monotonic() - began)
        print(f"An idle server takes {share:.2%} of a core, and {server.memory() / (1 << 20):.1f} MiB.\n")


def measure(abuse):
    """The server's loop has a core to itself. Its other threads share the next with the swarm and the abuse."""
    with (tempfile.TemporaryDirectory() as folder,
          set_scene(abuse, Path(folder), CROWD, SECONDS, in_earnest=True) as scene):
        scene.host.call("world.destroy", world=scene.host.world())  # starts the threads that build levels
        os.sched_setaffinity(scene.server.process.pid, CORES[:1])
        return play_beside(abuse, scene, WORLDS * PLAYERS_PER_WORLD)


def print_row(name, transport, ticks, quiet):
    kept = ticks["ticks"] / (ticks["uptime"] * WORLDS * TICK_RATE)
    tick = p99(ticks["tick_ms"])
    print(f"| {name} | {transport} | {tick:.3f} | {tick / p99(quiet['tick_ms']):.1f}× "
          f"| {kept:.0%} | {ticks['late_ticks']} | {p99(ticks['delay_ms']):.1f} | {ticks['delay_ms'][-1]:.1f} "
          f"| {ticks['verdict_ms']['p99']:.1f} | {ticks['cpu_seconds'] / ticks['uptime']:.2f} |", flush=True)


allow_many_files()
os.sched_setaffinity(0, CORES[-1:])
measure_idleness()
print("| Beside | Match on | Tick, p99 ms | Of quiet | Ticks kept | Late ticks | Delay, p99 ms | Delay, most ms "
      "| Verdict, p99 ms | Cores |\n" + "|---" * 10 + "|")
chosen = {name: abuse for name, abuse in ABUSES.items() if any(word in name for word in sys.argv[1:] or [""])}
failed = []
for transport in TRANSPORTS:
    if kinds := {name: abuse for name, abuse in chosen.items() if abuse.transport == transport}:
        quiet = measure(QUIET._replace(transport=transport))
        print_row("nothing", transport, quiet, quiet)
        for name, abuse in kinds.items():
            try:
                print_row(name, transport, measure(abuse), quiet)
            except (AssertionError, OSError):
                traceback.print_exc()
                failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
