"""Levels named by hosts, and importers that misbehave."""

import ctypes
import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import PATIENCE_S, ROOT, Refused, Server, box, eventually, program, sphere, token
from level_files import Gltf, tile_layer, tmx, write
from transports import request

LANDLOCK_VERSION = ctypes.CDLL(None).syscall(444, 0, 0, 1)  # landlock_create_ruleset
# Stands in for hitd-level, and does as the level's name says.
IMPORTER = """#!/bin/sh
echo $$ >"$2.pid"
case $2 in
*crash*) kill -SEGV $$ ;;
*hang*) sleep 100 ;;
*silent*) exit 0 ;;
*noise*) printf '\\335\\377\\377\\377\\377' ;;
*limits*) while [ "$(ulimit -v)" = unlimited ]; do :; done; echo "hitd-level: $(ulimit -v) KiB" >&2; exit 1 ;;
*endless*) cat /dev/zero ;;
*) exec "{real}" "$@" ;;
esac
"""


def write_level(path, distance=5):
    path.write_text(json.dumps({"colliders": [sphere([0, 0, distance + 1], 1)]}))


@pytest.fixture
def levels(tmp_path):
    (tmp_path / "levels").mkdir()
    return tmp_path / "levels"


@pytest.fixture
def unruly(tmp_path, levels, monkeypatch):
    """Puts both builds of hitd beside the stand-in, and returns a folder of levels for it."""
    for variable, plain in [("HITD_BIN", False), ("HITD_PLAIN_BIN", True)]:
        folder = tmp_path / variable
        folder.mkdir()
        shutil.copy(program("hitd", plain), folder)
        (folder / "hitd-level").write_text(IMPORTER.format(real=program("hitd-level", plain)))
        (folder / "hitd-level").chmod(0o755)
        monkeypatch.setenv(variable, str(folder))
    for name in ["good", "crash", "silent", "noise", "limits", "endless", "hang", "hang1", "hang2"]:
        write_level(levels / f"{name}.json")
    return levels


def failure(host, level):
    with pytest.raises(Refused) as caught:
        host.call("world.create", world="w", level=level)
    return caught.value.message


def importer_of(level):
    """The process id of the stand-in, once it runs."""
    note = level.with_name(level.name + ".pid")
    return int(eventually(lambda: note.exists() and note.read_text()))


def test_a_level_is_named_with_its_extension_or_without(levels):
    write_level(levels / "yard.json", 5)
    write_level(levels / "Dépôt 1.2.JSON", 6)
    (levels / "yard.mtl").write_text("")
    (levels / "yard").mkdir()
    (levels / "alias.json").symlink_to("yard.json")
    with Server("--levels", levels) as server:
        for name, distance in [("yard", 5), ("yard.json", 5), ("Dépôt 1.2", 6), ("alias", 5)]:
            host = server.connect("host")
            host.call("world.create", world=f"w{len(server.clients)}", level=name)
            assert host.ray([0, 0, 0], [0, 0, 1])["distance"] == distance


def test_a_replaced_file_is_read_again_while_older_worlds_keep_theirs(levels):
    with Server("--levels", levels) as server:
        host = server.connect("host")
        for name, distance in [("yard.json", 5), ("yard.json", 6), ("new.json", 7)]:
            write_level(levels / name, distance)
            (levels / name).rename(levels / "yard.json")
            host.call("world.create", world=str(distance), level="yard")
        assert [host.ray([0, 0, 0], [0, 0, 1], world=world)["distance"] for world in "567"] == [5, 6, 7]
        (levels / "yard.json").unlink()
        assert host.refusal("world.create", world="w", level="yard") == (404, "level")


def test_a_file_that_a_level_names_is_read_again_too(levels):
    tileset = """<tileset tilewidth="16" tileheight="16"><tile id="0">
        <objectgroup><object x="0" y="{}" width="16" height="4"/></objectgroup></tile></tileset>"""
    write(levels / "yard.tmx", tmx('<tileset firstgid="1" source="t.tsx"/>' + tile_layer("art", [[1]])))
    with Server("--levels", levels) as server:
        host = server.connect("host")
        for y in (4, 8):
            write(levels / "t.tsx", tileset.format(y))
            host.call("world.create", world=str(y), level="yard")
            assert host.ray([0.5, 0, 0], [0, 0, 1], world=str(y))["distance"] == y / 16


def test_the_swarm_and_the_playground_take_a_level_too_large_to_send(tmp_path):
    side = range(101)
    level = Gltf(*({"mesh": 1, "translation": [100 * (i % 8), 0, 100 * (i // 8)]} for i in range(51)))
    squares = [(i, i + 1, i + 101, i + 101, i + 1, i + 102) for i in range(100 * 101) if i % 101 < 100]
    level.mesh([(x, 0, z) for x in side for z in side], [index for square in squares for index in square])
    path = level.save(tmp_path / "plain.glb")
    flags = ["--level", path, "--players", "4", "--per-world", "2", "--seconds", "0.2", "--json"]
    command = [program("hitd-swarm", plain=True), *flags]
    swarm = subprocess.run(command, capture_output=True, text=True, timeout=4 * PATIENCE_S)
    assert swarm.stdout and json.loads(swarm.stdout)["connected"] == 4, swarm.stderr
    with Server("--level", path, plain=True) as server:
        address = f"ws://127.0.0.1:{server.ports['http']}/ws"
        command = ["node", ROOT / "client-sample/viewer/playground.js", address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as playground:
            line = playground.stdout.readline()
            playground.terminate()
        assert line.startswith("Open http")
        assert server.connect("host").ray([650, 5, 50], [0, -1, 0], world="default")["distance"] == 5


def test_a_file_that_is_as_it_was_is_not_read_again(unruly):
    with Server("--levels", unruly) as server:
        host = server.connect("host")
        first = host.call("world.create", world="a", level="good")
        (unruly / "good.json.pid").unlink()
        assert host.call("world.create", world="b", level="good")["warnings"] == first["warnings"] != []
        assert not (unruly / "good.json.pid").exists()


def test_warnings_are_logged_and_returned_but_not_to_players(tmp_path, levels):
    level = {"colliders": [box([-9, -1, -9], [9, 0, 9]), sphere([0, 0, 5], 1, name="rock")], "spawns": [[0, 0, 5]]}
    stuck = 'spawn 0, at [0, 0, 5], is inside a wall: collider 1, "rock"'
    misfit = "player.body, 0.4 m wide and 1.7 m tall, does not fit at 1 of 1 spawns; the first is spawn 0, at [0, 0, 5]"
    none = "there is no spawn, so players start at [0, 0, 0]"
    write_level(levels / "bare.json")
    with open(tmp_path / "log", "w") as log:
        with Server("--level", write(levels / "stuck.json", level), "--levels", levels, stderr=log) as server:
            host = server.connect("host")
            assert server.connect("spectator").call("world.join")["warnings"] == [stuck, misfit]
            assert "warnings" not in server.connect("player").call("world.join")
            assert host.call("world.create", world="a", level="bare")["warnings"] == [none]
            assert host.call("world.create", world="b", level=level)["warnings"] == [stuck, misfit]
            assert host.call("world.create", world="c", level={**level, "spawns": [[0, 0, 0]]})["warnings"] == []
            assert "warnings" not in host.call("world.join", world="c")
    logged = (tmp_path / "log").read_text()
    assert f"stuck.json: warning: {stuck}" in logged and f"level: bare: warning: {none}" in logged


def test_a_world_shares_anothers_level_and_may_have_its_own_spawns(levels):
    write_level(levels / "yard.json")
    with Server("--level", levels / "yard.json") as server:
        host = server.connect("host")
        assert len(host.call("world.create", world="a", level_of="default")["warnings"]) == 1
        host.call("world.destroy", world="default")
        host.call("world.create", world="b", level_of="a", spawns=[[1, 0, 2]])
        a, b = (host.call("level.get", world=world) for world in "ab")
        assert b == {**a, "spawns": [[1, 0, 2]]} and not a.get("spawns")
        assert host.refusal("world.create", world="c", level_of="default") == (404, "level_of")
        assert host.refusal("world.create", world="c", level_of="a", level="yard") == (400, "level_of")
        assert host.refusal("world.create", world="c", spawns=[[0, 0, 0]]) == (400, "spawns")


def test_a_name_never_leads_outside_the_folder(tmp_path, levels):
    write_level(tmp_path / "outside.json")
    write_level(tmp_path / "levels-too.json")
    (levels / "link.json").symlink_to(tmp_path / "outside.json")
    (levels / "near.json").symlink_to(tmp_path / "levels-too.json")
    os.mkfifo(levels / "pipe.json")
    with Server("--levels", levels) as server:
        host = server.connect("host")
        for name in ["absent", "../outside.json", "../outside", str(tmp_path / "outside.json"), "..", ".", "link",
                     "near", "pipe"]:
            assert host.refusal("world.create", world="w", level=name) == (404, "level"), name


@pytest.mark.skipif(LANDLOCK_VERSION < 1, reason="this kernel has no Landlock")
@pytest.mark.parametrize("reference", ["../secret.r16", "{folder}/secret.r16", "link.r16", "../private/key.r16",
                                       "../copy.r16"])
def test_a_level_cannot_take_the_secret_for_its_terrain(tmp_path, levels, reference):
    (tmp_path / "private").mkdir()
    secret = write(tmp_path / ("private/key.r16" if "key" in reference else "secret.r16"), "s" * 32)
    write(tmp_path / "hills.r16", "h" * 32)
    (levels / "link.r16").symlink_to(secret)
    os.link(secret, tmp_path / "copy.r16")
    for name, file in ("thief", reference.format(folder=tmp_path)), ("honest", "../hills.r16"):
        write_level(levels / f"{name}.json")
        write(levels / f"{name}.json.import.json", {"terrain": {"file": file, "spacing": 1, "height": 1}})
    with Server("--levels", levels, "--secret-file", secret) as server:
        host = server.connect("host", token=token("s" * 32, role="host"))
        with pytest.raises(Refused, match="Permission denied"):
            host.call("world.create", world="a", level="thief")
        host.call("world.create", world="a", level="honest")


def test_without_a_folder_no_name_is_known(host):
    assert host.refusal("world.create", world="w", level="arena") == (404, "level")


def test_a_failed_import_says_why_and_fails_alone(unruly):
    (unruly / "broken.json").write_text('{"colliders": [\n}')
    with Server("--levels", unruly) as server:
        host = server.connect("host")
        for name, words in [("crash", "crashed"), ("silent", "gave no level"), ("noise", ""), ("broken", "line 2")]:
            message = failure(host, name)
            assert message.startswith("level") and words in message
        host.call("world.create", world="w", level="good")


def test_an_importers_memory_and_output_are_bounded(unruly):
    with Server("--levels", unruly, plain=True) as server:
        host = server.connect("host")
        assert failure(host, "limits") == f"level: {4 << 20} KiB"
        assert "over the limit of 512 MiB" in failure(host, "endless")


def test_an_importer_that_hangs_is_ended(unruly):
    with Server("--levels", unruly, "--level-timeout", 1) as server:
        assert "limit of 1 s" in failure(server.connect("host"), "hang")
        assert not os.path.exists(f"/proc/{importer_of(unruly / 'hang.json')}")


def test_two_importers_run_at_once_hold_up_nobody_and_end_with_the_server(unruly):
    with Server("--levels", unruly) as server:
        importers = []
        for name in ["hang1", "hang2"]:
            server.connect("host").socket.sendall(request(1, "world.create", world=name, level=name))
            importers.append(importer_of(unruly / f"{name}.json"))
        server.connect("host").socket.sendall(request(1, "world.create", world="third", level="hang"))
        host = server.connect("host")
        host.world(sphere([0, 0, 5], 1))
        assert host.ray([0, 0, 0], [0, 0, 1])
        assert not (unruly / "hang.json.pid").exists()
    assert not any(os.path.exists(f"/proc/{importer}") for importer in importers)


def test_a_signal_during_the_first_import_ends_it_well(unruly):
    with subprocess.Popen([program("hitd"), "--level", unruly / "hang.json"]) as process:
        importer = importer_of(unruly / "hang.json")
        process.terminate()
        assert process.wait(PATIENCE_S) == 0
    assert not os.path.exists(f"/proc/{importer}")


def test_a_reload_during_the_first_import_ends_nothing(unruly):
    command = [program("hitd"), "--level", unruly / "hang.json", "--level-timeout", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        importer_of(unruly / "hang.json")
        process.send_signal(signal.SIGHUP)
        assert process.wait(PATIENCE_S) == 1 and "2 s" in process.stderr.read()


def test_a_missing_importer_is_named(unruly):
    os.remove(program("hitd-level"))
    with Server("--levels", unruly) as server:
        assert "hitd-level: No such file" in failure(server.connect("host"), "good")
