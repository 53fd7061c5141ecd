#!/usr/bin/env bash
# Runs a case under Slurm, and requeues itself until the run is finished. See docs/slurm.md.
#
#   sbatch [sbatch flags] cluster/a2solve.sbatch CASE.toml [a2solve flags]
#
#SBATCH --job-name=a2solve
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@90
set -uo pipefail

# USR1 is the only signal that both launchers hand on without killing the ranks.
launcher_pid='' signalled=''
ask_ranks_to_stop() {
  signalled=yes
  [[ -z $launcher_pid ]] || kill -USR1 "$launcher_pid" 2>/dev/null
}
trap ask_ranks_to_stop USR1 TERM INT

job=${SLURM_JOB_ID:?submit this script with sbatch}
requeues=${SLURM_RESTART_COUNT:-0} # Also counts the times that a cloud had no machine or quota to start the job on.
most_restarts=${A2SOLVE_MAX_RESTARTS:-100}
most_stalls=${A2SOLVE_MAX_STALLS:-5}
solver=${A2SOLVE:-$(command -v a2solve || echo build/a2solve)}
read -ra launcher <<<"${A2SOLVE_LAUNCHER:-mpirun}"
starts=.a2solve-job-$job # A line for each start of this script: the requeues so far, and the checkpoints that it found.

say() { echo "a2solve.sbatch: $*" >&2; }
end_job() {
  say "$2"
  rm -f "$starts"
  exit "$1"
}

(($# > 0)) || end_job 2 "usage: sbatch [sbatch flags] a2solve.sbatch CASE.toml [a2solve flags]"
[[ $most_restarts =~ ^(0|[1-9][0-9]*)$ ]] || end_job 2 "A2SOLVE_MAX_RESTARTS must be a whole number"
[[ $most_stalls =~ ^[1-9][0-9]*$ ]] || end_job 2 "A2SOLVE_MAX_STALLS must be a whole number above 0"
command -v "$solver" >/dev/null || end_job 2 "cannot run $solver. Set A2SOLVE to the binary"
command -v "${launcher[0]}" >/dev/null || end_job 2 "cannot run ${launcher[0]}. Set A2SOLVE_LAUNCHER"

case_name=${1##*/}
output=out/${case_name%.*} arguments=() fresh=() previous=''
for argument; do
  [[ $previous == --output ]] && output=$argument
  [[ $argument == --output=* ]] && output=${argument#*=}
  if [[ $argument == --fresh ]]; then fresh=(--fresh); else arguments+=("$argument"); fi
  previous=$argument
done

# A job's requeues only grow, so a file that has as many was left by an earlier job with the same id.
read -r requeues_before _ < <(tail -n 1 "$starts" 2>/dev/null)
[[ $requeues_before =~ ^(0|[1-9][0-9]*)$ && $requeues_before -lt $requeues ]] || rm -f "$starts"

# The bounds are applied here because a start that loses its node never reaches the end of the script.
checkpoints=$(cat -- "$output"/checkpoints/*/manifest.json 2>/dev/null | cksum)
echo "$requeues $checkpoints" >>"$starts" || end_job 1 "cannot write in $PWD"
start=$(wc --lines <"$starts")
read -r same_in_a_row _ < <(uniq --count --skip-fields=1 "$starts" | tail -n 1)
((start - 1 <= most_restarts)) || end_job 1 "giving up after $most_restarts restarts (A2SOLVE_MAX_RESTARTS)"
((same_in_a_row <= most_stalls)) ||
  end_job 1 "giving up after $most_stalls starts in a row without a new checkpoint (A2SOLVE_MAX_STALLS)"

# --fresh holds until it has acted: a job can be restarted before the earlier run was set aside.
read -r _ first_checkpoints <"$starts"
[[ $checkpoints == "$first_checkpoints" ]] || fresh=()

# --kill-on-bad-exit would take the first rank's 75 for a fault. --wait still ends ranks that have lost a peer.
[[ ${launcher[0]##*/} != srun ]] || launcher=("${launcher[0]}" --kill-on-bad-exit=0 --wait=30 "${launcher[@]:1}")

say "start $start of job $job on ${SLURM_JOB_NODELIST:-}, $(date)"
errors=$(mktemp) || end_job 1 "cannot make a temporary file"
trap 'rm -f "$errors"' EXIT
exec 3> >(trap '' USR1 TERM INT && exec tee "$errors" >&2)
tee_pid=$!
"${launcher[@]}" "$solver" "${arguments[@]}" "${fresh[@]}" 2>&3 3>&- &
launcher_pid=$!
exec 3>&-
[[ -z $signalled ]] || ask_ranks_to_stop

is_running() { kill -0 "$1" 2>/dev/null; }
pause() { # In the background, so that a signal is passed on at once.
  sleep "$1" &
  wait $!
}
ends_within() {
  local tenths
  for ((tenths = 0; tenths < 10 * $2; tenths++)); do
    is_running "$1" || return 0
    pause 0.1
  done
  return 1
}

# When a rank gives up on a lost node, its launcher would wait for that node too: srun a minute, and mpirun far longer.
while is_running "$launcher_pid" && ! grep -q 'a2solve: error on rank ' "$errors"; do pause 0.5; done
if ends_within "$launcher_pid" 3; then
  wait "$launcher_pid"
  status=$?
  launcher_pid=''
  ends_within "$tee_pid" 30 # The launcher's helpers may hold the pipe open.
else
  say "a rank has failed and ${launcher[0]} has not ended, so it is killed"
  disown "$launcher_pid" # Or bash would report it too.
  kill -KILL "$launcher_pid"
  status=1 launcher_pid=''
fi

# A launcher's status does not tell a blow-up from a lost rank, but the solver's words do.
((status != 0)) || end_job 0 "finished"
if ((status == 2)) || grep -q 'a2solve: error: ' "$errors"; then
  end_job "$status" "not requeued: a retry would fail in the same way"
fi
grep -q 'a2solve: stopping because of the stop file' "$errors" && end_job 75 "not requeued: the stop file ended the run"

trap '' TERM # A requeue sends it to the whole job, scontrol included.

# Leaving ends the job for good, so outlast a controller that is briefly away. Requeueing would revive a cancelled job.
for _ in {1..10}; do
  if state=$(squeue --noheader --states=all --jobs="$job" --Format=State,RestartCnt); then
    state=${state/SIGNALING/RUNNING} # As Slurm shows a running job while its time-limit signal is on the way.
    if [[ ${state// /} != "RUNNING$requeues" ]]; then
      say "Slurm has ended this start with status $status, and decides what follows"
      exit "$status"
    fi
    say "requeueing after status $status"
    scontrol requeue "$job" && exit "$status"
  fi
  sleep 5
done
end_job "$status" "could not requeue. Submit the job again, without --fresh"
