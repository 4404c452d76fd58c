#!/bin/sh
# Measures the peers beside our strategies, into spillbench.db.
# Usage: peers.sh BUILD [OPTION...]
set -eu

program=$1/spillbench
shift
if [ ! -d corpus/real ]; then
    echo "peers.sh: corpus/real is missing; 'make corpus' downloads it" >&2
    exit 1
fi
exec "$program" peers corpus/real "$@"
