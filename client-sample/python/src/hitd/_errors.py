from enum import IntEnum


class ErrorCode(IntEnum):
    """The client's own codes. The server's are 400 and up."""

    CONNECTION = 2
    TIMEOUT = 3
    PROTOCOL = 4


class HitdError(Exception):
    """A call failed. `subject` is the field or state at fault, such as "hitboxes[0].radius" or "cooldown"."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.subject = message.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.message} ({self.code:d})"


class Disconnected(HitdError, ConnectionError):
    """The connection has ended, or never began."""


def unreachable(host: str, port: int, cause: Exception) -> Disconnected:
    return Disconnected(ErrorCode.CONNECTION, f"connection: to {host}:{port} failed ({str(cause) or 'timed out'})")
