#!/usr/bin/env bash
# Runs the job-array script on a one-node Slurm of its own, on loopback, and merges the shards.
# Usage: slurm_test.sh CUTUNE SBATCH_SCRIPT
set -euo pipefail
export CUTUNE=$1 PATH=$PATH:/usr/sbin
script=$2

if ! command -v slurmctld slurmd munged >/dev/null || ((EUID != 0)); then
  echo "skipped: this needs root, and the package slurm-wlm"
  exit 77
fi

work=$(mktemp -d)
daemons=()
clean_up() {
  status=$?
  ((status == 0)) || tail -n 20 "$work"/*.log "$work"/slurm-*.out
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap clean_up EXIT
chmod 755 "$work"
cd "$work"
mkdir state spool
export SLURM_CONF=$work/slurm.conf XDG_CACHE_HOME=$work/cache

port=$((20000 + $$ % 10000))
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=node Default=YES State=UP
CONF

mungekey --create --keyfile=munge.key
munged --foreground --force --key-file=munge.key --socket="$work/munge.socket" \
  --pid-file=munged.pid --seed-file=munged.seed >munged.log 2>&1 &
daemons+=($!)
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N node >slurmd.log 2>&1 &
daemons+=($!)

# The scripted worker takes its time from the second argument: least at a block of 192.
echo '__global__ void k(float* out, float us, int act, int n) { out[0] = n; }' >k.cu
timeout 120 sbatch --wait --array=0-2 "$script" parts --kernel k.cu --set n=4096 \
  --arg 'us=100 + abs(block_x - 192)' --arg act=0
"$CUTUNE" merge parts/*.json | tee merged.txt
grep -q 'Best: block 192,' merged.txt
grep -q '32 of 32 timed' merged.txt
