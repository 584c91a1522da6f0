"""Messages, errors, worlds and bad input."""

import math
import struct
import time

import msgpack
import pytest
from harness import near, sphere

RAY = {"origin": [0, 0, 0], "direction": [0, 0, 1]}


def test_hello_comes_first(server):
    client = server.connect()
    assert client.refusal("ping")[0] == 401
    assert client.refusal("hello", protocol=99) == (400, "protocol")
    assert client.call("hello", protocol=1, role="host")["role"] == "host"


def test_default_world_runs_in_real_time(host):
    assert host.call("world.join")["tick_rate"] == 60
    assert host.call("level.get")["colliders"]
    before = host.call("ping")["tick"]
    time.sleep(0.2)
    assert host.call("ping")["tick"] > before
    assert host.refusal("world.step")[0] == 409


def test_pipelined_requests_split_at_every_byte(host):
    host.world(sphere([0, 0, 5], 1))
    for byte in b"".join(msgpack.packb([0, n, "raycast", [RAY]]) for n in (7, 8, 9)):
        host.socket.sendall(bytes([byte]))
    assert [host.response()[1] for _ in range(3)] == [7, 8, 9]


def test_forms_that_client_libraries_really_send(host):
    host.world(sphere([0, 0, 5], 1))
    for params in ([], [{}], [[]]):
        host.send([0, 2**32 - 1, "ping", params])
        assert host.response()[1:3] == [2**32 - 1, None]
    fields = {b"origin": [0.0, 0, 0], b"direction": [0, 0, 3], b"mask": 1.0, b"at": None}
    host.socket.sendall(msgpack.packb([0, 1, b"raycast", [fields]], use_single_float=True))
    assert host.response()[3]["hits"][0]["distance"] == near(4)
    assert host.ray(**RAY, mask=-1) and host.ray(**RAY, mask=2**32 - 1)


@pytest.mark.parametrize(
    "change, subject",
    [
        ({"direction": [0, 0, 0]}, "direction"),
        ({"direction": None}, "direction"),
        ({"origin": [0, 0]}, "origin"),
        ({"origin": "here"}, "origin"),
        ({"max_distance": math.nan}, "max_distance"),
        ({"max_distance": -1}, "max_distance"),
        ({"radius": math.inf}, "radius"),
        ({"maxDistance": 5}, "maxDistance"),
    ],
)
def test_a_bad_field_is_named_and_the_connection_lives(host, change, subject):
    host.world(sphere([0, 0, 5], 1))
    assert host.refusal("raycast", **{**RAY, **change}) == (400, subject)
    assert host.ray(**RAY)["distance"] == near(4)


def test_a_refused_call_changes_nothing(host):
    host.world()
    hitboxes = [sphere([0, 0, 0], 1), sphere([0, 0, 0], -1)]
    assert host.refusal("entity.spawn", id=1, position=[0, 0, 0], hitboxes=hitboxes) == (400, "hitboxes[1].radius")
    assert host.call("entity.list")["entities"] == []
    host.ball([0, 0, 0], id=1)
    assert host.refusal("entity.move", poses=[[1, 5, 0, 0], [1, 1e30, 0, 0]])[0] == 400
    assert host.call("entity.get", id=1)["position"] == near([0, 0, 0])
    assert host.refusal("entity.spawn", id=1, position=[0, 0, 0], hitboxes=hitboxes[:1])[0] == 409
    assert host.call("entity.move", poses=[[9, 1, 1, 1], [1, 2, 0, 0]])["missing"] == [9]
    assert host.call("entity.get", id=1)["position"] == near([2, 0, 0])


def test_a_failed_notification_earns_an_error_event(server, host):
    host.world()
    host.send([2, "no.such.method", [{}]])
    assert [(event["method"], event["code"]) for event in host.take("error")] == [("no.such.method", 404)]
    quiet = server.connect("host", events=False)
    quiet.world()
    quiet.send([2, "no.such.method", [{}]])
    assert quiet.take("error") == []


def test_a_host_with_several_worlds_names_one(host):
    near_world, far_world = host.world(sphere([0, 0, 5], 1)), host.world(sphere([0, 0, 9], 1))
    assert host.refusal("raycast", **RAY) == (400, "world")
    assert host.ray(**RAY, world=near_world)["distance"] == near(4)
    assert host.refusal("world.create", world=far_world)[0] == 409
    host.call("world.destroy", world=near_world)
    assert host.ray(**RAY)["distance"] == near(8)
    assert host.refusal("raycast", **RAY, world=near_world)[0] == 404


def test_a_world_outlives_its_host(server, host):
    name = host.world()
    entity = host.ball([1, 2, 3])
    host.socket.close()
    restarted = server.connect("host")
    restarted.call("world.join", world=name)
    assert restarted.call("entity.get", id=entity)["position"] == near([1, 2, 3])


@pytest.mark.parametrize(
    "data",
    [b"GET / HTTP/1.1\r\n\r\n", b"\xc1", b"\x91" * 1000, b"\xdd\xff\xff\xff\xff", b"\x94\x00\x01\xdb\xff\xff\xff\xff"],
    ids=["http", "reserved byte", "deep nesting", "huge array", "huge string"],
)
def test_bytes_that_are_no_message_close_only_their_connection(server, host, data):
    host.world(sphere([0, 0, 5], 1))
    stray = server.connect("player")
    stray.socket.settimeout(5)
    stray.socket.sendall(data)
    assert stray.is_closed()
    assert host.ray(**RAY)["distance"] == near(4)


@pytest.mark.parametrize("message", [[1, 1, None, {}], [0, "id", "ping", []], [2, 1, "ping", []], [0, "ping", []]])
def test_what_is_neither_request_nor_notification_closes_the_connection(host, message):
    host.send(message)
    assert host.is_closed()


def test_odd_requests_are_answered(host):
    host.world()
    twice = b"\x94\x00\x01\xaaworld.step\x91\x82" + 2 * b"\xa5ticks\x01"
    cases = [
        ([0, 1, 7, []], [400, "method"]),
        ([0, 1, "x" * 9999, []], [404, "method"]),
        ([0, 1, b"\xff\n", []], [404, "method"]),
        ([0, 1, "ping", {}], [400, "params"]),
        ([0, 1, "ping", [{}, {}]], [400, "params"]),
        ([0, 1, "ping", [[1]]], [400, "fields"]),
        ([0, 1, "ping", [{1: 2}]], [400, "fields"]),
        ([0, 1, "world.step", [{"ticks": 1.5}]], [400, "ticks"]),
        ([0, 1, "world.step", [{"ticks": 2**64 - 1}]], [400, "ticks"]),
        ([0, 1, "world.step", [{"ticks": msgpack.ExtType(1, b"1")}]], [400, "ticks"]),
        ([0, 1, "world.create", [{"world": b"\xff"}]], [400, "world"]),
        ([0, 1, "world.create", [{"world": "a\0b"}]], [400, "world"]),
        (twice, [400, "ticks"]),
    ]
    for message, expected in cases:
        host.socket.sendall(message if message is twice else msgpack.packb(message))
        code, text = host.response()[2]
        assert [code, text.split(":")[0]] == expected
    assert host.call("ping", unknown=None) == {"tick": 0}


def test_ids_and_whole_ticks_are_integers_and_fractional_ticks_are_not(host):
    host.call("world.join")
    assert type(host.call("ping")["tick"]) is float
    host.call("world.leave")
    host.world()
    launched = host.call("projectile.launch", from_=[0, 0, 0], to=[1, 0, 0], duration=1)
    assert [type(launched[key]) for key in ("projectile", "tick", "arrival")] == [int, int, float]
    assert {type(value) for value in (host.step(1.0), host.call("ping")["tick"], host.ball([0, 0, 0], id=3.0))} == {int}


def test_pipelined_requests_stay_in_order_behind_jobs(host):
    level = {"colliders": [sphere([0, 0, 5], 1)]}
    batch = ("raycast.batch", {"rays": struct.pack("<7f", 0, 0, 0, 0, 0, 1, 9) * 10_000})
    calls = [("world.create", {"world": "w", "clock": "manual", "level": level}), ("world.step", {"ticks": 9000})]
    calls += [batch, ("level.get", {}), batch, ("level.get", {}), ("level.get", {})] + 3000 * [("raycast", RAY)]
    host.socket.sendall(b"".join(msgpack.packb([0, n, method, [fields]]) for n, (method, fields) in enumerate(calls)))
    answers = [host.response() for _ in calls]
    assert [answer[1:3] for answer in answers] == [[n, None] for n in range(len(calls))]
    assert answers[2][3]["distances"] == answers[4][3]["distances"] == struct.pack("<f", 4) * 10_000
