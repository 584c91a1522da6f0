"""The harness's client over WebSocket and ENet, each behind what looks like a socket."""

import itertools
import socket
import struct
import time

import enet
import msgpack
from harness import PATIENCE_S, Client

TRANSPORTS = ["tcp", "ws", "udp"]
CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": 13,
           "Sec-WebSocket-Key": "aGl0ZGhpdGRoaXRkaGl0ZA=="}


def open_stream(port, tls=None):
    stream = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return tls.wrap_socket(stream, server_hostname="127.0.0.1") if tls else stream


def http_request(stream, path, headers, method="GET"):
    """Returns the status, and a reader that stands at the body."""
    lines = [f"{name}: {value}" for name, value in {"Host": "localhost", **headers}.items() if value is not None]
    stream.sendall("\r\n".join([f"{method} {path} HTTP/1.1", *lines, "", ""]).encode())
    reader = stream.makefile("rb")
    status = int(reader.readline().split()[1])
    while reader.readline().strip():
        pass
    return status, reader


def frame_header(opcode, size, final=True):
    """With a mask of zeros, so that the payload follows as it is."""
    length = bytes([0x80 | size]) if size < 126 else struct.pack(">BQ", 0xff, size)
    return bytes([final << 7 | opcode]) + length + bytes(4)


def assert_whole_messages(packet):
    unpacker = msgpack.Unpacker(max_buffer_size=len(packet))
    unpacker.feed(packet)
    while unpacker.tell() < len(packet):
        unpacker.skip()
    return packet


class WebSocket:
    def __init__(self, port, tls=None):
        self.stream = open_stream(port, tls)
        status, self.reader = http_request(self.stream, "/ws", UPGRADE)
        assert status == 101
        self.on_ping = lambda payload: self.sendall(payload, PONG)
        self.close_code = None
        self.largest_packet = 0

    def sendall(self, data, opcode=BINARY, final=True):
        self.stream.sendall(frame_header(opcode, len(data), final) + data)

    def read_frame(self):
        head = self.reader.read(2)
        if not head:
            return True, CLOSE, b""
        size = head[1] if head[1] < 126 else int.from_bytes(self.reader.read(2 if head[1] == 126 else 8), "big")
        return head[0] >> 7, head[0] & 15, self.reader.read(size)

    def recv(self, _):
        pieces = []
        while True:
            final, opcode, payload = self.read_frame()
            if opcode == CLOSE:
                self.close_code = int.from_bytes(payload[:2], "big")
                return b""
            if opcode == PING:
                self.on_ping(payload)
                continue
            assert opcode == (CONTINUATION if pieces else BINARY)
            pieces.append(payload)
            if final:
                self.largest_packet = max(self.largest_packet, sum(map(len, pieces)))
                return assert_whole_messages(b"".join(pieces))

    def close(self):
        self.reader.close()
        self.stream.close()


class Enet:
    def __init__(self, port, channels=2):
        self.host = enet.Host(None, 1, channels, 0, 0)
        self.peer = self.host.connect(enet.Address(b"127.0.0.1", port), channels)
        assert self.next_event().type == enet.EVENT_TYPE_CONNECT
        self.unreliable = []  # each packet that came on channel 1
        self.largest_packet = 0

    def next_event(self):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            event = self.host.service(5)
            if event.type != enet.EVENT_TYPE_NONE:
                return event
        raise TimeoutError

    def sendall(self, data, channel=0):
        self.peer.send(channel, enet.Packet(data, enet.PACKET_FLAG_RELIABLE if channel == 0 else 0))
        self.host.flush()

    def recv(self, _):
        event = self.next_event()
        if event.type == enet.EVENT_TYPE_DISCONNECT:
            return b""
        if event.channelID == 1:
            assert not event.packet.flags & enet.PACKET_FLAG_RELIABLE
            self.unreliable.append(event.packet.data)
        self.largest_packet = max(self.largest_packet, event.packet.dataLength)
        return assert_whole_messages(event.packet.data)

    def close(self):
        self.peer.disconnect_now()


class PacketClient(Client):
    def __init__(self, link):
        self.socket = link
        self.unpacker = msgpack.Unpacker(max_buffer_size=1 << 30)
        self.ids = itertools.count(1)
        self.events = []


def connect(server, transport, role=None, tls=None, **hello):
    if transport == "tcp":
        return server.connect(role, **hello)
    client = PacketClient(WebSocket(server.ports["http"], tls) if transport == "ws" else Enet(server.ports["udp"]))
    server.clients.append(client)
    if role:
        client.call("hello", protocol=1, role=role, **hello)
    return client


def request(number, method, **fields):
    return msgpack.packb([0, number, method, [fields]])


def last_words(client):
    """Reads until the server closes the connection, and returns the code and message of each `error` event."""
    try:
        while True:
            client.response()
    except ConnectionError:
        return [(fields["code"], fields["message"]) for name, fields in client.events if name == "error"]


def rewind_allowed(player):
    """How many seconds back a shot that asks for tick 0 is taken."""
    time.sleep(0.1)  # the rifle's cooldown
    player.socket.sendall(request(1, "fire", weapon="rifle", direction=[0, 1, 0], at=0) + request(2, "ping"))
    (earlier, later, fraction), now = player.response()[3]["at"], player.response()[3]["tick"]
    return (now - earlier - fraction * (later - earlier)) / 60
