#!/bin/sh
# Fails where a folder includes a header from a folder that it may not depend on.
set -eu
status=0

allow() {
    if grep -rnE --include='*.[ch]' '^#include "' "$1" | grep -vE "#include \"(generated|$1|$2)/"; then
        echo "$1/ may include only: $2" >&2
        status=1
    fi
}

allow util util
allow ir util
allow strategies 'util|ir'
allow corpus 'util|ir'
allow results util
exit $status
