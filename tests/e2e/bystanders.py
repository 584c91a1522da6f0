"""A well-behaved match, played and judged by hitd-swarm, on a server that something else misbehaves on."""

import collections
import contextlib
import json
import ssl
import subprocess
import time

from harness import PATIENCE_S, Server, eventually, program
from operated import make_certificate

PLAYERS_PER_WORLD = 20
HISTOGRAMS = "tick_ms", "delay_ms"


class Scene:
    """What a kind of abuse has to work with. Its worlds are on manual clocks, so only the match's ticks are timed."""

    def __init__(self, server, folder, crowd, seconds):
        self.server, self.folder, self.crowd, self.seconds = server, folder, crowd, seconds
        self.host = server.connect("host", events=False)
        self.tls = None

    def rounds(self, pause=0.0):
        """Counts, until the time is up and the match has both ticked and fired meanwhile."""
        first, end, count = self.host.call("stats"), time.monotonic() + self.seconds, 0
        while True:
            yield count
            count += 1
            time.sleep(pause)
            if time.monotonic() > end:
                now = self.host.call("stats")
                if now["ticks"] > first["ticks"] + 10 and now["shots"] > first["shots"] + 5:
                    return
                assert time.monotonic() < end + PATIENCE_S, "the match stood still"


def between(before, after):
    """The ticks between two readings of `stats`: their counts, and each histogram as a sorted list."""
    ticks = {name: after[name] - before[name] for name in ("ticks", "late_ticks", "uptime", "cpu_seconds")}
    for name in HISTOGRAMS:
        earlier, later = (collections.Counter({each["bound"]: each["count"] for each in stats[name]["buckets"]})
                          for stats in (before, after))
        ticks[name] = sorted((later - earlier).elements())
    return ticks


@contextlib.contextmanager
def set_scene(abuse, folder, crowd, seconds, in_earnest=False):
    """In earnest, it takes the plain build, and the kind of key that is slow to make and to use."""
    flags = ["--record", folder / "recordings"] if abuse.records else []
    if abuse.over_tls:
        certificate, key = make_certificate(folder, "server", "rsa:2048" if in_earnest else "ed25519")
        flags += ["--tls-cert", certificate, "--tls-key", key]
    with open(folder / "log", "w") as log, Server(*flags, plain=in_earnest, stderr=log) as server:
        scene = Scene(server, folder, crowd, seconds)
        if abuse.over_tls:
            scene.tls = ssl.create_default_context(cafile=certificate)
        yield scene


def play_beside(abuse, scene, players):
    """Fails unless every player stayed and got the right verdicts. Returns the ticks that the abuse lasted."""
    host, port = scene.host, scene.server.ports["http" if abuse.transport == "ws" else abuse.transport]
    flags = ["--server", f"127.0.0.1:{port}", "--transport", abuse.transport, "--players", players,
             "--per-world", PLAYERS_PER_WORLD, "--shot-rate", 5, "--seconds", 10 * PATIENCE_S, "--json"]
    with subprocess.Popen([program("hitd-swarm", plain=True), *map(str, flags)], stdout=subprocess.PIPE) as swarm:
        try:
            eventually(lambda: host.call("stats")["shots"] > 0)
            host.call("world.destroy", world="default")
            before = host.call("stats")
            abuse.commit(scene)
            ticks = between(before, host.call("stats"))
        finally:
            swarm.terminate()
        report = json.loads(swarm.communicate()[0])
    assert (report["error"], report["connected"], report["lost"]) == ("interrupted", players, 0)
    assert (report["unexplained"], report["honest_corrections"], report["honest_refusals"]) == (0, 0, 0)
    assert report["agreed"] > 0
    return {**ticks, "verdict_ms": report["verdict_ms"]}
