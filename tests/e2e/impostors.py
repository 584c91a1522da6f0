"""Servers on loopback that close, stall or send nonsense, for every client library.

Each library has a probe: it connects, joins, pipelines three pings, draws if it can, and prints "ok" or the code and
subject for each ping. If it gets no further than the join, it prints that one error.
"""

import base64
import contextlib
import hashlib
import math
import re
import socket
import threading
import time
from typing import Callable, NamedTuple

import enet
import msgpack
from harness import PATIENCE_S
from transports import BINARY, CLOSE

PINGS = 3
GLANCE_S = 0.02
WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
JOINED = {"role": "player", "world": "a", "tick": 0, "tick_rate": 60, "rules": {"snapshot_rate": 20}, "new": 1}


class Script(NamedTuple):
    outcome: str
    answer: Callable = lambda ids: b""  # bytes for the pings' ids
    closes: bool = False
    repeats: bool = False


def pack(*messages):
    return b"".join(map(msgpack.packb, messages))


def event(name, **fields):
    return [2, name, [fields]]


ODD_EVENTS = pack(
    event("weather", rain=True), [2, "snapshot", []], [2, "snapshot", [7]], event("correction", epoch="x"),
    event("snapshot", tick="x", entities=[]), event("snapshot", tick=math.nan, entities=[]),
    event("snapshot", tick=3, entities=7), event("snapshot", tick=6, part=5, parts=1 << 40, entities=[]),
    event("snapshot", tick=9, entities=[7, [], [1], [1, "x", *[0] * 6], [2, math.inf, *[0] * 6], [3, *[0] * 7, {}]]),
    event("error", method="", code="x"))

SCRIPTS = {
    "is absent": Script("2 connection"),
    "closes": Script("2 connection", closes=True),
    "says why it closes": Script("503 connections", closes=True, answer=lambda ids: pack(
        event("error", method="", code=503, message="connections: full"))),
    "stalls": Script("3 timeout"),
    "sends only events": Script("3 timeout", lambda ids: pack(event("weather")), repeats=True),
    "sends no MessagePack": Script("4 protocol", lambda ids: b"\xc1"),
    "sends text": Script("4 protocol", lambda ids: b"HTTP/1.1 400 Bad Request\r\n\r\n"),
    "promises gigabytes": Script("4 protocol", lambda ids: b"\xdd\xff\xff\xff\xff"),
    "nests without end": Script("4 protocol", lambda ids: b"\x91" * 60000 + b"\0"),
    "answers out of turn": Script("4 protocol", lambda ids: pack([1, ids[1], None, {}])),
    "answers with no map": Script("4 protocol", lambda ids: pack([1, ids[0], None, 7])),
    "refuses with no code": Script("4 protocol", lambda ids: pack([1, ids[0], ["no"], None])),
    "refuses": Script("409 cooldown", lambda ids: pack(*([1, n, [409, "cooldown: not yet"], None] for n in ids))),
    "sends odd events": Script("ok", lambda ids: ODD_EVENTS + pack(*([1, n, None, {"new": 1}] for n in ids))),
}


class Tcp:
    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(GLANCE_S)
        self.port = self.listener.getsockname()[1]
        self.link = None

    def receive(self):
        """Whatever comes within a glance."""
        with contextlib.suppress(TimeoutError):
            if not self.link:
                self.link = self.listener.accept()[0]
                self.link.settimeout(GLANCE_S)
            return self.link.recv(1 << 16) or time.sleep(GLANCE_S) or b""
        return b""

    def send(self, data):
        self.link.sendall(data)

    def hang_up(self):
        self.link.shutdown(socket.SHUT_WR)

    def close(self):
        self.listener.close()
        if self.link:
            self.link.close()


class WebSocket(Tcp):
    """For short frames from the client."""

    upgraded = False
    unread = b""

    def receive(self):
        self.unread += super().receive()
        if not self.upgraded and self.unread.endswith(b"\r\n\r\n"):
            key = re.search(rb"Sec-WebSocket-Key: (\S+)", self.unread)[1]
            proof = base64.b64encode(hashlib.sha1(key + WEBSOCKET_GUID).digest())
            super().send(b"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                         b"Sec-WebSocket-Accept: %s\r\n\r\n" % proof)
            self.upgraded, self.unread = True, b""
        data = b""
        while self.upgraded and len(self.unread) >= 2 and len(self.unread) >= (end := 6 + self.unread[1] % 128):
            frame, self.unread = self.unread[:end], self.unread[end:]
            if frame[0] % 16 == CLOSE:
                self.hang_up()
            else:
                data += bytes(byte ^ frame[2 + i % 4] for i, byte in enumerate(frame[6:]))
        return data

    def send(self, data):
        length = bytes([len(data)]) if len(data) < 126 else b"\x7e" + len(data).to_bytes(2, "big")
        super().send(bytes([0x80 | BINARY]) + length + data)


class Enet:
    def __init__(self):
        self.host = enet.Host(enet.Address(b"127.0.0.1", 0), 1, 2, 0, 0)
        self.port = self.host.address.port

    def receive(self):
        heard = self.host.service(int(GLANCE_S * 1000))
        if heard.type != enet.EVENT_TYPE_RECEIVE:
            return b""
        self.peer = heard.peer
        return heard.packet.data

    def send(self, data):
        self.peer.send(0, enet.Packet(data, enet.PACKET_FLAG_RELIABLE))

    def hang_up(self):
        self.peer.disconnect_later()

    def close(self):
        self.host = self.peer = None


def act(script, link, finished):
    requests, pings, played = msgpack.Unpacker(), [], False
    with contextlib.suppress(OSError):
        while not finished.is_set():
            requests.feed(link.receive())
            for _, number, method, _ in requests:
                if method == "ping":
                    pings.append(number)
                else:
                    link.send(pack([1, number, None, JOINED]))
            if len(pings) == PINGS and (script.repeats or not played):
                played = True
                if answer := script.answer(pings):
                    link.send(answer)
                if script.closes:
                    link.hang_up()


def probe_absence(transport, probe):
    with socket.socket(type=socket.SOCK_DGRAM if transport == "udp" else socket.SOCK_STREAM) as unused:
        unused.bind(("127.0.0.1", 0))
        # On UDP, nothing tells an absent server from a silent one.
        timeout, outcome = (0.5, "3 timeout\n") if transport == "udp" else (PATIENCE_S, "2 connection\n")
        assert probe(unused.getsockname()[1], timeout) == outcome


def check_probe(name, transport, probe):
    """`probe(port, timeout)` returns what the probe printed."""
    if name == "is absent":
        return probe_absence(transport, probe)
    script, finished = SCRIPTS[name], threading.Event()
    stalls = script.outcome == "3 timeout"
    with contextlib.closing({"tcp": Tcp, "ws": WebSocket, "udp": Enet}[transport]()) as link:
        actor = threading.Thread(target=act, args=(script, link, finished))
        actor.start()
        try:
            lines = probe(link.port, 0.5 if stalls else PATIENCE_S).splitlines()
        finally:
            finished.set()
            actor.join()
    # On a loaded machine, the short timeout may strike before the pings.
    assert lines == [script.outcome] * PINGS or stalls and lines == [script.outcome], name
