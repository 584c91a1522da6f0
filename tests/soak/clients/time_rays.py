"""Times a million rays from Python against the CPU time that the server spends on the same call."""

import asyncio
import statistics
import sys
import time

import hitd
from harness import Server
from million_rays import make_rays

ROUNDS = 9
MOST_RATIO = 1.5


def measure(name, call, cast):
    rounds = []
    for _ in range(ROUNDS):
        before, start = call("stats")["cpu_seconds"], time.perf_counter()
        cast()
        waited = time.perf_counter() - start
        served = call("stats")["cpu_seconds"] - before
        rounds.append((waited / served, waited, served))
    ratio, waited, served = statistics.median_low(rounds)
    print(f"{name}: {waited * 1000:.0f} ms, for {served * 1000:.0f} ms of the server's: {ratio:.2f} times")
    return ratio


def main():
    rays = make_rays()
    with Server() as server, hitd.connect(port=server.ports["tcp"], role="host") as plain, asyncio.Runner() as runner:
        plain.join()
        awaiting = runner.run(hitd.aio.connect(port=server.ports["tcp"], role="host"))
        runner.run(awaiting.join())
        finish = runner.get_loop().run_until_complete
        ratios = [measure("plain", plain.call, lambda: plain.raycast_batch(rays)),
                  measure("asyncio", plain.call, lambda: finish(awaiting.raycast_batch(rays)))]
        awaiting.close()
    if max(ratios) > MOST_RATIO:
        sys.exit(f"that is more than {MOST_RATIO} times; is the machine busy?")


if __name__ == "__main__":
    main()
