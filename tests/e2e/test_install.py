"""What `cmake --install` gives: its files, man pages, systemd unit, and the programs' hardening."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, Server, program
from manual import broken_links

PROGRAMS = ["hitd", "hitd-client", "hitd-level", "hitd-replay", "hitd-swarm"]
UNIT = "lib/systemd/system/hitd.service"


def output(*command, **options):
    """All that a command prints. It must succeed."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def install(prefix, **options):
    output("cmake", "--install", Path(os.environ["HITD_PLAIN_BIN"]).parent, "--prefix", prefix, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "a prefix"
    install(folder)
    return folder


def test_the_files_are_these(prefix):
    libraries = next(prefix.glob("**/libhitd-client.a")).parent.relative_to(prefix)
    sources = {"share/doc/hitd/docs": "docs", "share/hitd/rules": "server/rules"}
    assert {str(file.relative_to(prefix)) for file in prefix.rglob("*") if file.is_file()} == {
        *(f"bin/{name}" for name in PROGRAMS),
        *(f"share/man/man1/{name}.1" for name in PROGRAMS),
        *(f"{folder}/{file.name}" for folder, source in sources.items() for file in (ROOT / source).iterdir()),
        *(f"include/hitd/{name}.h" for name in ("client", "local", "packed")),
        *(f"{libraries}/lib{name}.{end}" for name in ("hitd", "hitd-client") for end in ("a", "so", "so.0.2")),
        *(f"{libraries}/pkgconfig/{name}.pc" for name in ("hitd", "hitd-client")),
        f"{libraries}/cmake/hitd/hitd-embedded.cmake",
        f"{libraries}/cmake/hitd/hitd-config.cmake",
        f"{libraries}/cmake/hitd/hitd-config-version.cmake",
        UNIT,
        "lib/sysusers.d/hitd.conf",
        *(f"share/doc/hitd/{name}.md" for name in ("CHANGELOG", "CONTRIBUTING", "README", "SECURITY")),
        *(f"share/doc/hitd/{page.relative_to(ROOT)}" for page in ROOT.glob("client-sample/*/README.md")),
        "share/hitd/characters/mannequin.gltf",
        "share/hitd/characters/rules.json",
        "share/hitd/hitd.env",
        "share/hitd/make-secret",
    }


def test_the_installed_manual_has_no_broken_link(prefix):
    pages = list((prefix / "share/doc/hitd").rglob("*.md"))
    assert pages and broken_links(pages) == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_man_page_is_well_formed_and_says_all_that_help_does(prefix, name):
    page = prefix / f"share/man/man1/{name}.1"
    assert output("mandoc", "-Tlint", "-Wwarning", page) == ""
    shown = " ".join(re.sub(".\b", "", output("mandoc", "-Tascii", "-Owidth=300", page)).split())
    for line in output(prefix / "bin" / name, "--help").removeprefix("usage:").splitlines():
        assert " ".join(line.split()) in shown
        if line.lstrip().startswith("-"):
            assert re.search(rf'\.TP\n\.BI? "?{line.split()[0]}', page.read_text().replace("\\-", "-"))


def test_systemd_accepts_the_unit_and_finds_it_confined(prefix):
    assert f'ExecStart="{prefix}/bin/hitd"\n' in (prefix / UNIT).read_text()
    assert output("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", prefix / UNIT) == ""
    output("systemd-analyze", "security", "--offline=yes", "--threshold=15", prefix / UNIT)


def test_a_staged_unit_names_the_final_place(tmp_path):
    install("/usr", env={**os.environ, "DESTDIR": str(tmp_path)})
    assert 'ExecStart="/usr/bin/hitd"\n' in (tmp_path / "usr" / UNIT).read_text()


def test_each_example_setting_is_a_flag(prefix):
    variables = re.findall(r"HITD_(\w+)=", (prefix / "share/hitd/hitd.env").read_text())
    flags = re.findall(r"^ +--(\S+)", output(program("hitd"), "--help"), re.MULTILINE)
    assert variables and {variable.lower().replace("_", "-") for variable in variables} <= set(flags)


def test_a_secret_is_made_once_and_is_private(prefix, tmp_path):
    def make(name):
        output(prefix / "share/hitd/make-secret", tmp_path / name)
        return (tmp_path / name).read_text()

    assert re.fullmatch("[0-9a-f]{64}\n", make("a"))
    assert make("a") == make("a") != make("b")
    assert {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {"a": 0o600, "b": 0o600}
    with Server("--secret-file", tmp_path / "a"):
        pass


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_is_hardened(prefix, name):
    elf = output("readelf", "--wide", "--segments", "--dynamic", "--dyn-syms", prefix / "bin" / name)
    assert re.search(r"\(FLAGS_1\).* NOW PIE", elf)
    assert "GNU_RELRO" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)
    assert "__stack_chk_fail" in elf
    assert re.search(r"__\w+printf_chk", elf)


def test_the_code_probes_its_stack_and_guards_its_branches(prefix):
    landing, probe = {
        "x86_64": (r"endbr64", r"sub +\$0x1000,%rsp\n.*orq +\$0x0,\(%rsp\)"),
        "aarch64": (r"paciasp|bti\sc", r"str\sxzr, \[sp, #1024\]"),
    }[platform.machine()]
    hitd = prefix / "bin/hitd"
    assert re.search(landing, output("objdump", "--disassemble=main", hitd))
    assert re.search(probe, output("objdump", "--disassemble", "--no-show-raw-insn", hitd))
