"""Draws docs/sight.svg from a real server: HITD_BIN=build/release/bin python3 tests/e2e/draw_sight.py"""

import math
import pathlib

from draw_steering import draw_collider, outline
from harness import Server, add_player, known, sphere

PANEL, SCALE, EYE = 320, 9.5, (-3, 1)
LEVEL = [
    outline([-12, -8], [-1, -8], [-1, -7], [-11, -7], [-11, 2], [-12, 2]),
    outline([3, -5], [4, -5], [4, 3], [3, 3]),
    outline([1, -4], [7, -1], [7, -0.6], [1, -3.6]),
    outline([-8, 6], [-5, 4.5], [-4, 6.5], [-7, 8]),
    sphere([1, 1.6, 7], 1.4),
    sphere([-7, 1.6, -3], 0.8),
]


def dot(x, z, radius, color):
    return f'<circle cx="{x:.2f}" cy="{z:.2f}" r="{radius}" fill="{color}"/>'


def points_of(points):
    return " ".join(f"{x:.2f},{z:.2f}" for x, z in points)


def light(host, **fields):
    result = host.call("visibility", origin=[EYE[0], 1.6, EYE[1]], radius=15, triangles=True, **fields)
    points, indices = [EYE] + result["polygon"], result["triangles"]
    return points, [[points[i] for i in indices[first : first + 3]] for first in range(0, len(indices), 3)]


def panels(server):
    host = server.connect("host")
    host.world(*LEVEL)
    glow = f'<polygon fill="#ffe9a8" points="{points_of(light(host)[0][1:])}"/>'
    yield "The polygon", [glow]

    fan = light(host, direction=[1, 0, 0.2], fov=2 * math.pi / 3, tolerance=0.05)[1]
    style = 'fill="#ffe9a8" stroke="#c9962b" stroke-width=".06"'
    yield "A cone, in triangles", [f'<polygon {style} points="{points_of(corners)}"/>' for corners in fan]

    player = add_player(server, host, [EYE[0], 0, EYE[1]])
    grid = [(x, z) for x in range(-17, 12, 2) for z in range(-13, 16, 2) if 1 < math.dist((x, z), EYE) < 15]
    enemies = {host.ball([x, 1.6, z], radius=0.3): (x, z) for x, z in grid}
    host.step(6)
    sent = known(player)
    yield "Enemies sent, and withheld", [glow] + [
        dot(x, z, 0.3, "#d03030" if enemy in sent else "#d5d8dc") for enemy, (x, z) in enemies.items()
    ]


def main():
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {3 * PANEL} {PANEL + 10}">']
    lines.append('<rect width="100%" height="100%" fill="white"/>')
    with Server() as server:
        for i, (title, shapes) in enumerate(panels(server)):
            middle = PANEL * (i + 0.5)
            lines.append(f'<text x="{middle}" y="18" text-anchor="middle" font-family="sans-serif">{title}</text>')
            place = f"translate({middle} {PANEL / 2 + 15}) scale({SCALE}) translate({-EYE[0]} {-EYE[1]})"
            lines += [f'<g fill="#59606b" transform="{place}">', *shapes, *map(draw_collider, LEVEL)]
            lines += [dot(*EYE, 0.45, "#1f62c4"), "</g>"]
    (pathlib.Path(__file__).parents[2] / "docs/sight.svg").write_text("\n".join(lines) + "\n</svg>\n")


if __name__ == "__main__":
    main()
