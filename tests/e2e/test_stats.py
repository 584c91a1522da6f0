"""The method `stats`."""

import signal
import time

from harness import add_player, eventually, token

X = [1, 0, 0]


def test_play_is_counted_and_outlives_its_world(server, host):
    name = host.world()
    player = add_player(server, host, [0, 0, 0])
    for at in (59.5, 90, 1):
        host.step(60 if at != 90 else 30)
        player.call("fire", weapon="rifle", direction=X, at=at)
    assert player.refusal("fire", weapon="sling", direction=X)[0] == 404
    player.call("move", position=[50, 0, 0])
    stats = host.call("stats")
    assert [stats[each] for each in ("connections", "worlds", "players")] == [2, 2, 1]
    host.call("world.destroy", world=name)
    later = host.call("stats")
    assert [later[each] for each in ("worlds", "players", "shots", "clamps", "corrections")] == [1, 0, 3, 1, 1]
    for total in ("uptime", "cpu_seconds", "bytes_in", "bytes_out"):
        assert later[total] >= stats[total] > 0
    assert server.memory() / 2 < later["memory"] < server.memory() * 2


def test_ticks_are_timed_and_a_stall_makes_them_late(server, host):
    before = host.call("stats")["late_ticks"]
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    server.process.send_signal(signal.SIGCONT)
    eventually(lambda: host.call("stats")["late_ticks"] > before)
    stats = host.call("stats")
    times = stats["tick_ms"]
    assert before < stats["late_ticks"] <= stats["ticks"] == sum(bucket["count"] for bucket in times["buckets"])
    assert 0 < times["p50"] <= times["p99"] <= times["max"]
    assert stats["delay_ms"]["max"] > 150


def test_only_those_trusted_with_every_world_may_ask(guarded):
    assert guarded.connect("spectator", token=token(role="spectator")).call("stats")["worlds"] == 1
    assert guarded.connect("player", token=token()).refusal("stats")[0] == 403
    assert guarded.connect("host", token=token(role="host", world="default")).refusal("stats") == (403, "stats")
