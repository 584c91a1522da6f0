#!/usr/bin/env bash
# The life of hitd.service, from its start to the package's purge. It runs in a booted root, with this folder at /soak.
set -euo pipefail
trap 'echo "service: failed at: $BASH_COMMAND"; journalctl --no-pager -u hitd' ERR

property() { systemctl show --value --property "$1" hitd; }
eventually() {
    for _ in {1..3000}; do
        if "$@" &>/dev/null; then return; fi
        sleep 0.01
    done
    return 1
}
call() { hitd-client --secret-file /etc/hitd/secret "$@"; }
is_draining() { [[ $(busybox wget -O - http://127.0.0.1:7781/readyz 2>&1) == *503* ]]; }

[[ $(stat -c '%a %U:%G' /etc/hitd/secret) == '640 root:hitd' ]]
cat >>/etc/hitd/hitd.env <<EOF
HITD_LEVELS=/soak/levels
HITD_RECORD=/var/lib/hitd/recordings
EOF
start=${EPOCHREALTIME/./}
systemctl enable --quiet --now hitd
eventually call world.list
echo "service: answers $(((${EPOCHREALTIME/./} - start) / 1000)) ms after systemctl enable --now"
server=$(property MainPID)
[[ $(stat -c %U "/proc/$server") == hitd ]]
grep -Eq '^CapBnd:.0+$' "/proc/$server/status"
sh /soak/use.sh /etc/hitd/secret
hitd-replay /var/lib/hitd/recordings/*-floor.hitrec

echo "service: an upgrade keeps the settings, the secret and the running server"
before=$(cat /etc/hitd/*)
dpkg --install /hitd.deb >/dev/null
[[ $(cat /etc/hitd/*) == "$before" && $(property MainPID) == "$server" ]]

echo "service: a reload takes a new secret"
rm /etc/hitd/secret
/usr/share/hitd/make-secret /etc/hitd/secret hitd
systemctl reload hitd
eventually call world.create world=match

echo "service: a stop waits for the match"
systemctl stop --no-block hitd
eventually is_draining
call world.destroy world=match >/dev/null
systemctl stop hitd
[[ $(property Result) == success ]]

echo "service: a purge stops it, and leaves only the recordings"
systemctl start hitd
dpkg --purge hitd >/dev/null
[[ $(property ActiveState) == inactive && -z $(find /etc -name 'hitd*') && -d /var/lib/hitd/recordings ]]
