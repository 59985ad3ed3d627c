#!/usr/bin/env bash
# Searches one kernel's variants on four devices of one model. On a cluster, add --gpus=1.
# Usage: sbatch --wait shards.sbatch KERNEL [OPTION]...
#SBATCH --array=1-4
#SBATCH --output=shard-%a.log
exec kwhet tune "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --db "shard-$SLURM_ARRAY_TASK_ID.db"
