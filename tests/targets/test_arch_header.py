"""gpuspec/arch.hpp under the GPU compilers, which are also the oracles for its features and limits."""

import ctypes
import functools
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from compilers import CLANGS, ROOT, amd_processors, assemble, needs, newest_nvcc, nvcc_targets, run
from manual import block_with

KERNELS = ROOT / "tests" / "kernels"
CONSTANTS = KERNELS / "target_constants.cu"
INCLUDE = f"-I{ROOT / 'include'}"
LIMITS = [
    "warp_size",
    "max_threads_per_unit",
    "max_warps_per_unit",
    "max_blocks_per_unit",
    "registers_per_unit",
    "shared_memory_per_unit_bytes",
    "shared_memory_per_block_optin_bytes",
]
NOT_FEATURES = {*LIMITS, "generation", "cc", "is_cdna", "is_rdna"}

# ptxas accepts these but emits other instructions (INT4, FP8) or the Programming Guide lists no such unit (FP64).
ASSEMBLES_BUT_NOT_NATIVE = {
    "int4_mma": {90, 100, 103, 107, 110, 120, 121},
    "fp64_mma": {86, 87, 88, 89, 103, 107, 110, 120, 121},
    "fp8_mma_sync": {90, 100, 103, 107, 110},
}


def in_parallel(function, items):
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(items, pool.map(function, items), strict=True))


def read_constants(assembly):
    return {name: int(value, 0) for name, value in re.findall(r"// gpuspec (\w+) (\w+)", assembly)}


def constants(result):
    assert (result.returncode, result.stderr) == (0, "")
    return read_constants(result.stdout)


def features(reported):
    return {name for name, value in reported.items() if value and name not in NOT_FEATURES}


def limits(values):
    return {name: values[name] for name in LIMITS}


def accepted_marks(source, refused_lines):
    """The words after the last // of each instruction that the assembler took."""
    lines = enumerate(source.splitlines(), 1)
    marked = [line.split("  // ")[1] for number, line in lines if "  // " in line and number not in refused_lines]
    return {mark for marks in marked for mark in marks.split()}


def hip(clang, target, *flags):
    device = ["-x", "hip", "-nogpulib", "-nogpuinc", "--cuda-device-only", f"--offload-arch={target}"]
    return run(clang, *device, "-std=c++17", "-O1", "-Wall", "-Wextra", INCLUDE, *flags, "-S", CONSTANTS, "-o", "-")


@functools.cache
def nvcc_constants():
    command = [newest_nvcc(), "-std=c++17", INCLUDE, "-ptx", CONSTANTS, "-o", "-"]
    return in_parallel(lambda target: constants(run(*command, f"-arch={target}")), nvcc_targets(newest_nvcc()))


@functools.cache
def clang_constants(clang, names):
    known = amd_processors(clang)
    targets = [name for name in names if name in known]
    assert {"gfx900", "gfx90a", "gfx942", "gfx1100", "gfx1201"} <= set(targets)
    return in_parallel(lambda target: constants(hip(clang, target)), targets)


@pytest.fixture
def table(gpuspec):
    return {arch["arch"]: arch for arch in gpuspec.json("arch", "--list")["architectures"]}


@pytest.fixture
def amd_names(table):
    return tuple(name for name in table if name.startswith("gfx") and table[name]["max_warps_per_unit"])


@needs("nvcc")
def test_macros_equal_the_table_for_every_nvcc_target(table):
    assert {"sm_75", "sm_90a", "sm_100f", "sm_121a"} <= set(nvcc_constants())
    for target, reported in nvcc_constants().items():
        arch = table[target.rstrip("af")]
        assert target in arch["targets"]
        assert limits(reported) == limits(arch), target
        assert reported["cc"] == int(arch["arch"][3:]) * 10
        usable = {name for name in arch["features"] if target in arch["needs_target"].get(name, [target])}
        assert features(reported) - {"fp8"} == usable, target


@needs("nvcc")
def test_features_are_what_ptxas_accepts():
    for target, reported in nvcc_constants().items():
        source, done = assemble(target, (KERNELS / "features.ptx").read_text())
        accepted = accepted_marks(source, {int(line) for line in re.findall(r"line (\d+); error", done.stderr)})
        native = {mark for mark in accepted if reported["cc"] // 10 not in ASSEMBLES_BUT_NOT_NATIVE.get(mark, ())}
        assert {mark.removesuffix("_sync") for mark in native} == features(reported), target


@needs("nvcc")
def test_thread_and_block_limits_are_where_ptxas_starts_to_warn():
    for target, reported in nvcc_constants().items():
        blocks, threads = reported["max_blocks_per_unit"], reported["max_threads_per_unit"]
        bounds = {
            "all_blocks": (32, blocks),
            "excess_blocks": (32, blocks + 1),
            "all_threads": (128, threads // 128),
            "excess_threads": (128, threads // 128 + 1),
        }
        entries = [f".entry {name}() .maxntid {n} .minnctapersm {m} {{ ret; }}" for name, (n, m) in bounds.items()]
        warnings = assemble(target, "\n".join([".address_size 64", *entries]))[1].stderr
        assert {name for name in bounds if name in warnings} == {"excess_blocks", "excess_threads"}, target


@pytest.mark.parametrize("clang", CLANGS)
def test_macros_equal_the_table_for_every_amd_target(clang, table, amd_names):
    for target, reported in clang_constants(clang, amd_names).items():
        arch = table[target]
        assert limits(reported) == limits(arch), target
        assert features(reported) - {"fp8"} == set(arch["features"]), target
        assert (reported["is_cdna"], reported["is_rdna"]) == ("CDNA" in arch["family"], "RDNA" in arch["family"])


@pytest.mark.parametrize("clang", CLANGS)
def test_features_are_what_the_amd_assembler_accepts(clang, amd_names):
    source = KERNELS / "features.s"
    for target, reported in clang_constants(clang, amd_names).items():
        errors = run(clang, "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-c", source, "-o", "/dev/null").stderr
        refused = {int(line) for line in re.findall(r":(\d+):\d+: error", errors)}
        accepted = accepted_marks(source.read_text(), refused)
        if clang == "clang-22" and target.startswith("gfx125"):
            # clang 23 refuses RDNA4's INT4 instruction here, and adds gfx1251's FP64 one.
            accepted ^= {"int4_mma", "fp64_mma"} if target == "gfx1251" else {"int4_mma"}
        assert accepted == features(reported), target


@pytest.mark.parametrize("clang", CLANGS)
def test_wavefront_macro_removed(clang):
    def wave(target, *flags):
        reported = constants(hip(clang, target, "-U__AMDGCN_WAVEFRONT_SIZE", "-U__AMDGCN_WAVEFRONT_SIZE__", *flags))
        return reported["warp_size"], reported["max_threads_per_unit"]

    assert wave("gfx900") == wave("gfx906") == (64, 2560)
    assert wave("gfx1030") == wave("gfx1100") == wave("gfx1201") == (32, 1024)
    assert wave("gfx1030", "-mwavefrontsize64") == wave("gfx1201", "-mwavefrontsize64") == (64, 2048)


@needs("clang-19")
def test_unknown_target_asks_for_an_assumption():
    for flags in ([], ["-DGPUSPEC_ASSUME_ARCH=gfx9999"]):
        errors = hip("clang-19", "gfx701", *flags).stderr
        assert "GPUSPEC_ASSUME_ARCH" in errors
        assert "1 error generated" in errors
    assert constants(hip("clang-19", "gfx701", "-DGPUSPEC_ASSUME_ARCH=gfx900"))["max_threads_per_unit"] == 2560
    # In a build for several targets, the assumption must not touch those that are known.
    assert constants(hip("clang-19", "gfx942", "-DGPUSPEC_ASSUME_ARCH=gfx900"))["max_threads_per_unit"] == 2048


@pytest.mark.parametrize("compiler", [pytest.param(name, marks=needs(name)) for name in ("g++", "clang++-19")])
def test_host_pass_and_future_cuda_target(compiler):
    def check(condition, *flags):
        strict = ["-std=c++17", "-nostdinc", "-Wall", "-Wextra", "-Wpedantic", "-Wundef", "-Wconversion", "-Werror"]
        source = f'#include "gpuspec/arch.hpp"\n#if !({condition})\n#error wrong\n#endif\nstatic_assert({condition});'
        return run(compiler, *strict, *flags, INCLUDE, "-fsyntax-only", "-xc++", "-", stdin=source).stderr

    host = (
        "!GPUSPEC_DEVICE_PASS && !GPUSPEC_HAS_BF16 && GPUSPEC_WARP_SIZE == 32 && GPUSPEC_MAX_THREADS_PER_UNIT == 1024"
    )
    assert check(host) == ""
    assert "GPUSPEC_ASSUME_ARCH" in check("1", "-D__CUDA_ARCH__=1500")
    assert check("GPUSPEC_MAX_BLOCKS_PER_UNIT == 24", "-D__CUDA_ARCH__=1500", "-DGPUSPEC_ASSUME_ARCH=sm_120") == ""


@needs("clang-19")
@pytest.mark.parametrize("target", ["sm_50", "sm_53", "sm_61", "sm_70", "sm_86", "sm_90", "sm_90a"])
def test_clang_cuda(target, table):
    device = ["-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-device-only", f"--cuda-gpu-arch={target}"]
    quiet = ["--cuda-feature=+ptx80", "-Wno-unknown-cuda-version"]
    reported = constants(run("clang-19", *device, *quiet, "-std=c++17", INCLUDE, "-S", CONSTANTS, "-o", "-"))
    assert limits(reported) == limits(table[target.rstrip("a")])
    assert reported["wgmma"] == (target == "sm_90a")


@needs("nvcc")
@pytest.mark.parametrize("target", ["sm_75", "sm_90a", "sm_120f"])
def test_nvrtc(target):
    libraries = sorted(Path(shutil.which("nvcc")).resolve().parent.parent.glob("lib*/libnvrtc.so*"))
    if not libraries:
        pytest.skip("NVRTC is not installed")
    nvrtc = ctypes.CDLL(str(libraries[0]))
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), CONSTANTS.read_bytes(), b"test.cu", 0, None, None) == 0
    options = [b"-std=c++17", INCLUDE.encode(), f"-arch={target.replace('sm', 'compute')}".encode()]
    nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))

    def text(what):
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer.value.decode()

    assert text("ProgramLog") == ""
    assert read_constants(text("PTX")) == nvcc_constants()[target]


@needs("nvcc")
def test_the_table_stays_out_of_device_code():
    ptx = run("nvcc", "-std=c++17", INCLUDE, "-ptx", CONSTANTS, "-o", "-").stdout
    assert ".entry report" in ptx
    assert not re.search(r"^\.(global|const) ", ptx, re.MULTILINE)


@needs("nvcc")
def test_example_builds_under_nvcc(gpuspec, tmp_path):
    flags = gpuspec("targets", "--format", "nvcc", "--arch", "sm_75,sm_90,sm_120", "--specific").stdout.split()
    result = run("nvcc", "-std=c++17", INCLUDE, *flags, ROOT / "examples" / "kernel.cu", "-o", tmp_path / "kernel")
    assert (result.returncode, result.stderr) == (0, "")


@needs("clang-19")
@pytest.mark.skipif(not Path("/usr/include/hip/hip_runtime.h").exists(), reason="libamdhip64-dev is not installed")
def test_example_builds_under_hip(gpuspec, tmp_path):
    targets = gpuspec("targets", "--format", "hip", "--arch", "gfx942,gfx1201").stdout.strip().replace(";", ",")
    # -fgpu-rdc stops short of the device link, for which Debian has no libraries of this clang's version.
    flags = ["-x", "hip", "-std=c++17", "-nogpulib", "--rocm-path=/usr", "-fgpu-rdc", f"--offload-arch={targets}"]
    result = run("clang-19", *flags, INCLUDE, "-c", ROOT / "examples" / "kernel.cu", "-o", tmp_path / "kernel.o")
    assert (result.returncode, result.stderr) == (0, "")


@needs("nvcc")
@pytest.mark.parametrize("target", ["sm_75", "sm_90a"])
def test_the_documented_kernel_builds_under_nvcc(tmp_path, target):
    (tmp_path / "kernel.cu").write_text(block_with("cuda", "__launch_bounds__(512"))
    done = run("nvcc", "-std=c++17", INCLUDE, f"-arch={target}", "-ptx", tmp_path / "kernel.cu", "-o", "-")
    assert done.returncode == 0, done.stderr
    assert f".minnctapersm {2 if target == 'sm_75' else 4}" in done.stdout
