"""Levels named by hosts, and importers that misbehave."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import PATIENCE_S, Refused, Server, eventually, program, sphere
from transports import request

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
