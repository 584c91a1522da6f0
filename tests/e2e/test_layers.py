"""Calls run one way between the server's source files, as the symbols of their objects show."""
import graphlib
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, program


def symbols(path, kind):
    return subprocess.check_output(["nm", "--extern-only", "--just-symbols", kind, path], text=True).split()


def calls_within(layer):
    built = (Path(program("hitd")).parents[1] / "server" / layer).rglob("*.c.o")
    # A build keeps the objects of files that have since been moved.
    objects = [path for path in built if (ROOT / "server" / layer / str(path).split(".dir/")[1][:-2]).exists()]
    homes = {symbol: path for path in objects for symbol in symbols(path, "--defined-only")}
    return {path: {homes[name] for name in symbols(path, "--undefined-only") if name in homes} for path in objects}


@pytest.mark.parametrize("layer", ["geometry", "world", "match", "api", "system", "net", "levels", "replay"])
def test_no_files_of_a_layer_call_each_other_in_a_circle(layer):
    calls = calls_within(layer)
    assert len(list(graphlib.TopologicalSorter(calls).static_order())) == len(calls) > 5
