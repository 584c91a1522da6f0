import json
import math
import subprocess
from pathlib import Path

import pytest
from harness import Server, near
from level_files import convert, named

ENDINGS = [".glb", " é.gltf", ".obj", ".fbx", "-z-up.fbx", "-units.fbx"]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("blender"), Path(__file__).with_name("blender_scenes.py")
    # Blender takes its Python from the first on the PATH.
    command = ["blender", "--background", "--python-exit-code", "1", "--python", script, "--", folder]
    subprocess.run(command, check=True, env={"PATH": "/usr/bin:/bin", "HOME": folder})
    return folder


@pytest.mark.parametrize("ending", ENDINGS)
def test_rays_hit_what_they_hit_in_blender(exports, ending):
    with Server("--level", exports / f"courtyard{ending}") as server:
        host = server.connect("host")
        host.call("world.join")
        for origin, direction, expected in json.loads((exports / "rays.json").read_text()):
            hit = host.ray(origin, direction)
            assert (hit and {"name": hit["name"], "distance": near(hit["distance"])}) == expected


@pytest.mark.parametrize("ending", [ending for ending in ENDINGS if ending != ".obj"])
def test_empties_and_custom_properties_come_through(exports, ending):
    assert convert(exports / f"courtyard{ending}")["spawns"] == [near([1, 0, -2])]
    assert named(exports / f"courtyard{ending}")["Glass"]["layers"] == 12


@pytest.mark.parametrize("ending", ENDINGS)
def test_collision_names_come_through(exports, ending):
    read = named(exports / f"collision{ending}")
    box, sphere, capsule = (read.pop(name) for name in ("UBX_Crate_00", "USP_Crate_01", "UCP_Crate_02"))
    assert box["center"] + box["size"] == near([1, 3, -2, 2, 6, 4])
    assert box["rotation"] == near([0, math.sin(0.25), 0, math.cos(0.25)])
    assert sphere["center"] + [sphere["radius"]] == near([9, 0, 0, 2])
    a, b = sorted([capsule["a"], capsule["b"]], key=lambda end: end[1])
    assert a + b + [capsule["radius"]] == near([0, 0, -9, 0, 2 * math.cos(1), 2 * math.sin(1) - 9, 1])
    assert {name: collider["shape"] for name, collider in read.items()} == {
        "UCX_Crate_03": "hull",
        "Rock-convcolonly": "hull",
        "Ground-col": "mesh",
        "Ground-col.001": "mesh",
    }
