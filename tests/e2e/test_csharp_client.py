"""The C# client, copied out of the checkout and built with Mono, against real and broken servers."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
from clients import FIRST_SHOT, build_other_version, check_snapshot_cases, first_shot, run
from harness import PATIENCE_S, ROOT, SECRET, Server, libraries, program, sphere, token
from impostors import SCRIPTS, check_probe
from operated import make_certificate
from recordings import calls, file_of, read

MCS = ["mcs", "-r:System.Numerics"]
# With the path of `dotnet` in this, as tests/soak/dotnet.sh gives it, the checks run on .NET.
DOTNET = os.environ.get("HITD_DOTNET")
CHECKS = [DOTNET, "dotnet/checks.dll"] if DOTNET else ["mono", "checks.exe"]
DOTNET_PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <TargetFramework>net8.0</TargetFramework><OutputType>Exe</OutputType><StartupObject>Checks</StartupObject>
  <UseAppHost>false</UseAppHost><EnableDefaultItems>false</EnableDefaultItems>
  <DefineConstants>UNITY_2021_2_OR_NEWER</DefineConstants><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
</PropertyGroup><ItemGroup>{}</ItemGroup></Project>"""
# Numbers are read and printed the same way in every locale.
PLAIN_LOCALE = {**os.environ, "LC_ALL": "C"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "client-sample/csharp", folder / "hitd")
    sources = [*folder.glob("hitd/Runtime/*.cs"), *folder.glob("hitd/Samples~/Unity*/*.cs"),
               *ROOT.glob("tests/e2e/csharp/*.cs")]
    if DOTNET:
        items = "".join(f'<Compile Include="{source}" />' for source in sources)
        (folder / "checks.csproj").write_text(DOTNET_PROJECT.format(items))
        (folder / "packages").mkdir()
        run(folder, DOTNET, "build", "checks.csproj", "--source", "packages", "-c", "Release", "-o", "dotnet")
    else:
        run(folder, *MCS, "-define:UNITY_2021_2_OR_NEWER", "-main:Checks", "-out:checks.exe", *sources)
    return folder


def mono(project, *arguments):
    return run(project, "mono", *arguments, env={**PLAIN_LOCALE, "LD_LIBRARY_PATH": str(libraries())})


def check(project, *arguments, native=None):
    return run(project, *CHECKS, *arguments, env={**PLAIN_LOCALE, "LD_LIBRARY_PATH": str(native or libraries())})


def address(server, scheme):
    if scheme == "local":
        return "local://shared"
    return f"{scheme}://127.0.0.1:{server.ports[{'tls': 'tcp', 'ws': 'http', 'wss': 'http'}.get(scheme, scheme)]}"


def test_the_first_shot_of_the_docs_and_the_example_player(project, server, guarded):
    (project / "First.cs").write_text(first_shot("csharp", server))
    run(project, *MCS, "-target:library", "-out:Hitd.dll", *project.glob("hitd/Runtime/*.cs"))
    run(project, *MCS, "-r:Hitd.dll", "First.cs")
    assert mono(project, "First.exe") == FIRST_SHOT

    run(project, *MCS, "-r:Hitd.dll", "-out:player.exe", "hitd/Samples~/ConsolePlayer/Player.cs")
    host = guarded.connect("host", token=token(role="host"))
    host.call("world.create", world="range")
    for scheme in ("tcp", "udp", "ws"):
        head = sphere([0, 1.6, 0], 0.2, name="head")
        target = host.call("entity.spawn", position=[3, 0, 4], hitboxes=[head], health=50)["id"]
        output = mono(project, "player.exe", address(guarded, scheme), token(world="range"))
        assert output == f"hit head at 4.8 m\nhit head at 4.8 m\nkilled {target}\n"


def test_the_shared_cases(project):
    check_snapshot_cases(project, lambda: check(project, "cases"))


def test_the_unity_package(project):
    assert json.loads((project / "hitd/package.json").read_text())["name"] == "hitd.client"
    assert json.loads((project / "hitd/Runtime/Hitd.asmdef").read_text())["name"] == "Hitd"
    check(project, "axes")


def test_unity_finds_a_meta_file_for_each_asset_and_no_other():
    package = ROOT / "client-sample/csharp"
    assets = {path for path in [*package.iterdir(), *package.glob("Runtime/*")]
              if not re.search(r"^\.|~$|\.meta$|^(bin|obj)$", path.name)}
    metas = list(package.rglob("*.meta"))
    assert {meta.with_suffix("") for meta in metas} == assets
    assert len({re.search("^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}) == len(metas)
    for sample in json.loads((package / "package.json").read_text())["samples"]:
        assert list((package / sample["path"]).glob("*.cs"))


def test_the_unity_mirror_strikes_a_limb_where_it_was(project):
    assert check(project, "mirror") == "miss\narm\nmiss\n"


def test_the_unity_player_shoots_over_udp_with_a_token_that_must_be_encrypted(project, tmp_path):
    (tmp_path / "secret").write_text(SECRET)
    with Server("--secret-file", tmp_path / "secret", "--plaintext-from", "none", "--record", tmp_path) as server:
        udp, key = address(server, "udp"), token(role="host")
        create = [program("hitd-client"), "--server", udp, "--token", key]
        run(project, *create, "world.create", "world=range")
        head = json.dumps([sphere([0, 1.6, 0], 0.2, name="head")])
        run(project, *create, "entity.spawn", "world=range", "position=0,0,4", f"hitboxes={head}")
        assert check(project, "unity-player", udp, token(world="range")) == "hit head\n"
    assert "recent" in calls(read(file_of(tmp_path, "range")), "fire")[0][0][5][0]


def test_only_the_reply_to_a_shot_may_overtake_others(project):
    check(project, "overtake")


@pytest.mark.parametrize("scheme", ["local", "tcp", "udp"])
def test_a_mirrors_steady_tick_makes_no_garbage(project, scheme):
    with Server(plain=True) as server:
        assert check(project, "tick", address(server, scheme), 50).endswith(", 0 bytes\n")


def test_a_library_that_is_missing_or_of_another_version_is_named(project, tmp_path):
    for place, library in (("local://", "hitd"), ("udp://127.0.0.1", "hitd-client")):
        assert f"needs the shared library {library}," in check(project, "open", place, native=tmp_path)
        build_other_version(tmp_path / f"lib{library}.so")
        said = check(project, "open", place, native=tmp_path)
        assert said == f"library: {library} is version 0.10.0, and 0.2 is needed\n"
    assert check(project, "open", "local://?lvl=a") == "lvl: is not an option of local://\n"


def test_ipv6(project):
    with Server("--bind", "::1") as server:
        check(project, "player", f"tcp://[::1]:{server.ports['tcp']}")


@pytest.mark.parametrize("scheme", ["tcp", "udp", "ws", "local"])
def test_the_calls_of_a_host(project, scheme):
    with Server(plain=True) as server:
        check(project, "calls", address(server, scheme))


@pytest.mark.parametrize("scheme", ["ws", "local"])
def test_a_shot_hits_what_was_drawn(project, server, scheme):
    check(project, "player", address(server, scheme))


def test_a_token_that_is_worth_stealing_goes_unencrypted_only_to_a_private_address(project):
    host, once = token(role="host", jti="a"), token(role="player", jti="a")
    for place, given, wanted in (("192.0.2.1", host, "403 encryption"), ("2001:db8::1", token(), "403 encryption"),
                                 ("192.0.2.1", once, "ok"), ("::ffff:172.31.0.1", host, "ok"), ("fd00::1", host, "ok")):
        assert check(project, "privacy", place, given) == wanted + "\n"


@pytest.mark.parametrize("scheme", ["tls", "wss"])
def test_tls_takes_only_a_certificate_that_is_trusted(project, tmp_path, scheme):
    certificate, key = make_certificate(tmp_path, "server")
    with Server("--tls-cert", certificate, "--tls-key", key, plain=True) as server:
        assert check(project, "probe", address(server, scheme), PATIENCE_S) == "2 connection\n"
        check(project, "calls", address(server, scheme))


def test_a_refused_hello_is_what_later_calls_fail_with(project, guarded):
    assert check(project, "probe", address(guarded, "tcp"), PATIENCE_S) == "401 token\n"


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
def test_steady_snapshots_allocate_nothing(project, server, host, scheme):
    command = [*CHECKS, "garbage", address(server, scheme)]
    # A sweep in the background would shrink the heap while it is being measured, and .NET allocates as it compiles
    # a hot method again.
    settled = {**PLAIN_LOCALE, "MONO_GC_PARAMS": "major=marksweep,no-concurrent-sweep",
               "DOTNET_TieredCompilation": "0"}
    with subprocess.Popen(command, cwd=project, env=settled, stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "ready\n"
        host.call("world.join", world="empty")
        while client.poll() is None:
            host.step(3)
            time.sleep(0.002)
        assert client.stdout.read() == "0\n"


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_server_that(project, script, scheme):
    check_probe(script, scheme,
                lambda port, timeout: check(project, "probe", f"{scheme}://127.0.0.1:{port}", timeout))
