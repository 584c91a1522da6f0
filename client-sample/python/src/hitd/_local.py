"""A server inside this process, through libhitd."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, c_char, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from functools import lru_cache
from typing import Optional

from ._errors import Disconnected, ErrorCode

SCHEME = "local://"
VERSION = "0.2"  # of the library, less its patch number
READ_BYTES = 1 << 18
LONGEST_WAIT = 0.5  # seconds; Python takes a signal only between calls into the library


class _Error(ctypes.Structure):
    _fields_ = [("code", c_int), ("subject", c_char * 128), ("message", c_char * 512)]

    def exception(self) -> Disconnected:
        return Disconnected(self.code, self.message.decode(errors="replace"))


_FUNCTIONS: dict[str, tuple[object, list[object]]] = {
    "hitd_local_open": (c_void_p, [c_char_p, POINTER(_Error)]),
    "hitd_local_send": (None, [c_void_p, c_char_p, c_size_t]),
    "hitd_local_receive": (c_ssize_t, [c_void_p, c_void_p, c_size_t, POINTER(_Error)]),
    "hitd_local_advance": (c_double, [c_void_p, c_double]),
    "hitd_local_close": (None, [c_void_p]),
}


@lru_cache(maxsize=None)
def _load(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
        library.hitd_version.restype = c_char_p
    except (OSError, AttributeError) as cause:
        advice = "install hitd, or set HITD_LIBRARY to the path of libhitd.so"
        raise Disconnected(ErrorCode.CONNECTION, f"library: {SCHEME} cannot load it; {advice} ({cause})") from cause
    version = library.hitd_version().decode()
    if not version.startswith(VERSION + "."):
        raise Disconnected(ErrorCode.CONNECTION, f"library: {path} is version {version}, and {VERSION} is needed")
    for name, (result, arguments) in _FUNCTIONS.items():
        getattr(library, name).restype = result
        getattr(library, name).argtypes = arguments
    return library


class LocalLink:
    peer = "127.0.0.1"  # nothing leaves the machine

    def __init__(self, address: str) -> None:
        self._library = _load(os.environ.get("HITD_LIBRARY") or "libhitd.so")
        self._input = ctypes.create_string_buffer(READ_BYTES)
        self._error = _Error()
        self._handle: Optional[int] = self._library.hitd_local_open(os.fsencode(address), self._error)
        if not self._handle:
            raise self._error.exception()

    def send(self, data: memoryview) -> None:
        if self._handle:
            self._library.hitd_local_send(self._handle, bytes(data), len(data))

    def advance(self, wait: float) -> float:
        """Runs the server for up to `wait` seconds, until it has output. Returns the seconds until more is due."""
        return float(self._library.hitd_local_advance(self._handle, wait)) if self._handle else 0

    def receive(self) -> bytes:
        """Raises Disconnected once the connection has ended."""
        if not self._handle:
            raise Disconnected(ErrorCode.CONNECTION, "connection: was closed")
        size = self._library.hitd_local_receive(self._handle, self._input, READ_BYTES, self._error)
        if size < 0:
            raise self._error.exception()
        return ctypes.string_at(self._input, size)

    def exchange(self, unsent: Optional[memoryview], wait: float, take: Callable[[bytes], None]) -> int:
        if unsent:
            self.send(unsent)
        else:
            self.advance(min(wait, LONGEST_WAIT))
        take(self.receive())
        return len(unsent or b"")

    def close(self) -> None:
        handle, self._handle = self._handle, None
        self._library.hitd_local_close(handle)
