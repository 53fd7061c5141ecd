"""A private one-node Slurm on loopback, run as the current user. It needs Debian's slurmctld, slurmd and munge."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

NODE = "localhost"
PATIENCE_SECONDS = 180


def wait_until(condition, what, interval=0.1):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")
        time.sleep(interval)
    return value


@dataclass
class Slurm:
    folder: Path
    environment: dict[str, str]  # With this, sbatch and the other commands reach this cluster.

    def run(self, *command, cwd=None, variables=None):
        environment = self.environment | (variables or {})
        result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"{command} failed:\n{result.stdout}{result.stderr}")
        return result.stdout.strip()

    def node_state(self):
        return self.run("sinfo", "--noheader", "--format=%T")

    def cancel_jobs(self):
        """Ranks would outlive the daemons, so this also waits until each step has closed its socket."""

        def cancel_what_is_left():  # Again and again, since a faulty job may requeue itself.
            if jobs := self.run("squeue", "--noheader", "--format=%A").split():
                self.run("scancel", "--quiet", *jobs)
            return not jobs

        if self.node_state().startswith("down"):
            self.run("scontrol", "update", f"NodeName={NODE}", "State=RESUME")
        wait_until(cancel_what_is_left, "an empty queue")
        wait_until(lambda: not any((self.folder / "spool").glob(f"{NODE}_*")), "the last step to end")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def configuration(folder, cpus):
    controller_port, node_port = free_ports(2)
    return f"""
ClusterName=local
SlurmctldHost={NODE}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={getpass.getuser()}
SlurmdUser={getpass.getuser()}
# A requeued job waits for its credential to expire.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
TmpFS={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=sched_interval=1,batch_sched_delay=0
# Leeway for a busy machine.
MessageTimeout=30
OverTimeLimit=5
MinJobAge=3600
SlurmdParameters=config_overrides
NodeName={NODE} NodeAddr=127.0.0.1 CPUs={cpus}
PartitionName=all Nodes={NODE} Default=YES
"""


@contextmanager
def daemon(slurm, name, *arguments):
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        raise FileNotFoundError(f"no {name}: run scripts/install-packages slurmctld slurmd slurm-client munge")
    with (slurm.folder / f"{name}.out").open("w") as log:
        process = subprocess.Popen(
            [program, *arguments], cwd=slurm.folder, env=slurm.environment, stdout=log, stderr=log
        )

    def wait_for(condition):
        wait_until(lambda: process.poll() is not None or condition(), f"{name} to start")
        if process.poll() is not None:
            raise RuntimeError(f"{name} ended:\n{Path(log.name).read_text()}")

    try:
        yield wait_for
    finally:
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def local_slurm(cpus=8):
    """Yields a Slurm whose node claims `cpus`, whatever the machine has."""
    with ExitStack() as stack:
        # Not pytest's folder: a socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        (folder / "slurm.conf").write_text(configuration(folder, cpus))
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "munge.key").touch(mode=0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))

        inherited = {name: text for name, text in os.environ.items() if not name.startswith(("SLURM_", "SBATCH_"))}
        slurm = Slurm(
            folder,
            inherited
            | {
                "SLURM_CONF": str(folder / "slurm.conf"),
                # What killed ranks leave behind goes with the folder.
                "TMPDIR": str(folder),
                "OMPI_MCA_btl_vader_backing_directory": str(folder),
                "OMPI_ALLOW_RUN_AS_ROOT": "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                "OMPI_MCA_btl": "self,vader",
                "OMPI_MCA_oob_tcp_if_include": "lo",
                # There may be more ranks than cores.
                "OMPI_MCA_hwloc_base_binding_policy": "none",
                "OMPI_MCA_mpi_yield_when_idle": "1",
            },
        )

        # --force accepts a socket in a folder that other users cannot enter.
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = daemon(slurm, "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        stack.enter_context(munged)((folder / "munge.pid").exists)
        stack.enter_context(daemon(slurm, "slurmctld", "-D"))((folder / "state" / "clustername").exists)
        stack.enter_context(daemon(slurm, "slurmd", "-D", "-N", NODE))(lambda: slurm.node_state() == "idle")
        stack.callback(slurm.cancel_jobs)
        yield slurm
