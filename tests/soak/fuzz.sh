#!/usr/bin/env bash
# usage: tests/soak/fuzz.sh [NAMES]
# Runs each fuzzer of tests/fuzz, or those named, under libFuzzer for FUZZ_SECONDS of processor time. Each goes on from
# the corpus that it left in build/fuzz/runs/NAME, where its log and any input that failed are too.
set -euo pipefail
seconds=${FUZZ_SECONDS:-600}
# The sources whose words a fuzzer is given as its dictionary.
declare -A sources=(
    [framing]="server/api/methods client-sample/lib/websocket.c"
    [addresses]="client-sample/lib/address.c server/net/address.c"
    [tls]="protocol/tls"
    [snapshots]="protocol/expander.c"
    [fields]="server/api/methods"
    [tokens]="protocol/token.c"
    [levels]="server/levels"
    [models]="server/levels/models server/schema/model_map.c server/world/animation"
    [rules]="server/match/rules.c server/rules"
    [recordings]="server/api/methods server/api/record"
)
names=("$@")
(($#)) || names=(framing addresses fields tokens tls snapshots levels models rules recordings)
for name in "${names[@]}"; do
    [[ ${sources[$name]:-} ]] || { echo "fuzz.sh: \"$name\" is none of: ${!sources[*]}" >&2 && exit 2; }
done

./dev need
./dev need clang libclang-rt-dev llvm libcmocka-dev
cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
    -DBUILD_TESTING=ON -DHITD_SANITIZE=ON \
    -DHITD_LIBFUZZER=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g" \
    -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link >/dev/null
cmake --build build/fuzz --target "${names[@]/#/fuzz_}" >&2

status=0
TIMEFORMAT='stat::processor_seconds: %U %S'
for name in "${names[@]}"; do
    run=build/fuzz/runs/$name
    mkdir -p "$run/corpus"
    # shellcheck disable=SC2086 # several paths
    grep -rohE '"[-A-Za-z0-9_.:]{2,40}"' ${sources[$name]} | sort -u >"$run/dictionary"
    outcome="no failure"
    # In clang 14 the entropic schedule takes a third of the time on targets this large.
    { time FUZZ_SECONDS=$seconds SEED_FOLDER=$run/corpus UBSAN_OPTIONS=print_stacktrace=1 \
        "build/fuzz/tests/fuzz/fuzz_$name" "$run/corpus" -dict="$run/dictionary" -artifact_prefix="$run/" \
        -entropic=0 -max_len=8192 -timeout=120 -print_final_stats=1; } >"$run/log" 2>&1 ||
        { outcome="FAILED: see $run/log" && status=1; }
    awk -v name="$name" -v outcome="$outcome" '
        $3 == "cov:" { covered = $4 }
        /^stat::number_of_executed_units/ { runs = $2 }
        /^stat::processor_seconds/ { seconds = $2 + $3 }
        END { printf "%-10s %4d s %9d executions %6d edges covered: %s\n", name, seconds, runs, covered, outcome }
    ' "$run/log"
done
exit $status
