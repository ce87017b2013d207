#!/bin/sh
# Installed as /usr/local/bin/affectd. The service's user shares the service's compiled code.
if [ "$(id -un)" = affectd ]; then export CACHE_DIRECTORY=/var/cache/affectd; fi
exec /opt/affectd/current/bin/affectd "$@"
