#!/usr/bin/env bash
# The runs behind docs/accuracy.md. It takes about seven minutes, and wants two idle cores.
# usage: tests/soak/swarm.sh [tcp] [udp] [ws] [cheaters] [scaling] [capacity] [report]
set -euo pipefail
./dev build >&2
./dev need python3 util-linux
[[ -e build/maps/oa_dm3.obj ]] || /usr/bin/python3 tests/bench/openarena_obj.py build/maps >&2

bin=build/release/bin
out=build/swarm
map=(--level build/maps/oa_dm3.obj)
mkdir -p $out

# Accuracy's weapons are the defaults, but quicker, and its players die every few seconds of such fire.
cat >$out/accuracy.json <<JSON
{"max_rewind": 0.5, "player": {"health": 1000, "respawn": 0.5},
 "weapons": {"rifle": {"kind": "hitscan", "damage": 25, "cooldown": 0.05},
             "rocket": {"kind": "projectile", "damage": 60, "cooldown": 0.5, "speed": 30, "radius": 0.1,
                        "splash": {"radius": 4, "damage": 40}},
             "missile": {"kind": "locked", "damage": 40, "range": 60, "cooldown": 0.5, "speed": 20, "arc": 2}}}
JSON
echo '{}' >$out/default.json
# The dead send nothing, so the heaviest load is where nobody dies.
echo '{"player": {"health": 1e12}}' >$out/load.json

# swarm TRANSPORT RULES FLAGS...: one run against a fresh server, each on a core of its own. It prints the report.
swarm() (
    transport=$1 rules=$2
    shift 2
    coproc SERVER { exec taskset -c 0 $bin/hitd --tcp-port 0 --udp-port 0 --http-port 0 2>$out/hitd.log; }
    server=$SERVER_PID
    trap 'kill $server; wait $server' EXIT
    declare -A address
    read -r -t 30 _ _ 'address[tcp]' 'address[udp]' 'address[ws]' <&"${SERVER[0]}"
    # A run that fails still reports, and `report` judges them all.
    taskset -c 1 $bin/hitd-swarm --json --server "${address[$transport]#*=}" --transport "$transport" \
        --rules "$out/$rules.json" "$@" || true
)

# On a lossy network one resent shot holds up those behind it, so there the players fire at the usual rate.
accuracy() {
    local rtt loss network
    for rtt in 0 50 100 150 200; do
        network=("${map[@]}" --rtt "$rtt" --jitter "$((rtt * 15 / 100))" --seed "$rtt" --players 240 --per-world 8 --shot-rate 15)
        swarm "$1" accuracy "${network[@]}" --seconds 7
        swarm "$1" accuracy "${network[@]}" --seconds 1 --no-rewind
    done
    for loss in 2 5; do
        rtt=$((loss == 2 ? 100 : 200))
        network=("${map[@]}" --rtt "$rtt" --jitter "$((rtt * 15 / 100))" --loss "$loss" --players 360 --per-world 8)
        swarm "$1" accuracy "${network[@]}" --seconds 7
        swarm "$1" accuracy "${network[@]}" --seconds 2 --no-rewind
    done
}

cheaters() {
    for transport in tcp udp ws; do
        swarm $transport accuracy "${map[@]}" --players 200 --cheaters 60 --rtt 60 --jitter 10 --loss 1 --seconds 5
    done
}

scaling() {
    for players in 100 1000; do swarm udp default --players $players --seconds 8; done
    for players in 100 1000; do swarm udp default "${map[@]}" --players $players --seconds 8; done
}

capacity() {
    for transport in tcp udp ws; do
        for players in 500 1000 1500; do swarm $transport load --players $players --seconds 4; done
    done
}

(($#)) || set -- tcp udp ws cheaters scaling capacity report
for part in "$@"; do
    echo "swarm: $part" >&2
    case $part in
    tcp | udp | ws) accuracy "$part" >"$out/$part.jsonl" ;;
    cheaters) cheaters >"$out/$part.jsonl" ;;
    scaling) scaling >"$out/$part.jsonl" ;;
    capacity) capacity >"$out/$part.jsonl" ;;
    report) /usr/bin/python3 tests/soak/swarm_report.py $out ;;
    *) echo "swarm: $part is no part" >&2 && exit 2 ;;
    esac
done
