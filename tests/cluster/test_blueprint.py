"""The blueprint against itself and the files that it depends on. Needs neither the Cluster Toolkit nor Google Cloud."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml

CLUSTER = Path(__file__).resolve().parents[2] / "cluster"
TEXT = (CLUSTER / "blueprint.yaml").read_text()
BLUEPRINT = yaml.safe_load(TEXT)
MODULES = [module for group in BLUEPRINT["deployment_groups"] for module in group["modules"]]
MACHINES = tomllib.loads((CLUSTER / "machines.toml").read_text())["machine"]
MOST_LOCAL_SSDS = 8


def of_kind(kind, modules=MODULES):
    return [module for module in modules if module["source"].endswith(kind)]


def used_by(module):
    return [other for other in MODULES if other["id"] in module.get("use", [])]


def setting(module, name, default=None):
    value = module["settings"].get(name, default)
    variable = re.fullmatch(r"\$\(vars\.(\w+)\)", str(value))
    return BLUEPRINT["vars"][variable[1]] if variable else value


def deployed_partitions():
    (controller,) = of_kind("-controller")
    return {setting(module, "partition_name"): module for module in of_kind("-partition", used_by(controller))}


def test_modules_refer_only_to_earlier_ones():
    earlier = set()
    for module in MODULES:
        assert module["id"] not in earlier
        named_in_settings = set(re.findall(r"\$\((\w+)\.", str(module.get("settings")))) - {"vars"}
        assert named_in_settings.union(module.get("use", [])) <= earlier, module["id"]
        earlier.add(module["id"])


def test_the_toolkit_would_not_shorten_a_nodeset_name():
    names = [module["settings"].get("name", module["id"]) for module in of_kind("-nodeset")]
    assert len(set(names)) == len(deployed_partitions()) == 2 * len(MACHINES) + 1
    assert [name for name in names if not re.fullmatch("[a-z0-9]{1,14}", name)] == []


@pytest.mark.parametrize("suffix", ["", "spot"])
@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: machine["name"])
def test_each_machine_has_its_partition(machine, suffix):
    name = machine["name"].removeprefix("a2-").replace("-", "") + suffix
    (nodeset,) = used_by(deployed_partitions()[name])

    assert setting(nodeset, "machine_type") == machine["name"]
    assert setting(nodeset, "enable_spot_vm", False) == (suffix == "spot")
    assert setting(nodeset, "bandwidth_tier") == "gvnic_enabled"
    assert setting(nodeset, "enable_placement")

    added_ssds = {disk["device_name"] for disk in setting(nodeset, "additional_disks", [])}
    assert len(added_ssds) == (0 if machine["local_ssds_included"] else min(machine["gpus"], MOST_LOCAL_SSDS))
    (setup,) = of_kind("startup-script", used_by(nodeset))
    assert setting(setup, "local_ssd_filesystem")["mountpoint"] == "/mnt/localssd"


def test_the_default_partition_rents_no_gpu():
    (default,) = [module for module in deployed_partitions().values() if setting(module, "is_default")]
    (nodeset,) = used_by(default)
    assert re.fullmatch("n2-standard-[24]", setting(nodeset, "machine_type"))
    assert not setting(nodeset, "guest_accelerator")
    assert not setting(nodeset, "node_count_static")


def test_every_partition_gives_a_vm_time_to_be_deleted():
    # The Toolkit writes a timeout for each partition, 120 s unless told, and that overrides the controller's.
    for name, partition in deployed_partitions().items():
        assert setting(partition, "suspend_timeout", BLUEPRINT["vars"].get("suspend_timeout", 120)) >= 600, name


@pytest.mark.parametrize("page", ["slurm.md", "google-cloud.md"])
def test_the_manual_submits_to_partitions_that_exist(page):
    text = (CLUSTER.parent / "docs" / page).read_text().replace("\\\n", "")
    examples = re.findall(r"^sbatch --.*", text, re.MULTILINE)
    assert examples
    for example in examples:
        assert any(f"--partition={name}" in example.split() for name in deployed_partitions()), example


def test_staged_files_exist():
    staged = re.findall(r'ghpc_stage\("(.+?)"\)', TEXT)
    assert staged
    assert [name for name in staged if not (CLUSTER / name).is_file()] == []


def test_the_shutdown_hook_is_put_where_its_unit_looks():
    hook = re.search(r"^ExecStop=(\S+)", (CLUSTER / "a2solve-shutdown.service").read_text(), re.MULTILINE)[1]
    for nodeset in of_kind("-nodeset"):
        (setup,) = of_kind("startup-script", used_by(nodeset))
        sources = {runner["destination"]: runner.get("source") for runner in setting(setup, "runners")}
        assert sources[hook] == '$(ghpc_stage("shutdown-hook"))'
