#!/usr/bin/env bash
# Twenty minutes of players and worlds that come and go on every transport. It fails if the server's memory is not flat
# after the first quarter of that, or if it has kept a descriptor at the end. RUN_SECONDS sets its length,
# which should be ten minutes at least: abandoned worlds pile up for the first two.
set -euo pipefail
./dev need python3-pytest python3-msgpack python3-jwt python3-enet
./dev build >&2
HITD_PLAIN_BIN=$PWD/build/release/bin PYTHONPATH=tests/e2e /usr/bin/python3 tests/soak/churn.py "${RUN_SECONDS:-1200}"
