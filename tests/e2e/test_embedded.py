"""libhitd: installed and built against, and from Python. The tests of the methods run over it too, by `also_local`."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from clients import FIRST_SHOT, build_other_version, run
from embedded import LocalServer, use_built_library
from harness import PATIENCE_S, ROOT, SECRET, eventually, sphere, token
from recordings import file_of, play_a_match, replay

import hitd

LEVELS = ROOT / "tests/soak/packages/levels"
MIRRORED = "tick 30: miss\ntick 24: hit entity 1 at 9.70 m\n"


@pytest.fixture(autouse=True)
def built_library():
    use_built_library()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    run(folder, "cmake", "--install", Path(os.environ["HITD_PLAIN_BIN"]).parent, "--prefix", folder / "a")
    return (folder / "a").rename(folder / "moved")


def library_folder(prefix):
    return next(prefix.glob("**/libhitd.so")).parent


def run_quietly(*command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, env={**os.environ, **variables})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_a_c_program_runs_a_match_on_either_library_and_its_process_is_left_alone(prefix, tmp_path):
    libraries = library_folder(prefix)
    source = shutil.copy(ROOT / "tests/e2e/c/match.c", tmp_path)
    found = {**os.environ, "PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    shared = run(tmp_path, "pkg-config", "--cflags", "--libs", "hitd", env=found)
    static = run(tmp_path, "pkg-config", "--cflags", "--libs", "--static", "hitd", env=found)
    # The shared library finds hitd-level from where it lies, and the static one on the PATH.
    for flags, variables in ((shared, {"LD_LIBRARY_PATH": str(libraries)}),
                             (static.replace("-lhitd", "-l:libhitd.a"), {"PATH": str(prefix / "bin")})):
        run(tmp_path, "cc", "-Wall", "-Werror", source, "-o", "match", *flags.split())
        said = run_quietly(tmp_path / "match", f"local://m?levels={LEVELS}", **variables)
        assert said == "hit\nhit\ndied\nthe process is as it was\n"


def test_cmake_finds_it_and_the_plain_client_says_that_it_has_no_server(prefix, tmp_path):
    shutil.copytree(ROOT / "client-sample/lib/example", tmp_path / "game")
    with (tmp_path / "game/CMakeLists.txt").open("a") as script:
        script.write("add_executable(mirror-static mirror.c)\ntarget_link_libraries(mirror-static hitd::static)\n")
    run(tmp_path, "cmake", "-S", "game", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run(tmp_path, "cmake", "--build", "build")
    for name in ("mirror-embedded", "mirror-static"):
        assert run_quietly(tmp_path / "build" / name, "local://") == MIRRORED
    done = subprocess.run([tmp_path / "build/mirror", "local://"], capture_output=True, text=True)
    assert "local:// needs the library hitd" in done.stderr


def test_a_csharp_program_runs_on_the_installed_library(prefix, tmp_path):
    shutil.copytree(ROOT / "client-sample/csharp/Runtime", tmp_path / "hitd")
    snippet = re.search("```csharp\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)[1]
    (tmp_path / "First.cs").write_text(snippet.replace("tcp://127.0.0.1:7777", "local://"))
    shutil.copy(ROOT / "tests/e2e/csharp/LocalMatch.cs", tmp_path)
    for name, said in (("First", FIRST_SHOT), ("LocalMatch", "hit\nhit\ndied\n")):
        run(tmp_path, "mcs", "-r:System.Numerics", f"-out:{name}.exe", f"{name}.cs", *tmp_path.glob("hitd/*.cs"))
        assert run_quietly("mono", tmp_path / f"{name}.exe", f"local://m?levels={LEVELS}", LC_ALL="C",
                           LD_LIBRARY_PATH=str(library_folder(prefix))) == said


def test_the_libraries_export_what_their_headers_declare_and_no_more(prefix):
    def declared(*headers):
        text = "".join((prefix / "include/hitd" / name).read_text() for name in headers)
        return set(re.findall(r"^(?!typedef)\w[\w *]*\b(hitd_\w+)\(", text, re.M))

    def exported(name, *flags):
        symbols = run(library_folder(prefix), "nm", "--just-symbols", "--defined-only", "--extern-only", *flags, name)
        return set(symbols.split())

    assert exported("libhitd-client.so", "-D") == declared("client.h", "packed.h")
    assert exported("libhitd.so", "-D") == exported("libhitd.a") == declared("client.h", "packed.h", "local.h")


def test_a_match_is_recorded_and_replays(tmp_path):
    with LocalServer("--record", tmp_path) as server:
        explanations = play_a_match(server)
    assert replay(file_of(tmp_path, "match"))[0].startswith("same")
    assert json.loads(replay(file_of(tmp_path, "match"), "--explain", 1)[0])["text"] == explanations[0]["text"]


def test_a_recording_that_stops_says_so_in_the_log_and_the_world_goes_on(tmp_path):
    with LocalServer("--record", tmp_path / "gone", "--log", tmp_path / "log") as server:
        shutil.rmtree(tmp_path / "gone")
        host = server.connect("host")
        world = host.world()
        eventually(lambda: host.step() and f'world "{world}": its recording stops' in (tmp_path / "log").read_text())
        assert host.step() > 1


def test_a_secret_asks_for_tokens(tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    address = f"local://?secret-file={tmp_path}/secret"
    with hitd.connect(address, token=token(role="host")) as client:
        assert client.role == "host"
    with pytest.raises(hitd.HitdError, match="^token"):
        hitd.connect(address, role="host")


def test_levels_load_though_the_program_reaps_its_children_and_a_bad_one_is_refused(tmp_path):
    shutil.copy(LEVELS / "floor.obj", tmp_path)
    (tmp_path / "torn.glb").write_text("glTF")
    previous = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with hitd.connect(f"local://?levels={tmp_path}&level={tmp_path}/floor.obj", role="host") as client:
            for world in ("a", "b"):
                client.call("world.create", world=world, level="floor")
            for world in ("default", "a", "b"):
                assert client.raycast([1, 5, 1], [0, -1, 0], world=world).distance == 5
            for level, code in (("torn", 400), ("absent", 404)):
                with pytest.raises(hitd.HitdError, match=f"^level: .*{level}") as caught:
                    client.call("world.create", world="c", level=level)
                assert caught.value.code == code
    finally:
        signal.signal(signal.SIGCHLD, previous)


def test_python_polls_a_real_time_world_and_takes_an_answer_of_any_size():
    with hitd.connect("local://", role="host") as client:
        client.join("default", snapshots=True)
        ticks = []
        client.on("snapshot", lambda fields: ticks.append(fields["tick"]))
        while len(ticks) < 3:
            client.poll(PATIENCE_S)
        assert ticks == sorted(set(ticks))
        client.spawn([0, 1, 5], [sphere([0, 0, 0], 0.5)])
        assert set(client.raycast_batch([[0, 1, 0, 0, 0, 1, 99]] * 100_000).distances) == {4.5}
    with pytest.raises(hitd.Disconnected):
        client.call("ping")


def test_asyncio_shares_a_server_between_a_host_and_a_player():
    async def play():
        async with await hitd.aio.connect("local://aio", role="host") as host:
            heard = asyncio.get_running_loop().create_future()
            host.on("message", heard.set_result)
            await host.call("world.create", world="w", clock="manual")
            async with await hitd.aio.connect("local://aio") as player:
                await player.join("w")
                player.hold()
                player.notify("send", data="hi")
                return (await asyncio.wait_for(heard, PATIENCE_S))["data"]

    assert asyncio.run(play()) == "hi"


def test_python_names_a_bad_option_and_a_library_that_is_missing_or_of_another_version(tmp_path, monkeypatch):
    with pytest.raises(hitd.Disconnected, match="^lvl: is not an option"):
        hitd.connect("local://?lvl=a")
    monkeypatch.setenv("HITD_LIBRARY", str(tmp_path / "libhitd.so"))
    with pytest.raises(hitd.Disconnected, match="^library: .*install hitd, or set HITD_LIBRARY"):
        hitd.connect("local://")
    build_other_version(tmp_path / "libhitd.so")
    with pytest.raises(hitd.Disconnected, match=r"^library: \S+ is version 0.10.0, and 0.2 is needed"):
        hitd.connect("local://")
