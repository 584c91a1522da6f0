#!/usr/bin/env bash
# Copies a bare Debian 12 to the folder given, as root. The original is made once, and kept in build/debian.
set -euo pipefail

if [[ ! -d build/debian ]]; then
    rm -rf --one-file-system build/debian.partial
    debootstrap --variant=minbase bookworm build/debian.partial >/dev/null
    mv build/debian.partial build/debian
fi
rm -rf --one-file-system "$1"
cp -a build/debian "$1"
# It reaches the network as this machine does, which may be through a proxy with a certificate of its own.
cp -L /etc/resolv.conf "$1/etc"
if [[ -d /usr/local/share/ca-certificates ]]; then cp -rL /usr/local/share/ca-certificates "$1/usr/local/share"; fi
