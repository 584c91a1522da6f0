"""Casts a million rays from a NumPy array, from head height all over the default world.

    python million_rays.py [PORT]
"""

import sys
import time

import hitd
import numpy as np
from numpy.typing import NDArray


def make_rays(count: int = 1_000_000) -> NDArray[np.float32]:
    random = np.random.default_rng(1)
    rays = np.empty((count, 7), np.float32)
    rays[:, 0:3] = random.uniform([-29, 1.6, -29], [29, 1.6, 29], (count, 3))  # origin
    rays[:, 3:6] = random.normal(size=(count, 3))  # direction
    rays[:, 6] = 100  # max distance
    return rays


if __name__ == "__main__":
    with hitd.connect("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 7777, role="host") as client:
        client.join()
        rays = make_rays()
        start = time.perf_counter()
        distances = np.asarray(client.raycast_batch(rays).distances)
        seconds = time.perf_counter() - start
    print(f"{len(distances)} rays in {seconds:.2f} s; {np.isinf(distances).mean():.0%} reach the sky")
