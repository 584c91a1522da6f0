"""Meshes that a file uses many times, and objects that are marked as entities."""

import math
import random

import pytest
from harness import Server, near
from level_files import CUBE, CUBE_TRIANGLES, Gltf, convert, fbx_cube, obj_cube, refusal, tmx, write, yaw
from recordings import replay

FIRST_ID = 1 << 30
WEDGE = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (0, 0, 3)], [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
DOWN = [0, -1, 0]


def scattered(count, scales, name="Prop"):
    chance = random.Random(1)
    document = Gltf()
    mesh = document.mesh(*WEDGE, name="Wedge")
    for i in range(count):
        turn = [chance.gauss(0, 1) for _ in range(4)]
        size = chance.uniform(0.5, 2)
        place = {"translation": [6 * (i % 8), 0, 6 * (i // 8)], "rotation": [q / math.hypot(*turn) for q in turn]}
        document.add(name=name.format(i), mesh=mesh, scale=[size * part for part in scales[i % len(scales)]], **place)
    return document


def shapes_of(level):
    return [collider["shape"] for collider in level["colliders"]]


@pytest.mark.parametrize("name", ["Prop{}", "Prop{}-convcol", "UCX_Prop{}", "Prop{}-entity"])
def test_instances_are_struck_where_their_triangles_would_be(tmp_path, name):
    document = scattered(64, [(1, 1, 1), (-1, 1, 1), (1, 2, 0.5), (1, -2, 0.5)], name)
    document.json["nodes"][5]["extras"] = {"material": "steel", "layers": 12}
    document.add(children=list(range(32)), scale=[1, 1.5, 1], rotation=yaw(10))
    write(tmp_path / "shared.glb.import.json", {"instances": "always", "up": "-y"})
    write(tmp_path / "flat.glb.import.json", {"up": "-y"})
    level = convert(document.save(tmp_path / "shared.glb"))
    if "entity" not in name:
        assert (len(level["shapes"]), shapes_of(level).count("instance")) == (4, 32)
    for node in document.json["nodes"][:-1]:
        node["name"] = node["name"].replace("-entity", "")
    assert "shapes" not in convert(document.save(tmp_path / "flat.glb"))

    with Server("--levels", tmp_path) as server:
        host, chance, struck = server.connect("host"), random.Random(2), 0
        for world in "shared", "flat":
            host.call("world.create", world=world, level=world)
        for _ in range(300):
            origin, way = [chance.uniform(0, 45), 0.3, -60], [chance.uniform(-0.2, 0.2), 0, 1]
            shared, flat = (host.ray(origin, way, world=world) for world in ("shared", "flat"))
            assert (shared is None) == (flat is None)
            if flat:
                assert (shared["point"], shared.get("material")) == (near(flat["point"]), flat.get("material"))
                assert shared["name"].replace("-entity", "") == flat["name"]
                struck += 1
        assert struck > 100


def test_a_mesh_is_shared_only_where_flattening_would_cost_much(tmp_path):
    def level(count):
        document = Gltf({"mesh": 0}, {"mesh": 0, "translation": [0, 3, 0]})
        grid = [(x, x * z % 3, z) for x in range(26) for z in range(21)]
        mesh = document.mesh(grid, [i + step for i in range(525) if i % 21 < 20 for step in (0, 1, 21, 1, 22, 21)])
        document.json["nodes"] += [{"mesh": mesh, "translation": [i, 0, 0]} for i in range(count)]
        return document.save(tmp_path / "a.glb")

    assert shapes_of(convert(level(20))) == ["mesh"] * 22
    assert shapes_of(convert(level(6000))) == ["mesh"] * 2 + ["instance"] * 6000
    write(tmp_path / "a.glb.import.json", {"instances": "never"})
    assert "the limit of 5000000 triangles" in refusal(level(6000))


def test_an_fbx_shares_a_geometry_among_its_models(tmp_path):
    second = 'Model: 3, "Model::Other", "Mesh" {\nVersion: 232\n}\n}\nConnections:  {\nC: "OO",3,0\nC: "OO",1,3'
    write(tmp_path / "a.fbx.import.json", {"instances": "always"})
    level = convert(write(tmp_path / "a.fbx", fbx_cube(centimetres=100).replace("}\nConnections:  {", second)))
    assert len(level["shapes"]) == 1
    assert sorted(collider["position"] for collider in level["colliders"]) == [[0, 0, 0], [1, 2, 3]]


def door(tmp_path):
    """It hangs from a hinge at x = 4, and has a handle."""
    document = Gltf({"name": "Floor-col", "mesh": 0, "scale": [40, 1, 40], "translation": [0, -0.5, 0]})
    leaf = document.mesh([(x + 0.5, 2 * y + 1, z / 10) for x, y, z in CUBE], CUBE_TRIANGLES)
    document.add(name="Handle", mesh=0, scale=[0.1, 0.1, 0.4], translation=[0.9, 1, 0], extras={"layers": 4})
    extras = {"entity": "door", "health": 50}
    document.add(name="Door", mesh=leaf, translation=[4, 0, 0], rotation=yaw(90), children=[1], extras=extras)
    return document.save(tmp_path / "a.glb")


def test_a_marked_object_is_an_entity_in_every_world_and_in_its_replay(tmp_path):
    door(tmp_path)
    (tmp_path / "recordings").mkdir()
    with Server("--levels", tmp_path, "--record", tmp_path / "recordings") as server:
        host = server.connect("host")
        host.call("world.create", world="first", level="a", clock="manual")
        host.call("entity.remove", id=FIRST_ID, world="first")
        for world, more in ("second", {}), ("third", {"spawns": [[1, 0, 1]]}):
            host.call("world.create", world=world, level_of="first", clock="manual", **more)
            host.ball([0, 9, 0], name="Doors", world=world)
            (found,) = host.call("entity.list", name="Door", world=world)["entities"]
            assert (found["id"], found["health"], found["kind"]) == (FIRST_ID, 50, "door")
            assert (found["position"], found["rotation"]) == (near([4, 0, 0]), near(yaw(90)))
            assert host.ray([0, 1, -0.9], [1, 0, 0], world=world)["hitbox_name"] == "Handle"
            assert host.ray([0, 1, -0.9], [1, 0, 0], world=world, mask=8)["distance"] == near(3.95)
            host.call("entity.update", id=FIRST_ID, rotation=yaw(0), world=world)
            host.call("world.step", world=world)
            assert host.ray([4.5, 1, -5], [0, 0, 1], world=world)["distance"] == near(4.95)
            host.call("entity.damage", id=FIRST_ID, damage=50, world=world)
            assert host.ray([4.5, 1, -5], [0, 0, 1], world=world) is None
    recordings = list((tmp_path / "recordings").iterdir())
    assert len(recordings) == 4
    for recording in recordings:
        replay(recording)


def test_collision_that_stands_in_for_an_entity_is_its_body(tmp_path):
    text = obj_cube("Gate-entity", (5, 0.5, 0)) + obj_cube("UBX_Gate-entity", (5, 0.5, 0)) + obj_cube("Post_entity")
    level = convert(write(tmp_path / "a.obj", text))
    (gate,) = level["entities"]
    assert (gate["name"], gate["position"], shapes_of(level)) == ("Gate-entity", [5, 0, 0], ["mesh"])
    assert [(hitbox["shape"], hitbox["center"]) for hitbox in gate["hitboxes"]] == [("box", [0, 0.5, 0])]


def test_each_gpu_instance_of_a_marked_node_is_an_entity_of_one_shape(tmp_path):
    document = Gltf()
    attributes = {"TRANSLATION": document.accessor([(2, 0, 0), (4, 0, 0)])}
    document.add(mesh=0, extras={"entity": True}, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    level = convert(document.save(tmp_path / "a.glb"), "--layers", "*=12")
    assert [(each["position"], each["layers"]) for each in level["entities"]] == [([2, 0, 0], 12), ([4, 0, 0], 12)]
    assert (len(level["shapes"]), level["colliders"]) == (1, [])


def test_fbx_and_tiled_have_the_properties_too(tmp_path):
    properties = 'P: "entity", "Bool", "", "A+U",1\nP: "health", "double", "Number", "U",75'
    (wall,) = convert(write(tmp_path / "a.fbx", fbx_cube("Wall", 100, (2, 1, 1, -1), properties)))["entities"]
    assert (wall["position"], wall["rotation"], wall["health"]) == ([1, 3, -2], [0, 0, 0, 1], 75)

    marks = '<properties><property name="entity" type="bool" value="{}"/></properties><polygon points="0,0 16,0 0,16"/>'
    objects = "".join(f'<object name="{on}" x="32" y="16">{marks.format(on)}</object>' for on in ("true", "false"))
    path = write(tmp_path / "a.tmx", tmx(f'<objectgroup name="walls">{objects}</objectgroup>'))
    with Server("--level", path) as server:
        host = server.connect("host")
        host.call("world.join")
        host.call("entity.update", id=FIRST_ID, position=[12, 0, 1])
        assert [host.ray([x, 9, 1.2], DOWN)["name"] for x in (2.2, 12.2)] == ["false", "true"]


def test_an_entity_past_its_limits_is_refused_by_name(tmp_path):
    document = Gltf(*[{"mesh": 0}] * 65, {"name": "Ship-entity", "children": list(range(65))})
    assert refusal(document.save(tmp_path / "a.glb")).startswith('"Ship-entity": an entity of 65 solid parts')
    document = Gltf({"name": "Wall", "mesh": 0, "extras": {"entity": 1, "health": "full"}})
    assert '"Wall": health must be a number' in refusal(document.save(tmp_path / "a.glb"))
    faults = {"of": {"shape": "instance", "of": "x"}, "bone": {"shape": "sphere", "radius": 1, "bone": 0}}
    for cause, hitbox in faults.items():
        level = {"colliders": [], "entities": [{"hitboxes": [hitbox]}]}
        assert refusal(write(tmp_path / "a.json", level)).startswith(f"entities[0].hitboxes[0].{cause}: ")
