#!/usr/bin/env bash
# Runs the Lua client and its game in real LÖVE, and times a million rays from Python.
# The game's screenshot is left in build/love.png.
set -euo pipefail

./dev need love lua-messagepack xvfb xauth libgl1-mesa-dri \
    python3-pytest python3-msgpack python3-jwt python3-enet python3-numpy
./dev build >/dev/null
export HITD_BIN=$PWD/build/release/bin PYTHONPATH=tests/e2e:client-sample/python/src:client-sample/python/example
/usr/bin/python3 -m pytest -q tests/soak/clients/test_love.py
/usr/bin/python3 tests/soak/clients/time_rays.py
