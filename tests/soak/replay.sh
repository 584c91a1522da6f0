#!/usr/bin/env bash
# Records swarms on a bad network and replays them, on every instruction set and after kill -9. Then it measures what
# recording and keeping shots cost the server, and how fast a replay runs. RUN_SECONDS and PAIRS set its length.
set -euo pipefail
./dev need python3 time
./dev build >&2

# The baseline is the same hitd, linked with a shot log that keeps nothing in place of the real one.
baseline=build/release/replay-baseline
mkdir -p "$baseline"
gcc-nm --extern-only --defined-only build/release/server/match/CMakeFiles/hit_match.dir/forensics/shot_log.c.o |
    awk '$2 == "T" { print "void *" $3 "(void) { return 0; }" }' |
    cc -O2 -c -x c -o "$baseline/no_shot_log.o" -
link=$(ninja -C build/release -t commands hitd | tail -n 1)
(cd build/release && bash -c "${link/-o bin\/hitd/-o replay-baseline/hitd replay-baseline/no_shot_log.o}")

/usr/bin/python3 tests/soak/replay.py build/release/bin "$baseline/hitd" "${RUN_SECONDS:-20}" "${PAIRS:-5}"
