"""ENet: its channels, its round trip, and datagrams that a stock client would not send."""

import socket
import struct

import msgpack
import pytest
from harness import PATIENCE_S, eventually
from transports import Enet, PacketClient, connect, last_words, request, rewind_allowed

ACKNOWLEDGE, CONNECT, VERIFY_CONNECT, RELIABLE, FRAGMENT, NEEDS_ACKNOWLEDGEMENT = 1, 2, 3, 6, 8, 0x80
NO_PEER, HAS_TIME = 0xfff, 0x8000


def connect_datagram(connect_id):
    return struct.pack(">HHBBHHBB10I", NO_PEER | HAS_TIME, 0, CONNECT | NEEDS_ACKNOWLEDGEMENT, 0xff, 1, 0, 0xff, 0xff,
                       1400, 65536, 2, 0, 0, 5000, 2, 2, connect_id, 0)


class RawPeer:
    """Enough of ENet's wire format to connect, and to send what it likes."""

    def __init__(self, server):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(PATIENCE_S)
        self.socket.connect(("127.0.0.1", server.ports["udp"]))
        server.clients.append(self)

    def ask_to_connect(self, connect_id=1):
        """Returns the server's time, which the acknowledgement must quote."""
        self.socket.send(connect_datagram(connect_id))
        while True:
            answer = self.socket.recv(4096)
            _, time, command, _, _, peer, _, session = struct.unpack_from(">HHBBHHBB", answer)
            if command & 15 == VERIFY_CONNECT and answer[-4:] == connect_id.to_bytes(4, "big"):
                self.header = struct.pack(">HH", HAS_TIME | session << 12 | peer, 0)
                return time

    def connect(self):
        self.send(struct.pack(">BBHHH", ACKNOWLEDGE, 0xff, 1, 1, self.ask_to_connect()))
        self.send(reliable(1, request(1, "hello", protocol=1)))
        self.wait_for(b"version")

    def send(self, commands):
        self.socket.send(self.header + commands)

    def wait_for(self, words):
        while words not in self.socket.recv(4096):
            pass


def reliable(sequence, data):
    return struct.pack(">BBHH", RELIABLE | NEEDS_ACKNOWLEDGEMENT, 0, sequence, len(data)) + data


def fragment(sequence, count, total):
    command = FRAGMENT | NEEDS_ACKNOWLEDGEMENT
    return struct.pack(">BBHHH4Ic", command, 0, sequence, sequence, 1, count, 0, total, 0, b"x")


def test_snapshots_come_unreliably_in_parts_and_moves_may_too(server, host):
    world = host.world(rules={"snapshot_rate": 60, "fog_of_war": False})
    entities = {host.ball([x, 0, 9]) for x in range(200)}
    player = connect(server, "udp", "player")
    entity = player.call("world.join", world=world)["entity"]
    host.step()
    eventually(lambda: player.call("ping") and len(player.socket.unreliable) > 1)
    parts = player.take("snapshot")
    assert [part["part"] for part in parts] == list(range(parts[0]["parts"]))
    assert {row[0] for part in parts for row in part["entities"]} == entities | {entity}
    player.socket.sendall(msgpack.packb([2, "move", [{"position": [0.0625, 0, 0]}]]), channel=1)
    eventually(lambda: host.call("entity.get", id=entity)["position"] == [0.0625, 0, 0])


def test_a_client_with_one_channel_still_gets_snapshots(server, host):
    world = host.world(rules={"snapshot_rate": 60})
    player = PacketClient(Enet(server.ports["udp"], channels=1))
    player.call("hello", protocol=1)
    player.call("world.join", world=world)
    host.step()
    eventually(lambda: player.take("snapshot"))


def test_the_client_too_is_told_not_to_throttle(server):
    host = connect(server, "udp", "host")
    eventually(lambda: host.call("world.list") and host.socket.peer.packetThrottleDeceleration == 0)


def test_the_round_trip_is_measured_on_udp_and_not_on_tcp(server, host):
    world = host.world(clock="realtime", rules={"max_rewind": 1, "snapshot_rate": 60}, history=2)
    measured, unmeasured = connect(server, "udp", "player"), connect(server, "tcp", "player")
    for player in measured, unmeasured:
        player.call("world.join", world=world)
    eventually(lambda: measured.call("ping")["tick"] > 70)
    assert rewind_allowed(unmeasured) > 0.9
    eventually(lambda: rewind_allowed(measured) < 0.4)


def test_a_packet_past_the_limit_is_refused_with_the_limit(server):
    player = connect(server, "udp", "player")
    player.socket.sendall(request(1, "ping") * 10000)
    assert last_words(player) == [(413, "packet: is over the limit of 65536 bytes")]


@pytest.mark.parametrize(
    "datagrams, words",
    [
        ([reliable(5, b"") + fragment(9, 2, 32 << 20)], b"over the limit"),
        ([fragment(2, 1 << 20, 100)], b"more fragments than bytes"),
        ([b"".join(reliable(start + n, b"") for n in range(200)) for start in range(3, 1403, 200)], b"are waiting"),
    ],
    ids=["a huge claim", "countless fragments", "a gap that is never filled"],
)
def test_what_would_make_enet_reserve_memory_is_refused(server, datagrams, words):
    peer = RawPeer(server)
    peer.connect()
    for datagram in datagrams:
        peer.send(datagram)
    peer.wait_for(words)


def test_stray_datagrams_harm_nobody(server):
    host = connect(server, "udp", "host")
    stray = RawPeer(server)
    stray.connect()
    commands = fragment(2, 2, 2)
    for size in range(len(commands)):
        stray.send(commands[:size])
    for datagram in [b"", b"\0", b"\xff" * 3, bytes(100), b"\xff" * 5000, connect_datagram(2)[:-1]] * 5:
        stray.socket.send(datagram)
    assert host.call("world.list")


def test_connections_that_are_never_completed_lock_nobody_out(server):
    host = connect(server, "udp", "host")
    half_open = RawPeer(server)
    for connect_id in range(1, 4200):
        half_open.ask_to_connect(connect_id)
        host.socket.host.service(0)
    assert connect(server, "udp", "host").call("world.list") and host.call("world.list")


def test_a_crowd_is_served(server):
    crowd = [connect(server, "udp", "spectator") for _ in range(80)]
    assert all(client.call("world.list") for client in crowd)
    for client in crowd[1:]:
        client.socket.close()
    assert crowd[0].call("world.list")
