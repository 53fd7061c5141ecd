"""A private Slurm, on loopback as the current user or on test hosts. It needs Debian's slurmctld, slurmd and munge."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

NODE = "localhost"
SOLD_OUT = "sold-out"  # A partition of cloud nodes, none of which can be had.
PATIENCE_SECONDS = 180
MPI_VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # There may be more ranks than cores.
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def wait_until(condition, what, interval=0.1):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")
        time.sleep(interval)
    return value


class Loopback:
    """The machine itself, in the part of a test host."""

    name, address = NODE, "127.0.0.1"

    def enter(self, cwd=None):
        return []


@dataclass
class Slurm:
    folder: Path
    environment: dict[str, str]  # With this, sbatch and the other commands reach this cluster from its head.
    head: object
    daemons: ExitStack

    def run(self, *command, cwd=None, variables=None):
        environment = self.environment | (variables or {})
        command = [*self.head.enter(cwd or self.folder), *command]
        result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"{command} failed:\n{result.stdout}{result.stderr}")
        return result.stdout.strip()

    def node_state(self, name=NODE):
        return self.run("sinfo", "--noheader", "--partition=all", f"--nodes={name}", "--format=%T")

    def start_slurmd(self, node):
        """Returns a function that waits for a condition, unless the daemon ends."""
        return self.daemons.enter_context(daemon(self, node, "slurmd", "-D", "-N", node.name))

    def has_messages_to_deliver(self):
        counts = re.findall(r"^Agent (?:queue size|count): +(\d+)", self.run("sdiag"), re.MULTILINE)
        return counts != ["0", "0"]

    def start_after_stock_outs(self, job, count):
        """Waits until a job in the sold-out partition has been requeued so often, and then gives it a real node."""

        def has_been_requeued_enough():
            with suppress(RuntimeError):  # Refused unless the job is pending.
                self.run("scontrol", "update", f"JobId={job}", "StartTime=now")
            return int(self.run("squeue", "--noheader", f"--jobs={job}", "--Format=RestartCnt")) >= count

        def has_moved():
            with suppress(RuntimeError):
                self.run("scontrol", "update", f"JobId={job}", "Partition=all")
                return True

        wait_until(has_been_requeued_enough, f"{count} stock-outs")
        wait_until(has_moved, "the job to be pending")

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


def unused_ports():
    """Below the ephemeral range, so that no connection takes one before its daemon does. Each worker has its own."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    for port in range(20_000 + 200 * worker, 32_768):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


PORTS = unused_ports()


def free_ports(count):
    return [next(PORTS) for _ in range(count)]


def configuration(folder, head, nodes, private, cpus):
    controller_port, node_port = free_ports(2)
    node_lines = "\n".join(f"NodeName={node.name} NodeAddr={node.address} CPUs={cpus}" for node in nodes)
    return f"""
ClusterName=local
SlurmctldHost={head.name}({head.address})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={getpass.getuser()}
SlurmdUser={getpass.getuser()}
# A requeued job waits for its credential to expire.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={private}/spool
TmpFS={private}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={private}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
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
{node_lines}
PartitionName=all Nodes={",".join(node.name for node in nodes)} Default=YES
"""


def sold_out_partition(folder):
    """When Google has no machine or no quota, the Cluster Toolkit's resume program sets the node down."""
    resume = folder / "resume"
    scontrol = f"SLURM_CONF={folder}/slurm.conf {shutil.which('scontrol')}"
    resume.write_text(f'#!/bin/sh\n{scontrol} update NodeName="$1" State=DOWN Reason=stock-out\n')
    resume.chmod(0o755)
    return f"""
ResumeProgram={resume}
SuspendProgram=/bin/true
SlurmctldParameters=cloud_dns,power_save_min_interval=1,power_save_interval=1
NodeName=cloud[1-20] NodeHostname=127.0.1.[1-20] Port={free_ports(1)[0]} State=CLOUD
PartitionName={SOLD_OUT} Nodes=cloud[1-20] SuspendTime=600
"""


@contextmanager
def daemon(slurm, host, name, *arguments):
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        raise FileNotFoundError(f"no {name}: run scripts/install-packages slurmctld slurmd slurm-client munge")
    with (slurm.folder / f"{name}-{host.name}.out").open("w") as log:
        command = [*host.enter(slurm.folder), program, *arguments]
        process = subprocess.Popen(command, cwd=slurm.folder, env=slurm.environment, stdout=log, stderr=log)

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


def new_folder(stack):
    # Not pytest's folder: a socket's path must be short.
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))


def start_cluster(stack, folder, head, nodes, settings, variables):
    (folder / "slurm.conf").write_text(settings)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "munge.key").touch(mode=0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))

    inherited = {name: text for name, text in os.environ.items() if not name.startswith(("SLURM_", "SBATCH_"))}
    environment = inherited | MPI_VARIABLES | variables | {"SLURM_CONF": str(folder / "slurm.conf")}
    slurm = Slurm(folder, environment, head, stack)

    # --force accepts a socket in a folder that other users cannot enter.
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    munged = daemon(slurm, head, "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
    stack.enter_context(munged)((folder / "munge.pid").exists)
    stack.enter_context(daemon(slurm, head, "slurmctld", "-D"))((folder / "state" / "clustername").exists)
    for node, wait_for in [(node, slurm.start_slurmd(node)) for node in nodes]:
        wait_for(lambda name=node.name: slurm.node_state(name) == "idle")
    return slurm


@contextmanager
def local_slurm(cpus=8):
    """Yields a Slurm whose one real node claims `cpus`, whatever the machine has."""
    with ExitStack() as stack:
        folder, host = new_folder(stack), Loopback()
        # In this order, since Slurm takes any name for localhost while that is its only node.
        settings = sold_out_partition(folder) + configuration(folder, host, [host], folder, cpus)
        variables = {
            # What killed ranks leave behind goes with the folder.
            "TMPDIR": str(folder),
            "OMPI_MCA_btl_vader_backing_directory": str(folder),
            "OMPI_MCA_btl": "self,vader",
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }
        slurm = start_cluster(stack, folder, host, [host], settings, variables)
        stack.callback(slurm.cancel_jobs)
        yield slurm


@contextmanager
def slurm_on(network, cpus=8):
    """Yields a Slurm with its controller on the network's head. At the end it destroys the nodes, jobs and all."""
    with ExitStack() as stack:
        folder = new_folder(stack)
        settings = configuration(folder, network.head, network.nodes, network.local, cpus)
        slurm = start_cluster(stack, folder, network.head, network.nodes, settings, network.mpi_variables())
        try:
            yield slurm
        finally:
            for node in network.nodes:
                node.destroy()
