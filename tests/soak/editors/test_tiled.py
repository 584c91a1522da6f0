import gzip
import random
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from level_files import convert, encloses, footprint, refusal, solid_cells, tile_layer, tmx, write

EXAMPLES = Path("/usr/share/doc/tiled/examples")
TILE = 32  # pixels


def resave(path, extension, *flags):
    """Has Tiled save a map again."""
    saved = path.with_name(f"{path.stem}-again.{extension}")
    subprocess.run(["tiled", *flags, "--export-map", {"tmx": "tmx", "tmj": "json"}[extension], path, saved], check=True)
    return saved


def cells_by_layer(path):
    """As Tiled decodes them: it writes each tile layer as CSV."""
    folder, numbered, tree = path.with_suffix(""), path.with_suffix(".numbered.tmx"), ElementTree.parse(path)
    names = [layer.get("name") for layer in tree.iter("layer")]
    if not names:
        return {}
    # Two layers may share a name, and then would share a file.
    for number, layer in enumerate(tree.iter("layer")):
        layer.set("name", str(number))
    tree.write(numbered)
    folder.mkdir(exist_ok=True)
    subprocess.run(["tiled", "--export-map", "csv", numbered, folder / "map.csv"], check=True)
    cells = {name: set() for name in names}
    for number, name in enumerate(names):
        rows = (folder / ("map.csv" if len(names) == 1 else f"map_{number}.csv")).read_text().splitlines()
        cells[name] |= {(x, z) for z, row in enumerate(rows) for x, cell in enumerate(row.split(",")) if cell != "-1"}
    return cells


def test_every_example_matches_cell_by_cell(tmp_path):
    examples = shutil.copytree(EXAMPLES, tmp_path / "examples")
    for packed in list(examples.rglob("*.gz")):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    compared = 0
    for path in sorted(examples.rglob("*.tmx")):
        root = ElementTree.parse(path).getroot()
        if root.get("orientation") != "orthogonal":
            assert root.get("orientation") in refusal(path)
            continue
        as_json = resave(path, "tmj")
        for name in [group.get("name") for group in root.findall("objectgroup[object]")]:
            assert convert(path, "--solid", name) == convert(as_json, "--solid", name)
        layers = cells_by_layer(path)
        for name, cells in layers.items():
            expected = sorted(cells | layers.get("Walls", set()))
            for saved in (path, as_json) if cells else ():
                level = convert(saved, "--solid", name)
                assert sorted(set(solid_cells(level))) == expected, f"{saved.name}: {name}"
            compared += bool(cells)
    assert compared > 20


def write_tileset(folder, dice):
    """One tile that is not square, and is white just where its collision shape is."""
    width, height, corners = 48, 40, [(4, 2), (44, 6), (43, 16), (20, 18), (16, 38), (5, 36)]
    pixels = [255 * encloses(corners, x + 0.5, y + 0.5) for y in range(height) for x in range(width) for _ in "rgb"]
    write(folder / "tile.ppm", b"P6 %d %d 255\n" % (width, height) + bytes(pixels))
    alignment = dice.choice(["unspecified", "topleft", "top", "center", "right", "bottom", "bottomright"])
    points = " ".join(f"{x - 3},{y - 1}" for x, y in corners)
    write(
        folder / "set.tsx",
        f"""<tileset name="set" tilewidth="{width}" tileheight="{height}" objectalignment="{alignment}">
        <tileoffset x="{dice.randint(-9, 9)}" y="{dice.randint(-9, 9)}"/>
        <image source="tile.ppm" trans="000000" width="{width}" height="{height}"/>
        <tile id="0"><objectgroup><object x="3" y="1"><polygon points="{points}"/></object></objectgroup></tile>
        </tileset>""",
    )


def write_map(folder, dice):
    write_tileset(folder, dice)
    part = '<object gid="1" width="70" height="30" rotation="20"/>'
    write(folder / "part.tx", f'<template><tileset firstgid="1" source="set.tsx"/>{part}</template>')
    rows = [[0] * 18 for _ in range(18)]
    for flips in range(8):
        rows[2][1 + 2 * flips] = 3 | flips << 29
    objects = '<object template="part.tx" x="120" y="470"/><object template="part.tx" x="400" y="470" rotation="-90"/>'
    for flips in range(4):
        size = f'width="{dice.randint(30, 70)}" height="{dice.randint(30, 70)}" rotation="{dice.randint(0, 359)}"'
        objects += f'<object gid="{3 | flips << 30}" x="{110 + 110 * flips}" y="280" {size}/>'
    layers = tile_layer("art", rows, 'offsetx="-3" offsety="6"') + f'<objectgroup name="props">{objects}</objectgroup>'
    body = f'<tileset firstgid="3" source="set.tsx"/><group name="all" offsetx="3" offsety="-6">{layers}</group>'
    attributes = f'orientation="orthogonal" width="18" height="18" tilewidth="{TILE}" tileheight="{TILE}"'
    return write(folder / "map.tmx", tmx(body, attributes))


@pytest.mark.parametrize("seed", range(10))
def test_walls_stand_where_tiled_draws_their_tiles(tmp_path, seed):
    path = write_map(tmp_path, random.Random(seed))
    level = convert(path)
    assert convert(resave(path, "tmx")) == convert(resave(path, "tmj")) == level
    # The rasterizer reads no templates.
    detached = resave(path, "tmx", "--detach-templates")
    subprocess.run(["tmxrasterizer", "--no-smoothing", detached, tmp_path / "map.ppm"], check=True)
    _, size, _, pixels = (tmp_path / "map.ppm").read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    # The picture has a margin for the group's offset, which is upwards.
    top = height - 18 * TILE
    drawn = {(i % width, i // width - top) for i, red in enumerate(pixels[::3]) if red > 127}
    in_pixels = [[[TILE * x, TILE * z] for x, z in footprint(wall)] for wall in level["colliders"]]
    solid = set(solid_cells({"colliders": [{"shape": "prism", "points": points} for points in in_pixels]}))
    assert len(level["colliders"]) == 14
    nearby = [(dx, dy) for dx in range(-2, 3) for dy in range(-2, 3)]
    for ours, theirs in ((solid, drawn), (drawn, solid)):
        assert [(x, y) for x, y in ours if not any((x + dx, y + dy) in theirs for dx, dy in nearby)] == []
    assert len(solid & drawn) > 0.85 * len(solid | drawn)
