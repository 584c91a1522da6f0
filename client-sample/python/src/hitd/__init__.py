"""A client for hitd, the hit-detection server. `hitd.aio` has the same for asyncio."""

from . import aio
from ._client import Client, Reply, connect
from ._errors import Disconnected, ErrorCode, HitdError
from ._values import Fields, Hit, Joined, RayHits, Role, Vector

__all__ = [
    "Client", "Disconnected", "ErrorCode", "Fields", "Hit", "HitdError", "Joined", "RayHits", "Reply", "Role", "Vector",
    "aio", "connect",
]
