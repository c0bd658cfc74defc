"""`gpuspec targets`, `gpuspec can-run` and the CMake function, with nvcc, ptxas and CMake as oracles."""

import itertools
import json
import re

import pytest
from compilers import ROOT, assemble, needs, newest_nvcc, nvcc_release, nvcc_targets, run
from manual import block_with


def targets(gpuspec, arguments, **options):
    return gpuspec("targets", *arguments.split(), **options).stdout.removesuffix("\n")


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("--arch sm_90,sm_80,9.0 --format torch", "8.0;9.0+PTX"),
        ("--arch sm_90 --arch 8.0;8.6 --format CMake", "80-real;86-real;90"),
        ("--arch sm_86 --format nvcc", "-gencode=arch=compute_86,code=sm_86 -gencode=arch=compute_86,code=compute_86"),
        ("--arch gfx1100,GFX942:xnack-,gfx90a,gfx942 --format hip", "gfx90a;gfx942;gfx1100"),
        ("--arch gfx942,sm_90,xe2", "9.0+PTX"),
        ("--arch gfx942,xe2", "gfx942"),
        ("--chip a100,h100", "8.0;9.0+PTX"),
        ("--chip mi300x,a100 --arch gfx1201 --format hip", "gfx942;gfx1201"),
        ("--arch 80,90,120 --specific --format cmake", "80-real;90a-real;120a-real"),
        ("--arch 90,90a", "9.0+PTX;9.0a"),
        ("--arch 7.5+PTX,compute_80,100f --format cmake", "75;80-real;100f"),
        ("--arch 100,100f --format cmake", "100-virtual;100f-real"),
        ("--arch 100,100f,120 --format cmake", "100f-real;120"),
        (
            "--arch 100,100f --format nvcc",
            "-gencode=arch=compute_100,code=compute_100 -gencode=arch=compute_100f,code=sm_100f",
        ),
        ("--arch gfx1250,gfx803,gfx1154", "gfx803;gfx1154;gfx1250"),
    ],
)
def test_formats(gpuspec, arguments, text):
    assert targets(gpuspec, arguments) == text


@pytest.mark.parametrize(
    ("arguments", "text", "note"),
    [
        ("--arch 70,120 --cuda 12.8", "7.0;12.0+PTX", ""),
        ("--arch 70,120 --cuda 13.0.88", "12.0+PTX", "sm_70 is left out"),
        ("--arch 103,121 --cuda cu128", "10.0;12.0+PTX", "sm_120 serves"),
        ("--arch 103,121 --cuda 12.9", "10.3;12.1+PTX", ""),
        ("--arch 120 --cuda 12.4", "9.0+PTX", "compute_90 serves"),
        ("--arch 90,120 --cuda 12 --specific", "9.0+PTX;9.0a", "compute_90 serves"),
        ("--arch 89 --cuda 11.7", "8.6+PTX", "sm_86 serves"),
        ("--arch 90 --cuda 11.8 --specific", "9.0+PTX", "no sm_90a"),
        ("--arch 100f --cuda 12.8", "10.0+PTX", "no sm_100f"),
        ("--arch 37 --cuda 11.4", "3.7+PTX", ""),
        ("--arch 37,80 --cuda 12.0", "8.0+PTX", "sm_37 is left out"),
        ("--arch 30 --cuda 10.2 --format cmake", "30", ""),
        ("--arch 107 --cuda 13.4", "10.7+PTX", ""),
        ("--arch 107 --cuda 13.3", "10.3+PTX", "sm_103 serves"),
        ("--arch 90 --cuda 13.9", "9.0+PTX", ""),
        ("--arch 100f", "10.0+PTX", "PyTorch has no sm_100f"),
        ("--arch 88", "8.6+PTX", "PyTorch has no sm_88"),
        ("--arch 101", "11.0+PTX", "PyTorch has no sm_101"),
        ("--arch 30,35", "3.5+PTX", "sm_30 is left out: PyTorch"),
        ("--arch 61,107", "6.1;10.3+PTX", "the list is for 12.9"),
        ("--arch 37,120", "3.7;9.0+PTX", "the list is for 11.8"),
    ],
)
def test_keeps_to_a_toolkit_and_says_how(gpuspec, arguments, text, note):
    done = gpuspec("targets", *arguments.split())
    assert done.stdout == text + "\n"
    assert note in done.stderr if note else done.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("--arch sm_70 --cuda 13", 1, "cannot build"),
        ("--arch sm_90 --cuda 99", 1, "not known"),
        ("--arch sm_35 --cuda 6.5", 1, "not known"),
        ("--arch sm_90 --cuda 14.0", 1, "not known"),
        ("--arch sm_80,sm_99", 1, "'sm_99'"),
        ("--chip a100,nothing", 1, "'nothing'"),
        ("--arch gfx942 --format cmake", 1, "hip"),
        ("--arch sm_90 --format hip", 1, "no AMD GPU"),
        ("--arch sm_90 --format bazel", 2, "torch, cmake, nvcc, hip"),
        ("--arch sm_90 --cuda twelve", 2, "'twelve'"),
        ("--arch sm_90 --cuda 12.", 2, "'12.'"),
        ("--arch xe2", 1, "no NVIDIA or AMD GPU"),
        ("--arch ,", 2, "no architecture is given"),
        ("--arch sm_90 --device 0", 2, "one of"),
    ],
)
def test_refusals_print_nothing(gpuspec, arguments, status, words):
    done = gpuspec("targets", *arguments.split(), status=status)
    assert done.stdout == ""
    assert words in done.stderr


def test_a_vendor_that_the_default_format_leaves_out_is_named(gpuspec):
    assert "gfx942 is left out" in gpuspec("targets", "--arch", "sm_90,gfx942").stderr
    assert gpuspec("targets", "--arch", "sm_90,gfx942", "--format", "torch").stderr == ""


def test_no_gpu(gpuspec, tree):
    assert gpuspec("targets", "--root", tree({"proc/version": ""}), status=1).stdout == ""


def test_follows_the_masks(gpuspec, fake_nvidia):
    fake_nvidia("h100", "l40s")
    order = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    assert targets(gpuspec, "") == "8.9;9.0+PTX"
    assert targets(gpuspec, "--device 0", env=order) == "9.0+PTX"
    assert targets(gpuspec, "", env=order | {"CUDA_VISIBLE_DEVICES": "1"}) == "8.9+PTX"
    assert targets(gpuspec, "", env={"CUDA_VISIBLE_DEVICES": ""}, status=1) == ""
    gpuspec("can-run", "sm_90a", env=order)
    gpuspec("can-run", "sm_90a", "--device", "1", env=order, status=1)


def test_a_gpu_newer_than_the_table(gpuspec, fake_nvidia):
    fake_nvidia(("unlisted", {"major": 14, "minor": 1}))
    assert targets(gpuspec, "") == "14.1+PTX"
    assert targets(gpuspec, "--cuda 12.8") == "12.0+PTX"
    assert "whether CUDA 13.9 accepts sm_141 is not known" in gpuspec("targets", "--cuda", "13.9", status=1).stderr
    gpuspec("can-run", "compute_90")
    gpuspec("can-run", "sm_120", status=1)
    gpuspec("occupancy", "--threads", 128, status=1)


@pytest.mark.parametrize(
    ("version", "target", "runs"),
    [
        (110504, "gfx11-generic", True),
        (120500, "gfx12-5-generic", True),
        (120500, "gfx12-generic", False),
        (110505, "gfx11-generic", None),
        (110505, "gfx11-generic;gfx1155", True),
        (110505, "gfx1151", False),
        (140000, "gfx14-generic", None),
    ],
)
def test_generic_targets_on_a_device(gpuspec, tmp_path, version, target, runs):
    """The capture is constructed. gfx1155 and gfx1400 stand for processors that the table lacks."""
    node = {"node": 1, "vendor_id": 4098, "device_id": 65000, "simd_count": 24, "gfx_target_version": version}
    kfd = {"name": "kfd", "status": "ok", "detail": "", "remedy": "", "records": [{k: str(v) for k, v in node.items()}]}
    capture = tmp_path / "capture.json"
    capture.write_text(json.dumps({"gpuspec_capture": 1, "written_by": "0.1.0", "environment": {}, "probes": [kfd]}))
    assert gpuspec.json("--from", capture, "can-run", target, status=0 if runs else 1)["runs"] is runs


def test_follows_an_hsa_override(gpuspec, shared):
    root = ["--root", shared / "reference/machines/phoenix-780m"]
    override = {"HSA_OVERRIDE_GFX_VERSION": "11.0.0"}
    assert gpuspec("targets", *root).stdout == "gfx1103\n"
    assert gpuspec("targets", *root, env=override).stdout == "gfx1100\n"
    gpuspec("can-run", "gfx1103", *root, env=override, status=1)


@pytest.mark.parametrize(
    ("target", "runs_on", "fails_on"),
    [
        ("sm_80", "80 86 89", "75 90 gfx942 xe2"),
        ("sm_87", "87", "86 89"),
        ("compute_80", "80 87 121", "75"),
        ("compute_35", "50 120", "gfx900"),
        ("8.6+PTX", "86 90", "80"),
        ("80-real;90-virtual", "86 90 120", "75"),
        ("7.5 8.6", "75 89", "80"),
        ("compute_90a", "90", "100"),
        ("sm_100f", "100 103 107", "101 110 120"),
        ("compute_120f", "120 121", "110"),
        ("sm_121a", "121", "120"),
        ("sm_130", "", "121"),
        ("gfx942", "gfx942 gfx942:xnack+", "gfx950 gfx90a 90"),
        ("gfx90a:xnack+", "gfx90a gfx90a:sramecc+:xnack+", "gfx90a:xnack-"),
        ("gfx11-generic", "gfx1100 gfx1151", "gfx1030 gfx1200"),
        ("gfx11-7-generic", "gfx1170", "gfx1154"),
        ("80-real;90", "90 120", "75"),
        ("80-real;90-real", "90", "120"),
        ("8.0;9.0", "90", "120"),
        ("90a", "90", "120"),
        ("-gencode=arch=compute_75,code=sm_80", "86", "75 90"),
        ("sm_35", "35 37", "30 32 50"),
        ("['sm_80', 'compute_90']", "86 120", "75"),
        ("gfx9-generic", "gfx906", "gfx908 gfx90a"),
    ],
)
def test_can_run(gpuspec, target, runs_on, fails_on):
    for archs, status in ((runs_on, 0), (fails_on, 1)):
        for arch in archs.split():
            answer = gpuspec.json("can-run", target, "--arch", arch, status=status)
            assert answer["runs"] == (status == 0)
            assert arch in answer["reason"]


@pytest.mark.parametrize(
    ("targets", "arch", "verdict", "loaded"),
    [
        ("compute_80 sm_80 sm_86 sm_90", "sm_89", "native", "sm_86"),
        ("sm_90 sm_90a", "sm_90", "native", "sm_90a"),
        ("75;90;80", "sm_120", "compiled_at_load", "compute_90"),
        ("gfx11-generic;gfx1100", "gfx1100", "native", "gfx1100"),
        ("gfx14-generic;gfx11-generic", "gfx1100", "native", "gfx11-generic"),
        ("gfx14-generic;gfx942", "gfx1100", "unknown", None),
        ("amdgcnspirv", "gfx942", "unknown", None),
        ("gfx14-generic", "sm_90", "no", None),
        ("sm_80", "sm_87", "unknown", None),
        ("8.0+PTX", "sm_87", "compiled_at_load", "compute_80"),
    ],
)
def test_can_run_names_the_code_that_fits_best(gpuspec, targets, arch, verdict, loaded):
    answer = gpuspec.json("can-run", targets, "--arch", arch, status=0 if loaded else 1)
    assert (answer["verdict"], answer["target"]) == (verdict, loaded)
    assert answer["runs"] is (None if verdict == "unknown" else bool(loaded))


@pytest.mark.parametrize("target", ["sm_80a", "sm_90f", "hopper", "", "gfx", "gfxfoo", "gfx942:xnack", "sm_90,oops"])
def test_can_run_refuses_what_is_no_target(gpuspec, target):
    assert gpuspec("can-run", target, "--arch", "sm_90", status=2).stdout == ""


def test_cc_three_digits(gpuspec):
    assert gpuspec.json("arch", "120")["compute_capability"] == [12, 0]
    assert gpuspec.json("arch", "103f")["compute_capability"] == [10, 3]
    gpuspec("arch", "1.20", status=1)
    assert targets(gpuspec, "--arch 100,120,50,86") == "5.0;8.6;10.0;12.0+PTX"
    gpuspec("can-run", "100;120;50;86", "--arch", "8.6")


def test_cc_thor_renumbered(gpuspec):
    assert targets(gpuspec, "--arch sm_110 --cuda 12.9 --specific --format cmake") == "101a-real"
    assert targets(gpuspec, "--arch sm_110 --cuda 12.9") == "10.0+PTX"  # PyTorch has no 10.1
    assert targets(gpuspec, "--arch sm_101 --cuda 13.0") == "11.0+PTX"
    assert targets(gpuspec, "--chip B300 --cuda 13.0") == "10.3+PTX"
    gpuspec("can-run", "sm_101", "--arch", "sm_110")
    gpuspec("can-run", "sm_101", "--arch", "sm_103", status=1)
    gpuspec("can-run", "sm_100", "--arch", "sm_101", status=1)


@needs("nvcc")
def test_ptx_runs_where_ptxas_assembles_it(gpuspec):
    """ptxas is asked for the GPU's most specific target, which takes any PTX that the GPU can."""
    known = [target for target in nvcc_targets(newest_nvcc()) if target not in ("sm_86", "sm_87", "sm_88")]
    gpus = [target for target in known if target.endswith("a") or target in ("sm_75", "sm_80", "sm_89")]
    for code, gpu in itertools.product(known, gpus):
        assembles = assemble(gpu, ".address_size 64\n", code)[1].returncode == 0
        gpuspec("can-run", code.replace("sm", "compute"), "--arch", gpu, status=0 if assembles else 1)


def every_nvidia_arch(gpuspec):
    return ",".join(a["arch"] for a in gpuspec.json("arch", "--list")["architectures"] if a["vendor"] == "nvidia")


@needs("nvcc")
@pytest.mark.parametrize("specific", ["", "--specific"])
def test_nvcc_accepts_the_flags(gpuspec, tmp_path, specific):
    release = nvcc_release("nvcc")
    flags = targets(gpuspec, f"--format nvcc --arch {every_nvidia_arch(gpuspec)} --cuda {release} {specific}")
    assert set(re.findall(r"sm_\d+", flags)) == set(run("nvcc", "--list-gpu-code").stdout.split())
    (tmp_path / "empty.cu").write_text("")
    done = run("nvcc", "--dryrun", "-c", *flags.split(), tmp_path / "empty.cu")
    assert done.returncode == 0, done.stderr


def configure(gpuspec, tmp_path, body, *options):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES NONE)
        add_executable(gpuspec::cli IMPORTED)
        set_target_properties(gpuspec::cli PROPERTIES IMPORTED_LOCATION "{gpuspec.path}")
        include("{ROOT}/cmake/gpuspec-targets.cmake")
        {body}""")
    hidden = {"CUDA_VISIBLE_DEVICES": "", "HIP_VISIBLE_DEVICES": ""}
    return run("cmake", "--fresh", "-S", tmp_path, "-B", tmp_path / "build", *options, env=gpuspec.env | hidden)


@needs("cmake")
@pytest.mark.parametrize(
    ("call", "options", "value"),
    [
        ('CUDA CHIPS a100 "rtx 4090"', [], "80-real;89"),
        ("CUDA ARCHS sm_90 sm_121 SPECIFIC CUDA_VERSION 12.8", [], "90a-real;120"),
        ("HIP ARCHS gfx1201 gfx942", [], "gfx942;gfx1201"),
        ("CUDA DEFAULT 80-real 90", [], "80-real;90"),
        ("CUDA CHIPS a100", ["-DGPUSPEC_ARCHS=sm_75;sm_86"], "75-real;86"),
        ("CUDA", [], None),
        ("CUDA CHIPS nothing DEFAULT 80", [], None),
        ("CUDA CHIP a100 DEFAULT 80", [], None),
        ("SYCL", [], None),
    ],
)
def test_cmake_function(gpuspec, tmp_path, call, options, value):
    body = f'gpuspec_set_architectures({call})\nmessage(STATUS "[${{CMAKE_{call.split()[0]}_ARCHITECTURES}}]")'
    done = configure(gpuspec, tmp_path, body, *options)
    assert (done.returncode == 0) == (value is not None), done.stderr
    assert value is None or f"[{value}]" in done.stdout


@needs("cmake")
@pytest.mark.parametrize(("version", "value"), [("3.25.1", "100"), ("4.0.0", "100"), ("4.0.2", "100f")])
def test_cmake_function_gives_f_only_to_a_cmake_that_has_it(gpuspec, tmp_path, version, value):
    done = configure(gpuspec, tmp_path, f"set(CMAKE_VERSION {version})\ngpuspec_set_architectures(CUDA ARCHS sm_100f)")
    assert f"CUDA_ARCHITECTURES is {value}\n" in done.stdout


@needs("cmake")
@needs("nvcc")
@pytest.mark.parametrize(("arch", "status"), [("sm_90", 0), ("sm_35", 1)])
def test_cmake_function_asks_an_nvcc_that_is_newer_than_the_table(gpuspec, tmp_path, arch, status):
    compiler = ["-DCMAKE_CUDA_COMPILER=nvcc", "-DCMAKE_CUDA_COMPILER_ID=NVIDIA", "-DCMAKE_CUDA_COMPILER_VERSION=99.0"]
    done = configure(gpuspec, tmp_path, f"gpuspec_set_architectures(CUDA ARCHS {arch})", *compiler)
    assert done.returncode == status, done.stderr
    assert ("CUDA_ARCHITECTURES is 90" in done.stdout) == (status == 0)


@needs("cmake")
def test_the_documented_cmake_calls(gpuspec, tmp_path):
    calls = block_with("cmake", "gpuspec_set_architectures(HIP").replace("find_package(gpuspec REQUIRED)", "")
    printed = configure(gpuspec, tmp_path, calls).stdout
    assert "CUDA_ARCHITECTURES is 80-real;90" in printed and "HIP_ARCHITECTURES is gfx942" in printed


@needs("cmake")
@needs("nvcc")
def test_cmake_builds_with_the_list(gpuspec, tmp_path):
    (tmp_path / "kernel.cu").write_text("__global__ void kernel() {}")
    body = """
        gpuspec_set_architectures(CUDA ARCHS sm_80 sm_90a sm_120)
        enable_language(CUDA)
        add_library(kernel OBJECT kernel.cu)"""
    done = configure(gpuspec, tmp_path, body)
    assert done.returncode == 0, done.stderr
    done = run("cmake", "--build", tmp_path / "build", "--verbose")
    assert done.returncode == 0, done.stderr
    assert re.findall(r"code=\[(.*?)\]", done.stdout) == ["sm_80", "sm_90a", "compute_120,sm_120"]
