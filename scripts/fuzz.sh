#!/bin/sh
# Runs the fuzzers that `make fuzz` built, one after another, and fails if any finds something.
# What they learn stays in BUILD/fuzz/inputs, and the next run goes on from there.
# Usage: fuzz.sh BUILD SECONDS NAME...
set -eu
folder=$1/fuzz seconds=$2
shift 2

status=0
for name; do
    log=$folder/$name.log
    if "$folder/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=60 -max_len=16384 \
        -print_final_stats=1 -artifact_prefix="$folder/$name-" "$folder/inputs/$name" >"$log" 2>&1
    then
        echo "$name: nothing found in $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") runs"
    else
        echo "$name: failed; see $log"
        grep -E '^SUMMARY|Test unit written' "$log" || true
        status=1
    fi
done
exit $status
