#!/bin/sh
# Writes a new secret for hitd to FILE, unless there is one. Only its owner, and GROUP if given, may read it.
set -eu
file=${1:?usage: make-secret FILE [GROUP]}
[ ! -e "$file" ] || exit 0

draft=$(mktemp "$file.XXXXXX")
trap 'rm -f "$draft"' EXIT
printf '%s\n' "$(od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n')" >"$draft"
if [ $# -gt 1 ]; then
    chgrp "$2" "$draft"
    chmod g+r "$draft"
fi
# A link appears whole, and replaces nothing: of two servers that start together, both take the first one's secret.
ln "$draft" "$file" || [ -e "$file" ]
