#!/bin/sh
# Makes the small database that every later release must open whole. Run it once for a new format,
# before that is released, and never again.
# Usage: format-fixture.sh [PROGRAM]
set -eu

program=$(realpath "${1:-build/spillbench}")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

set -- run tests/cases -k 3,4 --remat none -s braun-hack -s linear-scan -s optimal
"$program" "$@" --db "$work/study.db" >/dev/null
sqlite3 "$work/study.db" "UPDATE runs SET command = 'spillbench $*', machine = '$(uname -m)'; VACUUM"
fixture=tests/results/format-$(sqlite3 "$work/study.db" 'PRAGMA user_version').db.gz
gzip -9n <"$work/study.db" >"$fixture"
echo "$fixture"
