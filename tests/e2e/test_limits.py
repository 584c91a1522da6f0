"""Limits on calls and worlds, at their edge and past it. The costly edges are in tests/soak/limits.sh."""

import contextlib
import math
import signal
import struct
import time

import msgpack
import pytest
from caps import MIB, Capped, repeat
from harness import add_player, eventually, near, sphere
from transports import request

X, ORIGIN = [1, 0, 0], [0, 0, 0]
BALL = [sphere(ORIGIN, 0.5)]
RAY = struct.pack("<7f", *ORIGIN, *X, 100)


@pytest.fixture
def plain():
    with Capped() as started:
        yield started


def grid(triangles):
    """A floor of that many triangles, 1,000 to a row."""
    rows = triangles // 1000 + 1
    vertices = [part for z in range(rows + 1) for x in range(501) for part in (x, 0, z)]
    corners = [501 * z + x for z in range(rows) for x in range(500)]
    indices = [index for at in corners for index in (at, at + 1, at + 501, at + 1, at + 502, at + 501)]
    return {"shape": "mesh", "vertices": vertices, "indices": indices[: 3 * triangles]}


def test_a_bad_ray_anywhere_refuses_its_batch(host):
    host.world()
    for bad in ([math.nan, 0, 0, *X, 1], [7e4, 0, 0, *X, 1], [*ORIGIN, *ORIGIN, 1], [*ORIGIN, *X, math.inf]):
        assert host.refusal("raycast.batch", rays=RAY * 5000 + struct.pack("<7f", *bad)) == (400, "rays")
    assert host.call("raycast.batch", rays=b"")["distances"] == b""


def test_rays_ticks_and_hitboxes(plain):
    host = plain.connect("host")
    host.world(sphere([5, 0, 0], 1))
    assert host.call("raycast.batch", rays=RAY * 1_000_000)["distances"] == struct.pack("<f", 4) * 1_000_000
    assert plain.refusal(host, 1_000_000, "raycast.batch", rays=RAY * 1_000_001) == (413, "rays")
    assert host.step(100_000) == 100_000
    assert plain.refusal(host, 100_000, "world.step", ticks=100_001) == (400, "ticks")
    host.call("entity.spawn", position=X, hitboxes=64 * BALL)
    assert plain.refusal(host, 64, "entity.spawn", position=X, hitboxes=65 * BALL) == (413, "hitboxes")


def test_an_inline_level(plain):
    host, floor = plain.connect("host"), grid(1_000_001)
    level = {"colliders": [floor]}
    assert plain.refusal(host, 1_000_000, "world.create", world="w", level=level) == (413, "level.colliders[0].indices")
    del floor["indices"][-3:]
    host.world(floor)
    assert host.ray([499.9, 5, 999.9], [0, -1, 0])["distance"] == near(5)


def test_entities_and_projectiles(plain):
    host = plain.connect("host", events=False)
    host.world(history=0)
    launch = {"from": ORIGIN, "target": host.ball(X), "duration": 9}
    for method, fields, limit, taken in [
        ("entity.spawn", {"position": X, "hitboxes": BALL}, 65_536, 1),
        ("projectile.launch", launch, 262_144, 0),
    ]:
        repeat(host, limit - taken - 1, method, **fields)
        host.call(method, **fields)
        assert plain.refusal(host, limit, method, **fields)[0] == 503


def test_worlds(plain):
    host = plain.connect("host")
    for number in range(1023):
        host.call("world.create", world=f"w{number}", clock="manual")
    assert plain.refusal(host, 1024, "world.create", world="more") == (503, "world")
    host.call("world.destroy", world="w7")
    host.call("world.create", world="more")


def test_tick_rate_and_history(plain):
    host = plain.connect("host")
    for rate in 1, 256:
        world = host.world(tick_rate=rate, history=10)
        entity = host.ball([5, 0, 0], world=world)
        tick = host.step(20 * rate)
        assert host.ray(ORIGIN, X, at=tick - 10 * rate)["entity"] == entity
        host.call("world.destroy", world=world)
    for field, limit, past in ("tick_rate", 1, 0.99), ("tick_rate", 256, 256.01), ("history", 10, 10.01):
        assert plain.refusal(host, limit, "world.create", world="w", **{field: past}) == (400, field)


def test_a_stalled_worlds_clock_slips(plain):
    host = plain.connect("host")
    began, first = time.monotonic(), host.call("ping", world="default")["tick"]
    plain.process.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    plain.process.send_signal(signal.SIGCONT)
    last = eventually(lambda: (tick := host.call("ping", world="default")["tick"]) > first + 6 and tick)
    assert 60 * (time.monotonic() - began) - (last - first) > 30 - 4 - 2


@pytest.mark.parametrize("method, fields, limit, what", [("ping", {}, 500, "messages"),
                                                         ("raycast", {"direction": X}, 120, "queries")])
def test_a_players_rates(plain, method, fields, limit, what):
    host = plain.connect("host")
    host.world()
    player = add_player(plain, host, ORIGIN)
    host.step(60)  # which earns back what joining took
    player.socket.sendall(request(1, method, **fields) * 5000)
    errors = [player.response()[2] for _ in range(5000)]
    assert not any(errors[:limit])
    assert [429, f"rate: the limit is {limit} {what} a second"] in errors


def test_a_players_unsent_output_and_a_level_that_does_not_count(plain):
    host = plain.connect("host")
    host.world(grid(100_000))
    player = add_player(plain, host, ORIGIN)
    assert len(msgpack.packb(player.call("level.get"))) > MIB
    plain.check_unsent_output(host, player, 1)


def test_a_flood_is_refused_and_earns_few_events(server, host):
    host.world()
    player = add_player(server, host, ORIGIN)
    repeat(player, 5000, "raycast", direction=X)
    player.send([0, 1, "raycast", [{"direction": X}]])
    player.response()
    assert 0 < len(player.events) < 1000
    assert {fields["code"] for event, fields in player.events if event == "error"} == {429}
    assert host.ray([-5, 1, 0], X)["entity"] == player.entity


@pytest.mark.parametrize("role, method, most", [("player", "level.get", 4 * MIB), ("host", "entity.list", 64 * MIB)])
def test_a_client_that_never_reads_cannot_grow_the_server(plain, role, method, most):
    host, deaf = plain.connect("host"), plain.connect(role)
    name = host.world(grid(20_000))
    host.call("entity.spawn", position=X, hitboxes=64 * BALL)
    deaf.call("world.join", world=name)
    before = plain.memory()
    deaf.socket.settimeout(0.5)
    with contextlib.suppress(TimeoutError):
        for _ in range(200):
            deaf.socket.sendall(msgpack.packb([0, 1, method, []]) * 50_000)
    assert host.step() == 1 and plain.memory() - before < most


def test_a_connected_player_costs_under_128_kib(plain):
    host = plain.connect("host", events=False)
    name = host.world(rules={"fog_of_war": False})
    before = plain.memory()
    players = [plain.connect("player") for _ in range(128)]
    for player in players:
        player.call("world.join", world=name)
    host.step(30)
    assert len(players[0].take("snapshot")[-1]["entities"]) == 128
    assert (plain.memory() - before) / 128 < 128 << 10


def test_ended_worlds_give_their_memory_back_though_newer_ones_live(plain):
    host = plain.connect("host", events=False)
    before, names = plain.memory(), []
    for _ in range(40):
        names.append(host.world())
        repeat(host, 100, "entity.spawn", world=names[-1], position=X, hitboxes=BALL)
        host.call("world.step", world=names[-1], ticks=60)
    taken = plain.memory() - before
    assert taken > 8 * MIB
    for name in names[:-1]:
        host.call("world.destroy", world=name)
    eventually(lambda: plain.memory() - before < taken / 4)
