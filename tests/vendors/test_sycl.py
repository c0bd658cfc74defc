"""gpuspec/sycl.hpp on DPC++, beside dpctl. DPC++ takes 3.4 GB, so that is opt-in: docs/intel.md has the commands."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT
from manual import find
from portable import B580, fields

pytest_plugins = ["portable"]
needs_dpcpp = pytest.mark.skipif("GPUSPEC_DPCPP" not in os.environ, reason="GPUSPEC_DPCPP names no DPC++ installation")

DPCPP = Path(os.environ.get("GPUSPEC_DPCPP", ""))
ASK_DPCTL = """
import dpctl, dpctl.utils, json
for device in dpctl.get_devices():
    print(json.dumps(dpctl.utils.intel_device_info(device)))
"""


def run(*command, check=True, **env):
    env = os.environ | {"OCL_ICD_VENDORS": str(DPCPP / "etc/OpenCL/vendors")} | env
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture(scope="module", params=["icpx", "g++"])
def devices(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("sycl") / "devices"
    compiler = {
        "icpx": [DPCPP / "bin/icpx", "-fsycl", "-Wall", "-Wextra", "-Werror"],
        "g++": ["g++", "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING", "-isystem", DPCPP / "include", f"-L{DPCPP}/lib"],
    }[request.param]
    source = ROOT / "tests/kernels/sycl_devices.cpp"
    run(*compiler, "-std=c++20", f"-I{ROOT}/include", source, BUILD / "libgpuspec.a", "-lsycl", "-o", program)
    return [json.loads(line) for line in run(program, LD_LIBRARY_PATH=str(DPCPP / "lib"))]


@needs_dpcpp
def test_the_example_in_the_docs_compiles(tmp_path):
    include, body = find("cpp", "intel_device_info(device)").text.split("\n", 1)
    source = tmp_path / "example.cpp"
    source.write_text(f"#include <iostream>\n{include}\nint main() {{{body}}}\n")
    run("c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-isystem", DPCPP / "include", source)


@needs_dpcpp
def test_every_gpu_is_found_and_no_cpu(devices):
    assert devices and all(device["is_found"] == device["is_gpu"] for device in devices)


@needs_dpcpp
def test_the_values_are_dpctls(devices):
    python = os.environ.get("GPUSPEC_DPCTL_PYTHON") or pytest.skip("GPUSPEC_DPCTL_PYTHON names no Python with dpctl")
    theirs = [json.loads(line) for line in run(python, "-c", ASK_DPCTL, LD_PRELOAD=str(DPCPP / "lib/libstdc++.so.6"))]

    def steady(infos):
        varying = ("is_gpu", "is_found", "free_memory")
        return sorted(sorted(item for item in info.items() if item[0] not in varying) for info in infos)

    assert steady(devices) == steady(theirs) and all("device_id" in info for info in theirs)


SELECTORS = [
    "", "0", "*:*", "B", "B:", "B:0", "B:1", "B:T", "B:fpga", "B:0x", "B:1, 0", " B:0", "B:0,", "B:0;", ";B:0", "B:-1",
    "B:T;bogus:0", "B:T,bogus", "B:T;cuda:bogus", "B:T;cuda", "B:T;host:*", "!cuda:*", "!B:0;B:*", "B:*;!B:0.0", "!B:1",
    "B:T,acc", "B:T:0", "B:0,0", "B:0.0", "B:0.", "B:0,1.1.1.1", "B:T,1.x", "cuda:*",
]  # fmt: skip


@needs_dpcpp
@pytest.mark.parametrize("selector", SELECTORS)
def test_the_selector_is_read_as_sycl_reads_it(machine, selector):
    """B is the backend and T the type: of SYCL's one CPU device, and of one fake GPU."""
    theirs = selector.replace("B", "OpenCL").replace("T", "cpu")
    ours = selector.replace("B", "Level_Zero").replace("T", "gpu")
    listed = run(DPCPP / "bin/sycl-ls", check=False, ONEAPI_DEVICE_SELECTOR=theirs)
    is_listed = any(line.startswith("[opencl:cpu]") for line in listed)
    assert fields(machine(B580, env={"ONEAPI_DEVICE_SELECTOR": ours}), "ordinal") == [0 if is_listed else None]
