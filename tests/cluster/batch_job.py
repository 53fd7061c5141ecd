"""A run submitted with the batch script, and what a test may ask of it or do to it."""

import os
import re
import secrets
import signal
from contextlib import suppress
from pathlib import Path

import h5py

from tests.cluster.local_slurm import wait_until
from tests.harness.launch import MPI_SESSIONS, ROOT, SOLVER, output_of

BATCH_SCRIPT = ROOT / "cluster" / "a2solve.sbatch"
RANKS = 2


class Job:
    """One sbatch, in a folder of its own."""

    def __init__(self, slurm, folder, arguments, launcher="mpirun", ranks=RANKS, flags=(), **variables):
        self.slurm, self.folder, self.output = slurm, folder, folder / "out" / Path(arguments[0]).stem
        (folder / "local").mkdir(parents=True, exist_ok=True)
        # The hook signals by name, so these ranks must share theirs with nothing else on the machine.
        self.solver = folder / f"a2-{secrets.token_hex(6)}"
        self.solver.symlink_to(SOLVER.resolve())
        variables = {"A2SOLVE": str(self.solver), "A2SOLVE_LAUNCHER": launcher} | variables
        variables[MPI_SESSIONS] = str(slurm.folder / self.solver.name)
        sbatch = ["sbatch", "--parsable", f"--ntasks={ranks}", "--time=60", "--output=log", *flags]
        self.id = slurm.run(*sbatch, BATCH_SCRIPT, *arguments, cwd=folder, variables=variables)

    def field(self, name):
        return re.search(rf"\b{name}=(\S+)", self.slurm.run("scontrol", "show", "job", self.id))[1]

    def update(self, setting):
        self.slurm.run("scontrol", "update", f"JobId={self.id}", setting)

    def log(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""

    def has_ended(self):
        return self.field("JobState") not in ("PENDING", "RUNNING", "SIGNALING", "COMPLETING", "REQUEUED")

    def outcome(self):
        """Waits for the end. Returns the state, the script's status and the number of restarts."""
        wait_until(self.has_ended, "the job's end")
        return self.field("JobState"), int(self.field("ExitCode").split(":")[0]), int(self.field("Restarts"))

    def wait_for(self, condition, what):
        def holds():
            assert not self.has_ended(), f"the job ended before {what}"
            return condition()

        return wait_until(holds, what)

    def saved_step(self):
        manifests = self.output.glob("checkpoints/step_*/manifest.json")
        return max((int(path.parent.name.removeprefix("step_")) for path in manifests), default=0)

    def wait_for_progress(self, start):
        """Until the job's `start`th start has written a checkpoint."""
        self.wait_for(lambda: f"a2solve.sbatch: start {start} " in self.log(), f"start {start}")
        earlier = self.saved_step()
        self.wait_for(lambda: self.saved_step() > earlier, f"a checkpoint of start {start}")

    def processes(self):
        _header, *rows = self.slurm.run("scontrol", "listpids", self.id).splitlines()
        return sorted({int(row.split()[0]) for row in rows} - {-1})

    def ranks(self):
        ranks = [pid for pid in self.processes() if status_of(pid, "Name") == self.solver.name]
        assert len(ranks) == RANKS
        return ranks

    def freeze(self):
        """Holds the run still, so that it cannot finish however long Slurm takes to act."""
        return send(signal.SIGSTOP, self.ranks())


def send(number, pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    return pids


def status_of(pid, name):
    with suppress(FileNotFoundError, ProcessLookupError):
        return re.search(rf"^{name}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)[1]


def is_alive(pid):
    return status_of(pid, "State") not in (None, "Z")


def exported(output):
    """The numeric arrays of a run's export."""
    output_of([SOLVER, "export", output, output.parent / "state.h5"])
    with h5py.File(output.parent / "state.h5") as file:
        return {name: array[()] for name, array in file.items() if not array.dtype.hasobject}


def final_state(output, tables=("history.csv", "profiles.csv")):
    arrays = {name: array.tobytes() for name, array in exported(output).items()}
    return arrays | {name: (output / name).read_bytes() for name in tables}
