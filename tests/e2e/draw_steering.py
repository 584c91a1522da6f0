"""Draws docs/steering.svg from a real server: HITD_BIN=build/release/bin python3 tests/e2e/draw_steering.py"""

import math
import pathlib
import random

from harness import Server, sphere

PANEL, SCALE = 240, 9.5


def outline(*points):
    return {"shape": "prism", "points": points, "bottom": -1, "top": 2}


def scenes():
    """Each is a title, its colliders, its bots' starts and targets, and their mask."""
    wall = outline([0, -5], [1, -5], [1, 5], [0, 5])
    yield "A wall", [wall], [((-11, 0), (10, 0)), ((-11, -7), (2, -1)), ((-11, 8), (6, -6))], 8
    pocket = outline([-6, -4], [2, -4], [2, 4], [-6, 4], [-6, 3], [1, 3], [1, -3], [-6, -3])
    yield "A pocket", [pocket], [((-11, 0), (9, 0)), ((9, -6), (-1, -1))], 8
    ring = [(10 * math.cos(i * math.pi / 5), 10 * math.sin(i * math.pi / 5)) for i in range(10)]
    yield "Each other", [], [((x, z), (-x, -z)) for x, z in ring], 10
    chance = random.Random(3)
    pillars = [sphere([chance.uniform(-8, 8), 0, chance.uniform(-11, 11)], chance.uniform(0.4, 1.2)) for _ in range(24)]
    yield "Pillars", pillars, [((-11, z), (11, -z)) for z in range(-9, 10, 3)], 8


def draw_collider(collider):
    if collider["shape"] == "prism":
        return '<polygon points="%s"/>' % " ".join(f"{x},{z}" for x, z in collider["points"])
    x, _, z = collider["center"]
    return f'<circle cx="{x:.2f}" cy="{z:.2f}" r="{collider["radius"]:.2f}"/>'


def draw_path(points, hue):
    (x0, z0), (x1, z1), color = points[0], points[-1], f"hsl({hue},70%,42%)"
    line = " ".join(dict.fromkeys(f"{x:.2f},{z:.2f}" for x, z in points))
    return (
        f'<g fill="none" stroke="{color}" stroke-width=".12"><polyline points="{line}"/>'
        f'<circle cx="{x0:.2f}" cy="{z0:.2f}" r=".6"/><circle cx="{x1:.2f}" cy="{z1:.2f}" r=".34" fill="{color}"/></g>'
    )


def play(host, colliders, journeys, mask):
    host.world(*colliders)
    paths = {}
    for (x, z), (to_x, to_z) in journeys:
        bot = host.ball([x, 0, z], radius=0.4)
        host.call("entity.steer", id=bot, behavior="arrive", target=[to_x, 0, to_z], mask=mask)
        paths[bot] = []
    for _ in range(200):
        for bot, points in paths.items():
            points.append(host.call("entity.get", id=bot)["position"][::2])
        host.step(5)
    host.call("world.leave")
    return paths.values()


def main():
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {4 * PANEL} {PANEL + 20}">']
    lines.append('<rect width="100%" height="100%" fill="white"/>')
    with Server() as server:
        host = server.connect("host")
        for i, (title, colliders, journeys, mask) in enumerate(scenes()):
            middle = PANEL * (i + 0.5)
            lines.append(f'<text x="{middle}" y="18" text-anchor="middle" font-family="sans-serif">{title}</text>')
            lines.append(f'<g fill="#c4c8ce" transform="translate({middle} {PANEL / 2 + 20}) scale({SCALE})">')
            lines += map(draw_collider, colliders)
            lines += (draw_path(path, 67 * n % 360) for n, path in enumerate(play(host, colliders, journeys, mask)))
            lines.append("</g>")
    (pathlib.Path(__file__).parents[2] / "docs/steering.svg").write_text("\n".join(lines) + "\n</svg>\n")


if __name__ == "__main__":
    main()
