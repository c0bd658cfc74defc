"""Dry runs of scripts/check-hardware, on fake drivers, recorded machines and mock vendor tools."""

import csv
import json
import os
import subprocess
import sys
import tarfile
from types import SimpleNamespace

import pytest
from conftest import ROOT
from manual import block_with
from nodes import hgx

SMI = """#!{python}
import sys
if "-q" in sys.argv:
    print("    Serial Number : 1654123456789\\n    GPU UUID : GPU-a0000000-1111-2222-3333-004444444444")
for query in (word.partition("=")[2].split(",") for word in sys.argv if word.startswith("--query-gpu=")):
    if any(name not in {gpus}[0] for name in query):
        sys.exit(2)
    for gpu in {gpus}:
        print(", ".join(gpu[name] for name in query))
"""
TORCH = """
from types import SimpleNamespace
cuda = SimpleNamespace(device_count=lambda: len({gpus}), get_device_properties=lambda i: SimpleNamespace(**{gpus}[i]))
"""
H100_IN_OLD_TORCH = {"name": "NVIDIA H100 80GB HBM3", "major": 9, "minor": 0, "multi_processor_count": 132}


@pytest.fixture
def recorded(shared):
    """A recorded `--query-gpu` row without its units, moved to the UUID and the address of a fake GPU."""

    def row(dump, index=0):
        lines = (shared / f"reference/dumps/smi-q-{dump}.txt").read_text().splitlines()
        start = next(at for at, line in enumerate(lines) if line.startswith("timestamp, "))
        values = next(csv.DictReader(lines[start:], skipinitialspace=True))
        gpu = {
            name.split(" [")[0]: value.removesuffix(" MiB").removesuffix(" MHz").removesuffix(" W")
            for name, value in values.items()
        }
        uuid = f"GPU-a{str(index) * 7}-1111-2222-3333-004444444444"
        return gpu | {"uuid": uuid, "pci.bus_id": f"00000000:{index + 1}0:00.0"}

    return row


@pytest.fixture
def tool(tmp_path):
    """Puts a program on the script's PATH: one that prints a text, or with `code`, any other."""

    def install(name, text="", code=None):
        (tmp_path / name).write_text(code or f"#!{sys.executable}\nprint({text!r})")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return install


@pytest.fixture
def visit(gpuspec, tool, tmp_path):
    """Runs the script without site-packages, so that only the mock PyTorch can be found.

    `machine` are options that make gpuspec describe another one. Gives the lines by verdict, and the archive's files.
    """

    def run(*arguments, machine=(), smi=None, torch=None, env=None):
        if smi is not None:
            tool("nvidia-smi", code=SMI.format(python=sys.executable, gpus=smi))
        if torch is not None:
            (tmp_path / "torch.py").write_text(TORCH.format(gpus=torch))
        program = tool("gpuspec", code=f'#!/bin/sh\nexec {gpuspec.path} {" ".join(map(str, machine))} "$@"')
        env = gpuspec.env | {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)} | (env or {})
        command = [sys.executable, "-S", ROOT / "scripts/check-hardware", program, *arguments]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert not done.stderr
        lines = [line.partition(" ") for line in done.stdout.splitlines()]
        found = {
            kind: [what.strip() for first, _, what in lines if first == kind]
            for kind in ("passed", "failed", "skipped")
        }
        assert done.returncode == bool(found["failed"])
        with tarfile.open(tmp_path / "gpuspec-hardware.tar.gz") as archive:
            files = {os.path.basename(entry.name): archive.extractfile(entry).read().decode() for entry in archive}
        (tmp_path / "gpuspec-hardware.tar.gz").unlink()
        return SimpleNamespace(**found, files=files)

    return run


@pytest.fixture
def check(visit):
    """The comparisons of an NVIDIA GPU's fields."""
    return lambda **options: vars(visit("--only", "nvidia_smi", "cuda_probe", "pytorch", **options))


def test_a_sound_gpu_passes_and_a_wrong_figure_fails(fake_nvidia, recorded, check):
    fake_nvidia("h100")
    verdicts = check(smi=[recorded("h100-80gb-hbm3") | {"clocks.max.sm": "1755"}], torch=[H100_IN_OLD_TORCH])
    assert verdicts["failed"] == ["nvidia-smi max_clock_mhz: 1980, expected 1755"]
    assert {"nvidia-smi power_limit_w: 700", "torch compute_units: 132"} <= set(verdicts["passed"])


def test_in_a_job_that_has_one_of_two_gpus(fake_nvidia, recorded, check):
    fake_nvidia("h100", "h100")
    smi = [recorded("h100-80gb-hbm3", index) for index in range(2)]
    assert check(smi=smi, env={"CUDA_VISIBLE_DEVICES": "1"})["failed"] == []


def test_a_mig_gpu_is_compared_too(fake_nvidia, recorded, check):
    fake_nvidia(("h100", "h100-mig"))
    verdicts = check(smi=[recorded("h100-mig")])
    assert verdicts["failed"] == [] and "nvidia-smi pci_id: 10de:2330" in verdicts["passed"]


def test_a_gpu_that_only_nvidia_smi_lists_fails(fake_nvidia, recorded, check):
    fake_nvidia("h100")
    (failure,) = check(smi=[recorded("h100-80gb-hbm3", index) for index in range(2)])["failed"]
    assert "0000:20:00.0" in failure


def test_what_the_other_tools_cannot_tell_is_skipped(fake_nvidia, recorded, check):
    fake_nvidia("h100")
    gpu = recorded("h100-80gb-hbm3") | {"memory.reserved": "[N/A]", "pcie.link.gen.max": "[Not Supported]"}
    del gpu["compute_cap"]
    verdicts = check(smi=[gpu], torch=[])
    assert verdicts["failed"] == []
    for what in ("memory_bytes", "pcie_max_generation", "compute_capability", "PyTorch"):
        assert any(what in line for line in verdicts["skipped"]), what


def test_one_run_leaves_one_archive_that_identifies_nothing(fake_nvidia, recorded, visit, gpuspec, tmp_path):
    fake_nvidia("h100")
    found = visit("--no-measure", smi=[recorded("h100-80gb-hbm3")])
    assert {"capture.json", "capture-every-probe.json", "report.json", "nvidia-smi-q.txt"} <= set(found.files)
    assert "passed  the capture replays" in found.files["verdicts.txt"]
    assert any("nvidia-smi --query-gpu" in line for line in found.passed + found.failed)
    assert any(line.startswith("mask 'GPU-A0000000'") for line in found.passed + found.failed)
    everything = "".join(found.files.values()).lower()
    for secret in ("a0000000", "004444444444", "1654123456789", f'"{os.uname().nodename}"'.lower()):
        assert secret not in everything
    assert json.loads(found.files["report.json"])["devices"][0]["uuid"] in found.files["nvidia-smi-q.txt"]
    (tmp_path / "capture.json").write_text(found.files["capture.json"])
    assert "H100" in gpuspec("--from", tmp_path / "capture.json").stdout


def test_a_check_that_breaks_costs_only_itself(fake_nvidia, tool, visit):
    fake_nvidia("h100")
    tool("rocminfo", "Agent 1\n  Name: nonsense")
    found = visit("--only", "rocminfo", "cuda_probe")
    assert found.failed == ["rocminfo: KeyError('Device Type')"]
    assert "CUDA alone lists a GPU" in found.passed
    assert "agents_in" in found.files["rocminfo-traceback.txt"]


def test_a_tool_that_hangs_does_not_hold_up_the_archive(fake_nvidia, tool, visit):
    fake_nvidia("h100")
    tool("nvidia-smi", code=f"#!{sys.executable}\nimport time; time.sleep(100)")
    found = visit("--minutes", "0.04", "--only", "detection", "nvidia_smi", "masks")
    assert found.failed == ["nvidia_smi: nvidia-smi did not end in time", "masks: out of time"]
    assert "report.json" in found.files


def test_no_gpu_is_a_failure(fake_nvidia, visit):
    fake_nvidia()
    (failure,) = visit("--no-measure").failed
    assert failure.startswith("GPUs that work")


def test_bursts_are_held_to_their_targets(fake_nvidia, visit):
    # Too little memory is free for the memory figures, which keeps this quick.
    fake_nvidia(("h100", {"free_mib": 100, "lazy": "fp64_vector", "gflops": 985_000, "running_mhz": 1830}))
    found = visit("--only", "bursts", "idle_context")
    for words in (
        "bf16_matrix's target",
        "bf16_matrix (9.85e+14), % over 5 runs",
        "bf16_matrix, % of its",
        "a run beside",
    ):
        assert any(line.startswith(words) for line in found.passed), words
    for words in (
        "fp8_matrix's target",
        "read's target",
        "fp8_matrix, % of its",
        "burst-5 of cuda:0: fp64_vector failed",
    ):
        assert any(line.startswith(words) for line in found.failed), words
    assert any(line.startswith("seconds of a later burst") for line in found.passed + found.failed)
    assert "wrong result" in found.files["burst-1.json"]


def test_against_rocminfo(shared, tool, visit):
    """The listing is recorded on a whole MI300X, and edited to fit the capture's partition but for its CUs."""
    machine = ["--from", ROOT / "tests/captures/constructed/mi300x.json"]
    assert visit("--only", "rocminfo", machine=machine).skipped == ["rocminfo: rocminfo is not installed"]
    listing = (shared / "reference/dumps/rocminfo-mi300x-gfx941.txt").read_text()
    tool("rocminfo", listing.replace("gfx941", "gfx942").replace(" 768", " 259").replace("134201344", "25165824"))
    found = visit("--only", "rocminfo", machine=machine)
    assert {"rocminfo's GPUs: 1", "rocminfo pci_id: 1002:74a1", "rocminfo arch: gfx942"} <= set(found.passed)
    assert "rocminfo memory_bytes: 25769803776" in found.passed
    assert "rocminfo compute_units: 38, expected 304" in found.failed


def test_against_clinfo(shared, tool, visit):
    tool("clinfo", (shared / "reference/dumps/clinfo-arc-a380.json").read_text())
    found = visit("--only", "clinfo", machine=["--from", ROOT / "tests/captures/constructed/arc-a380-opencl.json"])
    assert (found.failed, len(found.passed)) == ([], 6)
    missed = visit("--only", "clinfo", machine=["--probes", "host"])
    assert missed.failed == ["clinfo's GPUs: 0, expected 1", "clinfo's 8086:56a5 at 0000:0a:00.0 is listed"]


def test_against_system_profiler(tool, visit):
    """The profile is constructed."""
    chip = {"sppci_model": "Apple M1", "sppci_cores": "7", "spdisplays_vendor": "sppci_vendor_Apple"}
    mac = {
        "physical_memory": "16 GB",
        "serial_number": "C02XK1ABCDEF",
        "provisioning_UDID": "00008112-000251423E78201E",
    }
    tool("system_profiler", json.dumps({"SPDisplaysDataType": [chip], "SPHardwareDataType": [mac]}, indent=2))
    found = visit("--only", "system_profiler", machine=["--from", ROOT / "tests/captures/constructed/apple-m1.json"])
    assert (found.failed, len(found.passed)) == (["system_profiler compute_units: 8, expected 7"], 3)
    assert json.loads(found.files["system_profiler.json"])["SPHardwareDataType"] == [
        {"physical_memory": "16 GB", "serial_number": "replaced", "provisioning_UDID": "replaced"}
    ]


DRIVER_THAT_LOADS_ALL = """
from types import SimpleNamespace
c_void_p = c_int = c_size_t = lambda value=7: SimpleNamespace(value=value)
byref = lambda value: value
class CDLL:
    def __init__(self, name): pass
    def __getattr__(self, name): return lambda *arguments: 0
"""


def test_loaded_code_is_compared_with_the_driver(visit, fake_nvidia, tmp_path):
    fake_nvidia("h100")
    (tmp_path / "ctypes.py").write_text(DRIVER_THAT_LOADS_ALL)
    found = visit("--only", "loaded_code")
    assert {"8.0-90a.ptx loads: True", "zstd.fatbin loads: True"} <= set(found.passed)
    assert {"8.7-120.ptx loads: False, expected True", "19.0-75.ptx loads: False, expected True"} <= set(found.failed)
    assert any(line.endswith("4000, 0, 16], expected [7, 7, 7, 7]") for line in found.failed)


def test_topo_and_health_are_checked(fake_nvidia, tool, visit):
    fake_nvidia(*hgx(3, {2: {"links": "switch " * 17}}))
    tool("nvidia-smi", "\tGPU0\tGPU1\tGPU2\nGPU0\t X \tNV18\tNV17\nGPU1\tNV18\t X \tSYS\nGPU2\tNV17\tSYS\t X ")
    found = visit("--only", "topology", "health")
    assert {"GPUs 0 and 1: nvlink, for NV18", "GPUs 0 and 2: nvlink, for NV17"} <= set(found.passed)
    assert sorted(line[:29] for line in found.failed) == [
        "GPUs 1 and 2: nvlink, for SYS",
        "the faults that doctor finds:",
    ]
    assert "topo.svg" in found.files


def test_the_documented_check(gpuspec, fake_nvidia, tool, tmp_path):
    tool("some-tool", "85017493504")
    script = "from hardware_checks.visit import Visit\n" + block_with("python", "visit.ask_tool")
    script += f"Visit({str(gpuspec.path)!r}, 60, False).attempt(memory)"
    env = fake_nvidia("h100") | {"PATH": str(tmp_path), "PYTHONPATH": str(ROOT / "scripts")}
    printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert printed == "passed  some-tool memory_bytes: 85017493504\n"
