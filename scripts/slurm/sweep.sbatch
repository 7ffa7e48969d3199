#!/usr/bin/env bash
#SBATCH --job-name=cutune
#SBATCH --array=0-3
#SBATCH --requeue
#
# One shard of a sweep for each task of a job array, which must be numbered from 0:
#
#   sbatch --wait --array=0-7 --gpus=1 --cpus-per-task=16 sweep.sbatch parts --kernel sweep.json
#   cutune merge parts/*.json -o report.json
#
# The first argument is a directory for the shards' reports and journals. The rest go to cutune, which
# is $CUTUNE or else on PATH. A task that is run again measures only what its journal lacks.
set -euo pipefail

directory=${1:?usage: sweep.sbatch DIRECTORY CUTUNE_ARGUMENTS...}
shift
mkdir -p "$directory"
part=$directory/shard-$SLURM_ARRAY_TASK_ID
# To run only some tasks again, set CUTUNE_SHARDS to the size of the first array.
exec "${CUTUNE:-cutune}" "$@" --shard "$SLURM_ARRAY_TASK_ID/${CUTUNE_SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
  --resume --journal "$part.jsonl" -o "$part.json"
