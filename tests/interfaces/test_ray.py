"""gpuspec.ray.survey() on a real two-node Ray cluster with fake drivers.

The cluster runs in namespaces of its own, where loopback is the only network and its processes end with the test.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from manual import block_with

ISOLATED = ["unshare", "--map-root-user", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
LOOPBACK_ONLY = 'ip link set lo up && hostname localhost && mount --bind "$0" /etc/nsswitch.conf'


def run_cluster(head_machine, worker_machine, results):
    import gpuspec.ray
    import ray
    from ray.cluster_utils import Cluster

    with pytest.raises(gpuspec.InputError, match="ray.init"):
        gpuspec.ray.survey()
    cluster = Cluster()
    for machine, options in [(head_machine, {"include_dashboard": False}), (worker_machine, {})]:
        os.environ["FAKE_MACHINE"] = machine
        cluster.add_node(num_cpus=1, num_gpus=1, object_store_memory=80 << 20, node_ip_address="127.0.0.1", **options)
    ray.init(address=cluster.address)

    def survey(**options):
        fleet = gpuspec.ray.survey(**options)
        return {
            "groups": sorted(group.description for group in fleet.groups),
            "duplicates": len(fleet.duplicates),
            "damaged": [damage.problem for damage in fleet.damaged],
        }

    seen = {"two machines": survey(), "in a task": ray.get(ray.remote(lambda: len(gpuspec.devices())).remote())}
    documented = [sys.executable, "-c", block_with("python", "ray.init")]
    printed = subprocess.check_output(documented, env=os.environ | {"RAY_ADDRESS": cluster.address}, text=True)
    seen["in the manual's example"] = [gpus for gpus in ("1x Tesla T4", "2x H100") if gpus in printed]
    shutil.copy(head_machine, worker_machine)
    seen["one machine"] = survey()
    Path(worker_machine).write_text("nvmlInit_v2 = hang\n")
    seen["hung driver"] = survey(timeout=3)
    Path(results).write_text(json.dumps(seen))
    ray.shutdown()
    cluster.shutdown()


def test_survey(gpuspec, fake_nvidia, tmp_path):
    package = gpuspec.path.parent / "python"
    if not importlib.util.find_spec("ray"):
        pytest.skip("ray is absent")
    if not (package / "gpuspec/gpuspec").exists():
        pytest.skip("the Python package is not built")
    (tmp_path / "no-dns.conf").write_text("hosts: files\n")
    isolated = [*ISOLATED, "sh", "-c", LOOPBACK_ONLY + ' && exec "$@"', tmp_path / "no-dns.conf"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode != 0:
        pytest.skip("cannot make a network namespace with unshare and ip")

    head = shutil.copy(fake_nvidia("h100", "h100")["FAKE_MACHINE"], tmp_path / "head.txt")
    worker = fake_nvidia("t4")["FAKE_MACHINE"]
    # Without this file Ray asks the clouds' metadata services where it is, even with usage statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with tempfile.TemporaryDirectory() as short_enough_for_sockets:
        env = gpuspec.env | {
            "HOME": str(tmp_path),
            "PYTHONPATH": os.pathsep.join([str(package), *sys.path]),
            "RAY_TMPDIR": short_enough_for_sockets,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Ray's switch for binding to loopback
            "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1",  # mask every task, as older versions do by default
        }
        script = [sys.executable, __file__, head, worker, tmp_path / "results.json"]
        subprocess.run([*isolated, *script], env=env, check=True, timeout=180)

    assert json.loads((tmp_path / "results.json").read_text()) == {
        "in a task": 0,
        "in the manual's example": ["1x Tesla T4", "2x H100"],
        "two machines": {"groups": ["1x Tesla T4", "2x H100 SXM5 80GB"], "duplicates": 0, "damaged": []},
        "one machine": {"groups": ["2x H100 SXM5 80GB"], "duplicates": 1, "damaged": []},
        "hung driver": {"groups": ["2x H100 SXM5 80GB"], "duplicates": 0, "damaged": ["no answer within 3 s"]},
    }


if __name__ == "__main__":
    run_cluster(*sys.argv[1:])
