"""What holds on TCP, WebSocket and ENet alike."""

import resource
import socket
import struct

import msgpack
import pytest
from harness import Server, allow_many_files, eventually, mesh, sphere
from transports import TRANSPORTS, connect, http_request, last_words, open_stream, request

each_transport = pytest.mark.parametrize("transport", TRANSPORTS)
RAY = {"origin": [0, 0, 0], "direction": [0, 0, 1]}


def padded(size):
    """A request of just that size, which is refused for its unknown field."""
    return request(1, "ping", padding=bytes(size - len(request(1, "ping", padding=bytes(300))) + 300))


def large_level(triangles=30000):
    return mesh([[x / 7, x % 3, x % 5] for x in range(triangles * 3)], list(range(triangles * 3)))


@each_transport
def test_pipelined_requests_are_answered_in_order_in_packets_of_a_modest_size(server, transport):
    host = connect(server, transport, "host")
    host.world(sphere([0, 0, 5], 1))
    requests = [request(number, "raycast", **RAY) for number in range(1, 5001)]
    host.socket.sendall(request(0, "world.step", ticks=2000) + b"".join(requests))
    assert [host.response()[1:3] for _ in range(5001)] == [[number, None] for number in range(5001)]
    assert getattr(host.socket, "largest_packet", 0) <= 64 << 10


@each_transport
def test_large_messages_go_both_ways_right_behind_hello(server, transport):
    host = connect(server, transport)
    host.socket.sendall(request(1, "hello", protocol=1, role="host"))
    host.socket.sendall(request(2, "world.create", world="w", level={"colliders": [large_level()]}))
    host.socket.sendall(request(3, "level.get") + request(4, "ping") + request(5, "level.get"))
    answers = [host.response() for _ in range(5)]
    assert [answer[1:3] for answer in answers] == [[number, None] for number in range(1, 6)]
    assert answers[2][3]["colliders"][0]["indices"] == list(range(90000)) and answers[4][3] == answers[2][3]


@each_transport
@pytest.mark.parametrize("role, limit", [(None, 8 << 10), ("player", 16 << 10)])
def test_a_message_may_reach_its_limit_but_not_pass_it(server, host, transport, role, limit):
    client = connect(server, transport, role)
    client.socket.sendall(padded(limit) * 2)
    assert [client.response()[1], client.response()[1]] == [1, 1]
    client.socket.sendall(padded(limit + 1))
    assert client.is_closed()
    assert host.call("world.list")


@pytest.mark.parametrize("transport", ["ws", "udp"])
@pytest.mark.parametrize("packet", [request(1, "ping")[:-1], b"nonsense"], ids=["cut short", "nonsense"])
def test_a_packet_must_hold_whole_messages(server, transport, packet):
    client = connect(server, transport, "host")
    client.socket.sendall(request(7, "world.list") + packet)
    assert client.response()[1] == 7
    assert client.is_closed()


@each_transport
def test_a_flooding_player_is_refused_and_harms_nobody(server, host, transport):
    world = host.world(sphere([0, 0, 5], 1))
    player = connect(server, transport, "player")
    player.call("world.join", world=world)
    for _ in range(10):
        player.socket.sendall(request(1, "ping") * 300)
    assert host.ray(**RAY)["distance"] == 4
    assert next(error for _, _, error, _ in iter(player.response, None) if error)[0] == 429


@each_transport
def test_a_player_that_never_reads_cannot_grow_the_server(transport):
    with Server(plain=True) as server:
        host = server.connect("host")
        world = host.world(large_level(), rules={"snapshot_rate": 60, "fog_of_war": False})
        for x in range(200):
            host.ball([x, 0, 0])
        player = connect(server, transport, "player")
        player.call("world.join", world=world)
        host.call("level.get")
        host.step(100)
        before = server.memory()
        player.socket.sendall(request(1, "level.get") * 100)
        host.step(5000)
        assert server.memory() - before < 8 << 20


@each_transport
def test_a_connected_player_costs_under_128_kib(transport):
    with Server(plain=True) as server:
        host = server.connect("host")
        world = host.world()
        connect(server, transport, "player").call("world.join", world=world)
        before = server.memory()
        players = [connect(server, transport, "player") for _ in range(100)]
        for player in players:
            player.call("world.join", world=world)
        host.step(60)
        assert (server.memory() - before) / len(players) < 128 << 10


def test_stalled_and_vanished_peers_are_dropped_and_leave_nothing_behind(server):
    """One test, since each of these takes seconds."""
    host = server.connect("host")
    world = host.world(rules={"linger": 0}, clock="realtime")
    before = server.open_files()
    for transport in TRANSPORTS:
        player = connect(server, transport, "player")
        player.call("world.join", world=world)
        if transport != "udp":  # which is simply never heard from again
            getattr(player.socket, "stream", player.socket).setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            player.socket.close()
    strangers = [connect(server, transport) for transport in TRANSPORTS]
    strangers[0].socket.sendall(request(1, "hello")[:-1])
    with open_stream(server.ports["http"]) as slow:
        slow.sendall(b"GET /ws HTTP/1.1\r\nHost: local")
        for stranger in reversed(strangers):
            assert stranger.is_closed()
            stranger.socket.close()
        assert slow.recv(1) == b""
    eventually(lambda: host.call("entity.list")["entities"] == [] and server.open_files() == before)


def test_a_peer_that_has_finished_sending_still_gets_its_answers(host):
    host.world()
    host.socket.sendall(request(1, "world.step", ticks=50000) + request(2, "ping"))
    host.socket.shutdown(socket.SHUT_WR)
    assert [host.response()[3], host.response()[3]] == [{"tick": 50000}] * 2
    assert host.is_closed()


def test_past_the_limit_on_strangers_each_transport_names_it(server, host):
    allow_many_files()
    strangers = [server.connect() for _ in range(1024)]
    assert strangers[-1].refusal("ping")[0] == 401
    for transport in TRANSPORTS:
        [(code, message)] = last_words(connect(server, transport))
        assert code == 503 and "1024" in message.replace(",", "")
    strangers[0].call("hello", protocol=1)
    assert server.connect("host").call("world.list")


def test_running_out_of_descriptors_is_told_and_survived():
    with Server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))) as server:
        host = server.connect("host")
        before = server.open_files()
        clients = [server.connect() for _ in range(80)]
        [(code, message)] = last_words(clients[-1])
        assert code == 503 and "open files" in message
        with open_stream(server.ports["http"]) as stream:
            assert http_request(stream, "/", {})[0] == 503
        assert host.call("world.list")
        for client in clients:
            client.socket.close()
        eventually(lambda: server.open_files() == before)
        assert server.connect("host").call("world.list")


def test_a_signal_ends_it_well_with_clients_in_every_state():
    with Server() as server:
        clients = [connect(server, transport, role) for transport in TRANSPORTS for role in (None, "host")]
        for number, host in enumerate(clients[1::2]):
            host.world()
            host.socket.sendall(request(1, "world.step", ticks=100000) + msgpack.packb([2, "ping", []]) * number)
        with open_stream(server.ports["http"]) as stream:
            stream.sendall(b"GET /")
            server.process.terminate()
            assert all(client.is_closed() for client in clients)
