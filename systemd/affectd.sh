#!/bin/sh
# Installed as /usr/local/bin/affectd. The service's user shares the service's folders.
if [ "$(id -un)" = affectd ]; then
    export CACHE_DIRECTORY=/var/cache/affectd STATE_DIRECTORY=/var/lib/affectd
    if [ -d /run/affectd ]; then export RUNTIME_DIRECTORY=/run/affectd; fi
fi
exec /opt/affectd/current/bin/affectd "$@"
