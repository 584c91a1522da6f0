"""hitd-level's commands, and what holds for every format."""

import os
import pty
import subprocess
from xml.etree import ElementTree

import msgpack
import pytest
from harness import ROOT, Server, box, mesh, near, program
from level_files import (CUBE, CUBE_TRIANGLES, Gltf, convert, fbx_cube, named, obj_cube, output, refusal, run,
                         tile_layer, tmx, write)

ARENA = ROOT / "server/levels/arena.json"
FLOOR = box([-9, -1, -9], [9, 0, 9])
NAME = "Mur d’été"


def sample(tmp_path, extension):
    """The text of a level whose one collider is called NAME."""
    if extension == "gltf":
        return Gltf({"name": NAME, "mesh": 0}).save(tmp_path / "clean.gltf").read_text("utf-8")
    return {
        "json": f'{{"colliders": [\n{{"shape": "sphere", "radius": 1, "name": "{NAME}"}}\n]}}\n',
        "obj": obj_cube(NAME),
        "fbx": fbx_cube(NAME),
        "tmx": tmx(f'<group name="walls">{tile_layer(NAME, [[1], [1]])}</group>'),
    }[extension]


def warnings(path):
    return [line for line in output("check", path).splitlines() if line.startswith("warning:")]


@pytest.mark.parametrize("extension", ["json", "gltf", "obj", "fbx", "tmx"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(tmp_path, extension):
    text = sample(tmp_path, extension)
    clean = named(write(tmp_path / f"a.{extension}", text))
    assert list(clean) == [NAME]
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        path = tmp_path / "mes cartes" / f"Été 2.{extension.upper()}"
        assert named(write(path, text.replace("\n", "\r\n").encode(encoding))) == clean


NO_ACCESSOR = "meshes[0]: POSITION: its accessor is missing"
NO_SIZES = "nodes[0]: OMI_physics_shape: its radius and height must be numbers"


def gltf_of(node, **rest):
    return {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [node], **rest}


def gltf_of_shape(**shape):
    node = {"extensions": {"OMI_physics_shape": {"shape": 0}}}
    return gltf_of(node, extensions={"OMI_physics_shape": {"shapes": [shape]}})


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.json", '{"colliders": [\n  {"shape": oops', "line 2, column 16: "),
        ("a.json", '{"colliders": [], "colliders": []}', "line 1, column 29: duplicate"),
        ("a.json", {"colliders": [FLOOR, {"shape": "sphere", "radius": -1}]}, "colliders[1].radius: "),
        ("a.json", {"colliders": [mesh([[0, 0, 0]], [0, 0, 1])]}, "colliders[0].indices"),
        ("a.json", {"colliders": []}, "has nothing to hit"),
        ("a.json", {"colliders": [mesh([[0, 0, 0]], [0, 0, 0])]}, "has nothing to hit"),
        ("a.tmj", "// town\n{}", "is no Tiled file"),
        ("a.tmj", {"orientation": "orthogonal", "tilewidth": "16"}, "tilewidth and tileheight must be numbers"),
        ("a.gltf", gltf_of({"children": ["0"]}), "a list of nodes must hold only numbers"),
        ("a.gltf", gltf_of({}, meshes=[{"primitives": [{"attributes": {"POSITION": "0"}}]}]), NO_ACCESSOR),
        ("a.gltf", gltf_of_shape(type="sphere", radius="1"), NO_SIZES),
        ("a.gltf", gltf_of_shape(type="cylinder", height=None), NO_SIZES),
        ("a.glb", "", "is empty"),
        ("a.glb", "<html>", "is no GLB"),
        ("a.fbx", "version https://git-lfs.example/spec/v1\n", "is a Git LFS pointer"),
        ("a.blend", "BLENDER", "unknown format"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_cause(tmp_path, name, content, cause):
    assert refusal(write(tmp_path / name, content)).startswith(cause)


def test_what_is_no_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.obj")
    assert refusal(tmp_path / "pipe.obj") == "is not a regular file\n"
    assert refusal(tmp_path) == "is a folder\n"
    assert refusal(tmp_path / "gone.obj").startswith("No such file")


@pytest.mark.parametrize(
    "words", [[], ["paint", ARENA], ["check"], ["check", ARENA, "--up", "w"], ["check", ARENA, "--scale", "0"], ["-x"]]
)
def test_a_bad_command_line_ends_with_status_2(words):
    result = run(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--help" in result.stderr


def test_help_and_version():
    assert output("--help").startswith("usage: hitd-level")
    assert output("--version").startswith("hitd-level ")


def test_output_goes_where_it_is_asked_to_but_never_over_a_level(tmp_path):
    level, other = write(tmp_path / "a.obj", obj_cube("a")), write(tmp_path / "b.obj", "kept")
    text, target = output("convert", level), tmp_path / "out.json"
    for words in (["convert", level, target], ["-o", target, "convert", level]):
        write(target, "old")
        assert (output(*words), target.read_text()) == ("", text)
    assert output("convert", target) == text
    for words in (["convert", level, other], ["check", level, target], ["convert", target, target]):
        assert run(*words).returncode == 2
    assert run("convert", other, target).returncode == 1
    assert (other.read_text(), target.read_text()) == ("kept", text)
    assert "No space left" in run("convert", level, "/dev/full").stderr


def test_pack_writes_what_convert_does():
    packed = subprocess.run([program("hitd-level"), "pack", ARENA], capture_output=True, check=True).stdout
    colliders = msgpack.unpackb(packed)["colliders"]
    assert [each["name"] for each in colliders] == list(named(ARENA))


def test_check_reports_what_it_read(tmp_path):
    path = write(tmp_path / "a.obj", obj_cube("a") + "f 1 1 2\n" + obj_cube("b-noimp") + obj_cube("spawn", (0, 1, 0)))
    assert output("check", path) == (
        "format:    OBJ, with Y up and 1 m to a unit\n"
        "bounds:    [-0.5, -0.5, -0.5] to [0.5, 0.5, 0.5]\n"
        "size:      1 x 1 x 1 m\n"
        "colliders: 1 (1 mesh)\n"
        "triangles: 12\n"
        "spawns:    1\n"
        "solid:     every mesh, as triangles\n"
        'left out:  "b-noimp": marked noimp\n'
        'left out:  "spawn": its mesh marks a spawn\n'
        "left out:  1 degenerate triangle\n"
    )


def test_check_doubts_units_and_axes(tmp_path):
    path = tmp_path / "a.glb"
    assert "centimetres" in warnings(Gltf({"mesh": 0, "scale": [5000, 300, 5000]}).save(path))[0]
    assert "--up z" in warnings(Gltf({"mesh": 0, "scale": [50, 50, 3]}).save(path))[0]


@pytest.mark.parametrize("squares", [1, 16])
def test_a_wide_terrain_is_not_taken_for_centimetres(tmp_path, squares):
    side, step = range(squares + 1), 4000 / squares
    text = "".join(f"v {x * step - 2000} {x * z % 5 * 40} {z * step - 2000}\n" for x in side for z in side)
    firsts = [x * len(side) + z + 1 for x in side[:-1] for z in side[:-1]]
    text += "".join(f"f {i} {i + 1} {i + len(side) + 1} {i + len(side)}\n" for i in firsts)
    assert warnings(write(tmp_path / "a.obj", text)) == ["warning:   there is no spawn, so players start at [0, 0, 0]"]


def test_check_finds_a_spawn_in_a_wall_but_not_one_in_a_room(tmp_path):
    level = Gltf(
        {"name": "room", "mesh": 0, "translation": [0, 5, 0], "scale": [40, 10, 40]},
        {"name": "block", "mesh": 0, "translation": [9, 2, 0], "scale": [4, 4, 4]},
        {"name": "UBX_crate", "mesh": 0, "translation": [-9, 0.5, 0]},
        *({"name": "spawn", "translation": [x, 0, 0]} for x in (0, 9, -9, 30)),
    )
    assert [line for line in warnings(level.save(tmp_path / "a.glb")) if "spawn" in line] == [
        'warning:   spawn 1, at [9, 0, 0], is inside a wall: collider 1, "block"',
        'warning:   spawn 2, at [-9, 0, 0], is inside a wall: collider 2, "UBX_crate"',
        "warning:   spawn 3, at [30, 0, 0], has no floor below it",
    ]


def test_a_spawn_inside_an_instance_of_a_mesh_is_warned_of(tmp_path):
    rock = {"shape": "instance", "of": "cube", "position": [9, 0.5, 0], "rotation": [0, 1, 0, 0], "scale": 1.5}
    level = {"shapes": {"cube": mesh(CUBE, CUBE_TRIANGLES)}, "colliders": [FLOOR, rock],
             "spawns": [[0, 0, 0], [9, 0, 0]]}
    found = warnings(write(tmp_path / "a.json", level))
    assert found == ['warning:   spawn 1, at [9, 0, 0], is inside a wall: collider 1, ""']


def test_the_arena_is_valid():
    assert warnings(ARENA) == []
    arena = convert(ARENA)
    assert len(arena["spawns"]) >= 8 and all("name" in collider for collider in arena["colliders"])


def test_draw_shows_every_collider_and_names_stay_text(tmp_path):
    name = '</title><script>alert("&")</script>]]>\x1b\uffff'
    level = convert(ARENA)
    level["colliders"] += [mesh([[0, 0, 0], [4, 0, 0], [0, 0, 4]], [0, 1, 2], name=name)]
    picture = ElementTree.fromstring(output("draw", write(tmp_path / "a.json", level)))
    groups = {group[0].text: group for group in picture.iterfind(".//{*}g[{*}title]")}
    assert set(groups) == {collider["name"] for collider in level["colliders"][:-1]} | {name[:-2] + "??"}
    assert groups["platform"][-1].get("d") == "M18.000 -4.000L18.000 4.000L26.000 4.000L26.000 -4.000Z"
    assert picture.find(".//{*}script") is None


def test_a_long_name_is_cut_between_characters(tmp_path):
    assert list(named(write(tmp_path / "a.obj", obj_cube("é" * 200)))) == ["é" * 127]


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    subprocess.run([program("hitd-level"), "pack", ARENA], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"reading" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_the_server_stands_on_what_was_read(tmp_path):
    Gltf({"name": "rock-convcol", "mesh": 0, "translation": [0, 0, 5]}).save(tmp_path / "Île 1.GLB")
    write(tmp_path / "room.tmx", tmx(tile_layer("walls", [[0], [0], [1]])))
    with Server("--level", tmp_path / "Île 1.GLB", "--levels", tmp_path) as server:
        host = server.connect("host")
        host.call("world.join")
        hit = host.ray([0, 0, 0], [0, 0, 1])
        assert (hit["name"], hit["distance"]) == ("rock-convcol", near(4.5))
        host.call("world.create", world="room", level="room.tmx")
        assert host.ray([0.5, 0, 0], [0, 0, 1], world="room")["distance"] == near(2)
