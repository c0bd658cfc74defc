"""Running the GPU compilers that tests use as oracles."""

import functools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def needs(tool):
    return pytest.mark.skipif(shutil.which(tool) is None, reason=f"{tool} is not installed")


# clang 22 adds gfx950 and gfx1153, and no longer has the wavefront macro.
CLANGS = [pytest.param(clang, marks=needs(clang)) for clang in ("clang-19", "clang-22")]
CLANGS += [clang for major in range(23, 40) if shutil.which(clang := f"clang-{major}")]

# The one on the PATH, and the one that pip has installed, which .ci/requirements.txt pins.
INSTALLED_NVCCS = {shutil.which("nvcc", path=path) for path in (None, *(f"{p}/nvidia/cu13/bin" for p in sys.path))}
INSTALLED_NVCCS = sorted(INSTALLED_NVCCS - {None})
NVCCS = INSTALLED_NVCCS or [pytest.param("nvcc", marks=needs("nvcc"))]


def run(*command, stdin=None, env=None):
    return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, check=False)


@functools.cache
def nvcc_release(nvcc):
    return re.search(r"release (\d+\.\d+)", run(nvcc, "--version").stdout)[1]


def newest_nvcc():
    return Path(max(INSTALLED_NVCCS, key=lambda nvcc: [int(part) for part in nvcc_release(nvcc).split(".")]))


def assemble(target, body, ptx_target=None):
    """The source, and what the newest ptxas makes of it. CUDA 13.x has PTX 9.x."""
    major, minor = nvcc_release(newest_nvcc()).split(".")
    source = f".version {int(major) - 4}.{minor}\n.target {ptx_target or target}\n{body}"
    return source, run(newest_nvcc().with_name("ptxas"), f"-arch={target}", "-o", "/dev/null", "-", stdin=source)


def nvcc_targets(nvcc):
    """--list-gpu-code leaves out the suffixed targets."""
    targets = set(re.findall(r"'(sm_\d+[af]?)'", run(nvcc, "--help").stdout))
    assert set(run(nvcc, "--list-gpu-code").stdout.split()) < targets
    return sorted(targets)


def amd_processors(clang):
    return run(clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus").stderr.split()
