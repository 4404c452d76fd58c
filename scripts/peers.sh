#!/bin/sh
# Measures the peers beside our strategies, into spillbench.db: RADV, then LLVM.
# Usage: peers.sh BUILD [OPTION...], with options that both commands take, such as --db and --jobs
set -eu

program=$1/spillbench
shift
if [ ! -d corpus/real ]; then
    echo "peers.sh: corpus/real is missing; 'make corpus' downloads it" >&2
    exit 1
fi
status=0
"$program" calibrate corpus/real "$@" || status=$?
"$program" peers corpus/real "$@" || status=$?
exit $status
