# shellcheck shell=bash
# Timed steps for .ci/run, and work that goes on beside them.

times='' step_name='' step_began=0
aside_pid='' aside_log=$(mktemp)
trap '[[ -z $aside_pid ]] || kill -- "-$aside_pid" 2>/dev/null; rm -f "$aside_log"' EXIT

step() {
  [[ -z $step_name ]] || printf -v times '%s%6d s  %s\n' "$times" $((SECONDS - step_began)) "$step_name"
  step_name=$1 step_began=$SECONDS
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

passed() {
  step Passed
  printf '%s' "$times"
}

# begin_aside NICENESS COMMAND, one at a time. At 19, it gets only what the steps leave of the cores while they wait.
begin_aside() {
  set -m # Its own process group, so that a failed step can end all of it.
  (
    renice --priority "$1" --pid "$BASHPID" >/dev/null
    "$2"
  ) </dev/null >"$aside_log" 2>&1 &
  aside_pid=$!
  set +m
}

finish_aside() {
  local status=0
  wait "$aside_pid" || status=$?
  aside_pid=''
  cat "$aside_log"
  return "$status"
}
