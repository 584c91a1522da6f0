"""Large batches on the thread pool."""

import math
import random
import struct

import pytest
from harness import Server, room

RAYS = 20_011


def scattered_rays(seed):
    dice = random.Random(seed)
    return b"".join(struct.pack("<7f", *(dice.uniform(-2, 2) for _ in range(6)), 99) for _ in range(RAYS))


def furnish(server):
    host = server.connect("host")
    host.world(*room(), world="w")
    for number in range(1, 9):
        host.ball([number - 4, 1, 3], id=number)
    return host


def send_batch(server, rays):
    client = server.connect("host")
    client.send([0, 0, "raycast.batch", [{"world": "w", "rays": rays, "ignore": [2]}]])
    return client


def answers(threads, batches):
    with Server("--batch-threads", threads) as server:
        furnish(server)
        clients = [send_batch(server, rays) for rays in batches]
        return [client.response() for client in clients]


def test_batches_that_share_threads_get_the_bytes_that_the_loop_gives():
    batches = [scattered_rays(seed) for seed in range(3)]
    on_loop = answers(0, batches)
    assert set(struct.unpack(f"<{RAYS}i", on_loop[0][3]["entities"])) == {0, 1, 3, 4, 5, 6, 7, 8}
    assert answers(1, batches) == on_loop and answers(4, batches) == on_loop


@pytest.mark.parametrize("threads", [0, 4])
def test_the_first_bad_ray_is_the_one_named(threads):
    good, bad = struct.pack("<7f", 0, 1, 0, 1, 0, 0, 9), struct.pack("<7f", 0, 1, 0, 1, 0, 0, math.nan)
    [response] = answers(threads, [good * 9215 + bad * 5000])
    assert response[2] == [400, "rays: in ray 9215, the max distance must be finite and at least 0"]


def test_clients_worlds_and_the_server_may_go_while_threads_cast():
    rays = scattered_rays(1) * 5
    with Server() as server:
        host = furnish(server)
        stays, *others = [send_batch(server, rays) for _ in range(3)]
        others[0].socket.close()
        host.world(*room(), world="loaded meanwhile")
        host.call("world.destroy", world="w")
        _, _, error, result = stays.response()
        assert error[0] == 404 if error else len(result["distances"]) == 4 * 5 * RAYS
        host.send([0, 0, "raycast.batch", [{"rays": rays}]])
