"""ENet's wire format, for datagrams that a stock client would not send."""

import socket
import struct

from harness import PATIENCE_S
from transports import request

ACKNOWLEDGE, CONNECT, VERIFY_CONNECT, RELIABLE, UNRELIABLE, FRAGMENT, NEEDS_ACKNOWLEDGEMENT = 1, 2, 3, 6, 7, 8, 0x80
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


def unreliable(sequence, data):
    return struct.pack(">BBHHH", UNRELIABLE, 1, 0, sequence, len(data)) + data


def fragment(sequence, count, total):
    command = FRAGMENT | NEEDS_ACKNOWLEDGEMENT
    return struct.pack(">BBHHH4Ic", command, 0, sequence, sequence, 1, count, 0, total, 0, b"x")
