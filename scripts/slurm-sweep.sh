#!/bin/sh
# Runs an experiment as a Slurm job array, one shard a task, and merges the shards in a last job.
# It prints the two job ids and returns at once. Submit it again to resume.
# The program is $SPILLBENCH, or the spillbench on PATH. The current folder must be shared.
set -eu

if [ $# -lt 3 ]; then
    echo "Usage: $0 EXPERIMENT.ini SHARDS OUT.db [SBATCH_OPTION]..." >&2
    exit 2
fi
if ! SPILLBENCH=$(command -v "${SPILLBENCH:-spillbench}"); then
    echo "$0: cannot find spillbench: put it on PATH, or set SPILLBENCH" >&2
    exit 1
fi
EXPERIMENT=$1 SHARDS=$2 DATABASE=$3 FOLDER=$3.shards
export SPILLBENCH EXPERIMENT SHARDS DATABASE FOLDER
shift 3

# A typo is refused here, and not in every task after its wait in the queue.
"$SPILLBENCH" run --experiment "$EXPERIMENT" --shard "1/$SHARDS" --check-settings
mkdir -p -- "$FOLDER"
logs=$(printf '%s' "$FOLDER" | sed 's/%/%%/g')

array=$(
    sbatch --parsable --job-name=spillbench --output="$logs/%a.log" "$@" --export=ALL \
        --array="1-$SHARDS" <<'END'
#!/bin/sh
exec "$SPILLBENCH" run --experiment "$EXPERIMENT" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" --db "$FOLDER/$SLURM_ARRAY_TASK_ID-of-$SHARDS.db"
END
)

# After any ending: a shard with a failed cell has stored the rest, and merge names a missing one.
merge=$(
    sbatch --parsable --job-name=spillbench-merge --output="$logs/merge.log" "$@" --export=ALL \
        --dependency="afterany:${array%%;*}" <<'END'
#!/bin/sh
exec "$SPILLBENCH" merge -- "$DATABASE" "$FOLDER"/*-of-"$SHARDS".db
END
)
echo "Submitted array ${array%%;*} and merge ${merge%%;*}. The logs are in $FOLDER."
