#!/bin/sh
# Makes the image's own secret on the first start. A secret at any other path is the operator's to provide.
set -eu
if [ "${HITD_SECRET_FILE:-}" = /var/lib/hitd/secret ] && [ -w /var/lib/hitd ]; then
    /usr/share/hitd/make-secret "$HITD_SECRET_FILE"
fi
exec hitd "$@"
