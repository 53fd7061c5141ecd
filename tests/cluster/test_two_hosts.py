"""Runs across two test hosts, by Open MPI over TCP, and with faults in the network and the hosts."""

import json
import re
import shlex
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest

from a2tools import Run
from tests.cluster.batch_job import Job, exported, final_state
from tests.cluster.hosts import two_hosts
from tests.cluster.local_slurm import slurm_on, wait_until
from tests.harness.launch import CASES, CHANNEL, SOLVER, output_of

TOLERANCE = 1e-11  # As between the ranks of one host.
HANG_LIMIT = 5
ALLOWANCE = 10  # Seconds past the hang limit for the launcher and the batch script to end, on a busy machine.

ENDLESS = 10**9

DUMPS = '--set=output={history_every=10, trajectory_every=70, trajectory_format="dump"}'
CASE_FILES = {"flow": CHANNEL, "md": CASES / "lj-melt.toml"}
SMALL = {
    "flow": ["--set=domain.cells=[16,16,16]", "--set=statistics.start=1"],
    "md": ["--set=system.cells=[6,6,6]", "--set=statistics.start=0.1", DUMPS],
}
TABLES = {"flow": ("history.csv", "profiles.csv"), "md": ("history.csv", "rdf.csv", "msd.csv", "trajectory.lammpsdump")}


def write_case(folder, method, steps):
    """Returns the solver's arguments."""
    path = folder / f"{method}.toml"
    path.write_text(re.sub(r"(?m)^(end|steps) = .*", f"steps = {steps}", CASE_FILES[method].read_text()))
    return [path, "--device=cpu", *SMALL[method]]


def short_case(folder, method):
    """Too short for chaos to amplify round-off."""
    return write_case(folder, method, 20) + ['--set=md.precision="double"'] * (method == "md")


@pytest.fixture
def network():
    with two_hosts() as network:
        yield network


@pytest.fixture
def slurm(network, tmp_path):
    with slurm_on(network) as slurm:
        yield slurm
        for log in tmp_path.rglob("log"):
            print(log.read_text())


def submit(slurm, folder, case, launcher, ranks_per_node):
    flags = ["--nodes=2", f"--ntasks-per-node={ranks_per_node}"]
    return Job(slurm, folder, case, launcher, ranks=2 * ranks_per_node, flags=flags)


def assert_agrees_with_one_rank(output, case, ranks):
    summary = json.loads((output / "summary.json").read_text())
    assert (summary["status"], summary["nodes"], summary["ranks"]) == ("finished", 2, ranks)
    alone = output.parent / "alone"
    output_of([SOLVER, *case, "--output", alone])
    expected, state = exported(alone), exported(output)
    assert state.keys() == expected.keys() and {"u", "velocity"} & state.keys()
    differences = {name: float(np.abs(state[name] - expected[name]).max()) for name in expected}
    print("differences from one rank:", differences)
    assert all(difference <= TOLERANCE for difference in differences.values())


def assert_found_the_network(report):
    findings = json.loads(report)
    print("bytes a second between the hosts:", findings["network_bytes_per_second"])
    assert (findings["ranks"], findings["islands"]) == (4, 2)
    assert findings["network_bytes_per_second"] > 0
    assert findings["local_bytes_per_second"] > 0


def probe(network):
    return [SOLVER.resolve(), "probe", "--device=cpu", "--json", "--mib=1", f"--local-dir={network.local}"]


def with_checkpoints(case, network):
    checkpoints = f'--set=checkpoint={{every_steps=50, local_dir="{network.local}"}}'
    return [*case, checkpoints, f"--set=time.hang_limit={HANG_LIMIT}"]


def test_the_hosts_share_no_name_and_no_local_folder(network):
    one, two = network.nodes
    for private in (network.local, "/dev/shm"):
        one.run("touch", f"{private}/mark")
        assert (one.run("ls", private), two.run("ls", private)) == ("mark\n", "")
    assert [node.run("hostname") for node in network.nodes] == ["node1\n", "node2\n"]
    network.kill(one)
    network.boot(one)
    assert one.run("ls", network.local) == ""


def test_a_failed_test_leaves_nothing_behind(tmp_path):
    def network_of(process):
        with suppress(OSError):
            return (process / "ns" / "net").readlink()

    with ExitStack() as held:
        with pytest.raises(InterruptedError), two_hosts() as network, slurm_on(network) as slurm:
            hosts = [Path(f"/proc/{host.pid}") for host in (network.head, *network.nodes)]
            for host in hosts:  # So that no other namespace gets the same number.
                held.enter_context((host / "ns" / "net").open())
            networks = set(map(network_of, hosts))
            case = with_checkpoints(write_case(tmp_path, "flow", ENDLESS), network)
            submit(slurm, tmp_path, case, "mpirun", ranks_per_node=1).wait_for_progress(start=1)
            raise InterruptedError
        wait_until(lambda: networks.isdisjoint(map(network_of, Path("/proc").glob("[0-9]*"))), "every process to end")
    assert not network.folder.exists() and not slurm.folder.exists()


@pytest.mark.parametrize("method", CASE_FILES)
def test_two_hosts_agree_with_one_rank(network, tmp_path, method):
    case = short_case(tmp_path, method)
    output_of([*network.mpirun(2, tmp_path), SOLVER.resolve(), *case, "--output=run"])
    assert_agrees_with_one_rank(tmp_path / "run", case, ranks=4)


def test_two_hosts_cut_in_x_agree_with_one_rank_and_resume(network, tmp_path):
    case = [*short_case(tmp_path, "flow"), '--set=domain.cut="x"', "--set=domain.cells=[17,16,16]"]

    def run(output, *settings):
        output_of([*network.mpirun(2, tmp_path), SOLVER.resolve(), *case, *settings, f"--output={output}"])
        return tmp_path / output

    whole = run("whole")
    assert_agrees_with_one_rank(whole, case, ranks=4)
    state = Run(whole).state
    assert {shard.box[2] for shard in state["u"].shards} == {range(9), range(9, 17)}
    u = state["u"][...]
    np.testing.assert_allclose(Run(whole).snapshot()["velocity"][..., 0], (u + np.roll(u, -1, axis=2)) / 2, atol=1e-6)

    run("pieces", "--set=time.steps=11")
    assert final_state(run("pieces")) == final_state(whole)


def test_the_probe_finds_the_network(network, tmp_path):
    assert_found_the_network(output_of([*network.mpirun(2, tmp_path), *probe(network)]))


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_two_slurm_nodes_agree_with_one_rank_and_are_probed(network, slurm, tmp_path, launcher):
    for method in CASE_FILES:
        case = short_case(tmp_path, method)
        job = submit(slurm, tmp_path / method, case, launcher, ranks_per_node=2)
        assert job.outcome() == ("COMPLETED", 0, 0)
        assert_agrees_with_one_rank(job.output, case, ranks=4)
    sbatch = ["sbatch", "--nodes=2", "--ntasks-per-node=2", "--output=probe.json", "--error=log"]
    slurm.run(*sbatch, f"--wrap={launcher} {shlex.join(map(str, probe(network)))}", cwd=tmp_path)
    wait_until(lambda: not slurm.run("squeue", "--noheader"), "the probe to end")
    assert_found_the_network((tmp_path / "probe.json").read_text())


def assert_ends_in_time(network, solver, fault, node, job_has_ended=None):
    """Brings about the fault, and waits for the end of every rank, and then of the job."""
    assert [len(host.processes(solver.name)) for host in network.nodes] == [1, 1]
    fault(node)
    began, what = time.monotonic(), f"the {fault.__name__} of {node.name}"
    wait_until(lambda: not any(host.processes(solver.name) for host in network.nodes), f"the ranks' end after {what}")
    print(f"the ranks ended {time.monotonic() - began:.1f} s after {what}")
    if job_has_ended:
        wait_until(job_has_ended, f"the job's end after {what}")
        print(f"the job ended {time.monotonic() - began:.1f} s after {what}")
    assert time.monotonic() - began < HANG_LIMIT + ALLOWANCE


@pytest.mark.parametrize("fault", ["cut", "kill"])
def test_mpirun_ends_after_a_fault(network, tmp_path, fault):
    case = with_checkpoints(write_case(tmp_path, "flow", ENDLESS), network)
    # mpirun waits for a lost host until TCP gives up, so a short hang limit needs short keepalives.
    keepalives = {"time": "1", "intvl": "1", "probes": "2"}
    flags = [word for name, value in keepalives.items() for word in ("--mca", f"oob_tcp_keepalive_{name}", value)]
    command = [*network.mpirun(1, tmp_path), *flags, SOLVER.resolve(), *case, "--output=run"]
    mpirun = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def has_ended():
        return mpirun.poll() is not None

    try:
        wait_until(lambda: has_ended() or any(tmp_path.glob("run/checkpoints/*/manifest.json")), "a checkpoint")
        assert_ends_in_time(network, SOLVER.resolve(), getattr(network, fault), network.nodes[1], has_ended)
    finally:
        mpirun.kill()
        mpirun.wait()
    assert mpirun.returncode > 0


@pytest.mark.parametrize(("launcher", "method"), [("mpirun", "flow"), ("srun", "md")])
def test_one_sbatch_outlasts_a_cut_link_and_the_loss_of_each_host(network, slurm, tmp_path, launcher, method):
    # The run gets its length only after the last fault, so it cannot finish early however slow the test is.
    case = with_checkpoints(write_case(tmp_path, method, ENDLESS), network)
    job = submit(slurm, tmp_path / "disturbed", case, launcher, ranks_per_node=1)
    first, second = network.nodes

    def replace(node):
        slurm.run("scontrol", "update", f"NodeName={node.name}", "State=DOWN", "Reason=preempted")
        network.boot(node)
        slurm.start_slurmd(node)
        # With so short a wait between starts, a late order to end the last one would hit the next.
        wait_until(lambda: not slurm.has_messages_to_deliver(), "the controller's orders to arrive")
        slurm.run("scontrol", "update", f"NodeName={node.name}", "State=RESUME")

    # Slurm takes minutes to miss a node, so the job must notice these two by itself.
    job.wait_for_progress(start=1)
    assert_ends_in_time(network, job.solver, network.cut, second, lambda: job.field("Restarts") == "1")
    network.mend(second)
    job.wait_for_progress(start=2)
    assert_ends_in_time(network, job.solver, network.kill, second, lambda: job.field("Restarts") == "2")
    replace(second)

    # The batch script dies with its host, so the requeue is left to Slurm. The other rank must still end.
    job.wait_for_progress(start=3)
    assert job.field("BatchHost") == first.name
    assert_ends_in_time(network, job.solver, network.kill, first)
    write_case(tmp_path, method, job.saved_step() + 200)
    replace(first)

    assert job.outcome() == ("COMPLETED", 0, 3)
    assert job.log().count("requeueing after status 1") == 2
    assert len(re.findall(r"resuming +from step [1-9]", job.log())) == 3
    undisturbed = submit(slurm, tmp_path / "undisturbed", case, launcher, ranks_per_node=1)
    assert undisturbed.outcome() == ("COMPLETED", 0, 0)
    expected, state = (final_state(run.output, TABLES[method]) for run in (undisturbed, job))
    assert [name for name in expected if state[name] != expected[name]] == []
