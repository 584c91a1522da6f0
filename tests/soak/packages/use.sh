#!/bin/sh
# Uses an installed hitd that listens on its usual ports, with its own tools and BusyBox alone.
# usage: use.sh SECRET-FILE
set -eu
secret=$1

fetch() { busybox wget -q -Y off -O - "http://127.0.0.1:$1"; }
fail() { echo "$1" >&2 && exit 1; }

fetch 7780/viewer.js | grep -c WebSocket >/dev/null || fail "the viewer is not built in"
fetch 7781/metrics | grep -c ^hitd_ >/dev/null || fail "there are no metrics"
if fetch 7780/metrics >/dev/null 2>&1; then fail "the metrics are on the public port"; fi
if hitd-client world.list 2>/dev/null; then fail "a client needs no token"; fi

# hitd runs hitd-level for this, which has libraries of its own.
HITD_TOKEN=$(hitd-client --secret-file "$secret" token sub=me role=host)
export HITD_TOKEN
hitd-client world.create world=floor level=floor.obj >/dev/null
hitd-client raycast world=floor origin=1,5,1 direction=0,-1,0 | grep -Eq '"distance": ?5' || fail "the floor is not hit"
hitd-client world.destroy world=floor >/dev/null

for server in tcp:7777 udp:7777 ws:7780; do
    hitd-swarm --transport "${server%:*}" --server "127.0.0.1:${server#*:}" --secret-file "$secret" \
        --players 40 --seconds 3 --rtt 60 --jitter 10
done
