"""Levels that take a while to load, and that are too large for one packet."""

import subprocess

import msgpack
import pytest
from harness import PATIENCE_S, Server, eventually, program
from level_files import obj_cube, write
from transports import connect

MIB = 1 << 20


def plain_of(folder, name, side, sample=b"\0\0"):
    """A flat height map."""
    terrain = {"spacing": 2, "height": 100, "position": [-side, 0, -side]}
    write(folder / f"{name}.r16.import.json", {"terrain": terrain, "spawns": [[0, 0, 0], [9, 0, 9]]})
    return write(folder / f"{name}.r16", sample * side**2)


def imports(server, host, level):
    """Whether a world on that level needs the importer. It ends the world."""

    def faults_of_children():
        with open(f"/proc/{server.process.pid}/stat") as status:
            return status.read().rsplit(")", 1)[1].split()[8]

    before = faults_of_children()
    host.call("world.create", world="match", level=level)
    host.call("world.destroy", world="match")
    return faults_of_children() != before


def test_a_level_stays_after_its_last_world_until_it_changes_or_newer_ones_displace_it(tmp_path):
    for i in range(17):
        write(tmp_path / f"{i}.obj", obj_cube("Crate", (i, 0, 0)))
    with Server("--levels", tmp_path) as server:
        host = server.connect("host")
        assert [imports(server, host, "0") for _ in range(2)] == [True, False]
        write(tmp_path / "new", obj_cube("Box")).replace(tmp_path / "0.obj")
        assert [imports(server, host, "0") for _ in range(2)] == [True, False]
        assert all(imports(server, host, str(i)) for i in range(1, 17))
        assert [imports(server, host, name) for name in "10"] == [False, True]


def test_idle_levels_are_bounded_by_their_size_and_give_their_memory_back_in_time(tmp_path):
    plain_of(tmp_path, "a", 4097)
    plain_of(tmp_path, "b", 4097, b"\1\1")
    with Server("--levels", tmp_path, "--level-keep", 2, plain=True) as server:
        host, empty = server.connect("host"), server.memory()
        assert [imports(server, host, name) for name in "abb"] == [True, True, False]
        assert 64 * MIB < server.memory() - empty < 110 * MIB
        eventually(lambda: server.memory() - empty < 16 * MIB)
        assert imports(server, host, "b")


def test_the_importer_is_held_to_the_memory_that_it_is_given(tmp_path):
    plain_of(tmp_path, "large", 6000)
    plain_of(tmp_path, "small", 100)
    with Server("--levels", tmp_path, "--level-memory", 128, plain=True) as server:
        host = server.connect("host")
        with pytest.raises(Exception, match=r"large.r16: .*memory.* \(--level-memory is 128 MiB\)"):
            host.call("world.create", world="a", level="large")
        host.call("world.create", world="a", level="small")
        (tmp_path / "memory_lane.glb").write_text("no level")
        with pytest.raises(Exception, match="memory_lane.glb: ") as refusal:
            host.call("world.create", world="b", level="memory_lane")
        assert "--level-memory" not in str(refusal.value)


@pytest.fixture(scope="module")
def vast(tmp_path_factory):
    with Server("--level", plain_of(tmp_path_factory.mktemp("vast"), "a", 4097), plain=True) as server:
        yield server


def test_a_stock_udp_player_gets_a_vast_level_in_parts(vast):
    player = connect(vast, "udp", "player")
    player.call("world.join", snapshots=False)
    assert player.refusal("level.get") == (413, "level")
    first = player.call("level.part")
    parts = [first["bytes"]] + [player.call("level.part", index=i)["bytes"] for i in range(1, first["count"])]
    assert player.refusal("level.part", index=first["count"]) == (400, "index")
    host = vast.connect("host")
    level = host.call("level.get", world="default")
    assert msgpack.unpackb(b"".join(parts)) == level and len(level["colliders"][0]["heights"]) == 2 * 4097**2


def test_the_swarm_fetches_it_over_udp_or_sends_its_own_and_plays_there(vast, tmp_path):
    plain_of(tmp_path, "ground", 33)
    hitboxes = [{"shape": "instance", "of": "wall"}]
    level = {
        "shapes": {"wall": {"shape": "box", "size": [1, 9, 9]}},
        "colliders": [{**hitboxes[0], "position": [-9, 0, 0]}],
        "entities": [{"hitboxes": hitboxes}],
        "spawns": [[-4, 0, 0], [4, 0, 0]],
    }
    terrain = {"file": "ground.r16", "spacing": 2, "height": 1, "position": [-32, 0, -32]}
    write(tmp_path / "yard.json.import.json", {"terrain": terrain})
    command = [program("hitd-swarm", plain=True), "--server", f"udp://127.0.0.1:{vast.ports['udp']}", "--players", "4"]
    for flags in [], ["--level", write(tmp_path / "yard.json", level)]:
        ran = subprocess.run([*command, "--seconds", "1", *flags], capture_output=True, timeout=PATIENCE_S)
        assert ran.returncode == 0, ran.stderr
