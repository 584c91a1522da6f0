#!/usr/bin/env bash
# Runs the simulator on 10,000 seeds in an optimised build, and on 300 more under the sanitizers. That takes about eight
# minutes of processor time, shared among the cores. FIRST_SEED, SEEDS and SANITIZED_SEEDS say which.
set -euo pipefail
./dev need libcmocka-dev
./dev build >&2

# usage: simulate TREE FIRST COUNT CMAKE_FLAGS...
simulate() {
    local tree=build/$1 first=$2 count=$3 parts
    shift 3
    cmake -S . -B "$tree" -G Ninja --log-level=WARNING -DBUILD_TESTING=ON -DCMAKE_BUILD_TYPE=Debug "$@" >/dev/null
    cmake --build "$tree" --target hitd-sim >&2
    # Each part must be long enough for everything to happen in it.
    parts=$((count / 100 < $(nproc) ? count / 100 + (count < 100) : $(nproc)))
    for ((part = 0; part < parts; part++)); do
        echo $((first + count * part / parts)) $((count * (part + 1) / parts - count * part / parts))
    done | xargs -L 1 -P "$parts" "$tree/bin/hitd-sim"
}

first=${FIRST_SEED:-1} seeds=${SEEDS:-10000}
simulate sim "$first" "$seeds" -DCMAKE_C_FLAGS_DEBUG="-O2 -g"
simulate test $((first + seeds)) "${SANITIZED_SEEDS:-300}" -DHITD_SANITIZE=ON -DHITD_WERROR=ON -DCMAKE_C_FLAGS_DEBUG="-O1 -g"
