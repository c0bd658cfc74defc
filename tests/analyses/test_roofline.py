"""The roofline command. The measurements here are constructed."""

import json
import math
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from pytest import approx

H100 = ("--chip", "H100 SXM")
SVG = "{http://www.w3.org/2000/svg}"
KERNELS = [
    {"name": "gemm", "dtype": "bf16", "flops": 1e12, "bytes": 4e8, "seconds": 1.3e-3},
    {"name": "softmax", "dtype": "fp32", "flops": 3e8, "bytes": 5e8, "seconds": 2e-4},
    {"name": "planned", "dtype": "fp8", "flops": 4e10, "bytes": 1e9},
]


def one(dtype="bf16", flops=1e12, size=4e8):
    return "roofline", "--dtype", dtype, "--flops", flops, "--bytes", size


@pytest.fixture
def measured(tmp_path):
    def result(ordinal, bf16):
        return {
            "device": "NVIDIA H100 80GB HBM3",
            "product": "H100 SXM5 80GB",
            "api": "cuda",
            "selector": f"cuda:{ordinal}",
            "pci_address": f"0000:{ordinal}b:00.0",
            "uuid": f"GPU-aaaaaaaa-111{ordinal}",
            "peak_flops": {"fp32": 60e12, "fp16": 120e12, "bf16_matrix": bf16},
            "bandwidth_bytes_per_s": {"read": 3e12, "write": 2.8e12, "copy": 2.9e12, "l2": 6e12},
        }

    (tmp_path / "measured.json").write_text(json.dumps({"results": [result(0, 900e12), result(1, 600e12)]}))
    return "--measured", tmp_path / "measured.json"


def test_the_arithmetic(gpuspec):
    gpu = gpuspec.json("lookup", "H100 SXM")
    peak, bandwidth = gpu["peak_flops"]["bf16_matrix"], gpu["bandwidth_bytes_per_s"]
    result = gpuspec.json(*one(), "--seconds", 2e-3, *H100)
    assert result["ridge"] == approx(peak / bandwidth)
    assert (result["bound"], result["intensity"], result["note"]) == ("compute", 2500, None)
    assert result["best_seconds"] == approx(1e12 / peak)
    assert result["fraction_of_roof"] == result["fraction_of_peak"] == approx(5e14 / peak)
    assert result["fraction_of_bandwidth"] == approx(2e11 / bandwidth)

    result = gpuspec.json(*one(flops=1e9, size="1GB"), *H100)
    assert (result["bound"], result["fraction_of_roof"]) == ("memory", None)
    assert result["attainable_flops"] == approx(bandwidth)


@pytest.mark.parametrize(
    "dtype, options, peak, tflops",
    [
        ("fp32", [], "fp32_vector", 82.6),
        ("torch.float16", [], "fp16_matrix", 165.2),
        ("fp16", ["--accumulate", "fp16"], "fp16_matrix_fp16acc", 330.3),
        ("fp16", ["--unit", "vector"], "fp16_vector", 82.6),
        ("BF16", ["--sparse"], "sparse bf16_matrix", 330.4),
    ],
)
def test_each_type_has_its_own_roof(gpuspec, dtype, options, peak, tflops):
    result = gpuspec.json(*one(dtype), *options, "--chip", "RTX 4090")
    assert (result["peak"], result["peak_flops"]) == (peak, approx(tflops * 1e12, rel=0.01))


def test_kernels_without_flops_or_without_bytes(gpuspec):
    assert gpuspec.json(*one(flops=0), *H100)["bound"] == "memory"
    result = gpuspec.json(*one(size=0), *H100)
    assert (result["bound"], result["intensity"]) == ("compute", None)


def test_above_the_roof_says_why(gpuspec):
    compute = gpuspec.json(*one("fp32"), "--seconds", 3e-3, *H100)["note"]
    assert "TF32" in compute and "cache" not in compute
    memory = gpuspec(*one(flops=1), "--seconds", 1e-5, *H100).stdout
    assert "50 MiB" in " ".join(memory.split()) and "sparsity" not in memory


@pytest.mark.parametrize(
    "subject, remedy",
    [
        (("--chip", "T4"), "it has dense fp64, fp32, fp16"),
        (("--chip", "MI250X", "--sparse"), "Ask for no sparsity"),
        (("--chip", "A100"), "A100 PCIe 40GB"),
        (("--arch", "sm_90"), "a catalog file"),
    ],
)
def test_no_roof_is_guessed(gpuspec, subject, remedy):
    assert remedy in gpuspec.json(*one(), *subject, status=1)["error"]


@pytest.mark.parametrize(
    "arguments",
    [
        one(flops=0, size=0),
        one(flops="-1"),
        one(flops="nan"),
        one(size="1e300"),
        one("fp12"),
        (*one(), "--seconds=0"),
        one()[:-2],
        (*one(), "--accumulate", "fp16"),
    ],
)
def test_bad_numbers(gpuspec, arguments):
    done = gpuspec(*arguments, *H100, status=2)
    assert done.stderr and not done.stdout


def test_the_detected_device_is_the_default(gpuspec, fake_nvidia):
    fake_nvidia("h100")
    assert gpuspec.json(*one()) == gpuspec.json(*one(), *H100)


def test_measured_roofs(gpuspec, measured):
    result = gpuspec.json(*one(), *measured)
    assert (result["ridge"], result["measured"]) == (300, True)
    assert gpuspec.json(*one(), *measured, "--device", 1)["ridge"] == 200
    assert gpuspec.json(*one("fp32"), *measured)["ridge"] == 20
    assert "cuda:0, cuda:1" in gpuspec(*one(), *measured, "--device", 2, status=1).stderr
    gpuspec(*one(), *measured, *H100, status=2)


def test_a_measured_device_is_selected_like_a_present_one(gpuspec, measured):
    for selector in ["1b:00.0", "00000000:1B:00.0", "GPU-aaaaaaaa-1111", "aaaaaaaa-1111", "CUDA:1"]:
        assert gpuspec.json(*one(), *measured, "--device", selector)["ridge"] == 200
    assert "fits 2 devices" in gpuspec(*one(), *measured, "--device", "GPU-aaaaaaaa", status=1).stderr
    for selector, status in [("opencl:0", 1), ("cpu", 1), ("second", 2)]:
        assert selector in gpuspec(*one(), *measured, "--device", selector, status=status).stderr


@pytest.mark.parametrize("rate", ["900000000000000.0", "3000000000000.0"])
def test_a_roof_that_would_overflow_is_refused(gpuspec, measured, rate):
    measured[1].write_text(measured[1].read_text().replace(rate, "1e300"))
    assert "1e30" in gpuspec(*one(), *measured, status=2).stderr


def test_numbers_keep_three_digits_at_the_edges(gpuspec):
    assert "1 ms: 1 TFLOP/s" in gpuspec(*one(flops=999.7e6), "--seconds", 1e-3, *H100).stdout
    assert "1e+30 FLOP/byte" in gpuspec(*one(flops=1e30, size=1), *H100).stdout


def test_a_measured_vector_rate_does_not_stand_for_the_matrix_unit(gpuspec, measured):
    assert "its vector unit is known" in gpuspec(*one("fp16"), *measured, status=1).stderr
    assert gpuspec.json(*one("fp16"), *measured, "--unit", "vector")["ridge"] == 40


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"kernels": KERNELS}, indent=0),
        '{"kernels": [\n' + ",\n".join(map(json.dumps, KERNELS)) + "\n]}",
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, KERNELS)),
        json.dumps([{f" {key.upper()}": f"{value} " for key, value in kernel.items()} for kernel in KERNELS]),
    ],
    ids=["unindented", "one a line", "JSON lines from Windows", "from a spreadsheet"],
)
def test_a_list_as_people_save_it(gpuspec, text):
    listed = ("roofline", "--kernels", "-", *H100)
    expected = gpuspec.json(*listed, input=json.dumps(KERNELS))
    assert [kernel["peak"] for kernel in expected["kernels"]] == ["bf16_matrix", "fp32_vector", "fp8_matrix"]
    assert gpuspec.json(*listed, input=text) == expected == gpuspec.json(*listed, input=json.dumps(expected))


def test_a_list_takes_the_sizes_that_the_option_does(gpuspec):
    text = json.dumps(KERNELS[0] | {"bytes": "400MB"})
    assert gpuspec.json("roofline", "--kernels", "-", *H100, input=text)["kernels"][0]["bytes"] == 4e8


@pytest.mark.parametrize(
    "text, message",
    [
        ("[]", "holds no kernel"),
        (json.dumps(KERNELS)[:-1], "cut short"),
        (
            '{"dtype": "fp16", "flops": 1, "bytes": 1}\n{"flops": 1, "bytes": 1}',
            'k.json:2: kernel 2: it has no "dtype"',
        ),
        ('{"dtype": "fp16", "flops": "many", "bytes": 1}', "flops: 'many' is not a number"),
        ('{"name": "x", "dtype": "fp16", "flops": -1, "bytes": 1}', "kernel 'x': flops must be 0 or more"),
        ("[name,flops\n", "k.json:1: this is not a JSON object"),
    ],
)
def test_a_bad_list_names_the_place(gpuspec, tmp_path, text, message):
    (tmp_path / "k.json").write_text(text)
    assert message in gpuspec("roofline", "--kernels", tmp_path / "k.json", *H100, status=2).stderr


def plot(gpuspec, kernels):
    return gpuspec("roofline", "--kernels", "-", "--svg", "-", *H100, input=json.dumps(kernels)).stdout


def test_points_lie_where_the_axes_say(gpuspec):
    root = ElementTree.fromstring(plot(gpuspec, KERNELS))

    def value_at(pixel, anchor, coordinate, offset):
        ticks = [
            t for t in root.iter(SVG + "text") if t.get("text-anchor") == anchor and t.text.replace(".", "").isdigit()
        ]
        (p0, v0), (p1, v1) = (
            (float(t.get(coordinate)) - offset, math.log10(float(t.text))) for t in (ticks[0], ticks[-1])
        )
        return 10 ** (v0 + (v1 - v0) * (float(pixel) - p0) / (p1 - p0))

    dots = list(root.iter(SVG + "circle"))
    assert [dot.get("fill") == "#ffffff" for dot in dots] == [False, False, True]
    for dot, kernel in zip(dots[:2], KERNELS[:2], strict=True):
        assert value_at(dot.get("cx"), "middle", "x", 0) == approx(kernel["flops"] / kernel["bytes"], rel=0.01)
        assert value_at(dot.get("cy"), "end", "y", 4) == approx(kernel["flops"] / kernel["seconds"] / 1e12, rel=0.01)


def test_extreme_kernels_stay_in_the_plot_and_names_stay_text(gpuspec):
    counts = [(0, 1), (1, 0), (1e30, 1e-30), (1e-30, 1e30)]
    name = "</text><script>&\x01\uffff"
    kernels = [{"name": name, "dtype": "fp32", "flops": f, "bytes": b, "seconds": 1} for f, b in counts]
    root = ElementTree.fromstring(plot(gpuspec, kernels))
    assert "</text><script>&" in "".join(root.itertext())
    places = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in root.iter(SVG + "circle")]
    assert len(places) == 4 and all(0 < x < 640 and 0 < y < 440 for x, y in places)


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="rsvg-convert is absent")
def test_the_plot_renders(gpuspec, tmp_path):
    assert "Ridge" in gpuspec(*one(), *H100, "--svg", tmp_path / "plot.svg").stdout
    assert subprocess.check_output(["rsvg-convert", tmp_path / "plot.svg"]).startswith(b"\x89PNG")


def test_an_ambiguous_chip_has_each_candidates_answer(gpuspec):
    arguments = (*one(size=4e10), "--seconds", "40ms", "--chip", "A100 PCIe")
    result = gpuspec.json(*arguments, status=1)
    shares = {each["device"]: each["fraction_of_roof"] for each in result["candidates"]}
    assert shares == {"A100 PCIe 40GB": approx(1e12 / 1555e9), "A100 PCIe 80GB": approx(1e12 / 1935e9)}
    assert "do not agree" in result["error"] and "bound" not in result
    assert gpuspec(*arguments, status=1).stdout.splitlines()[1].split()[-1] == "64.3%"
    lists = gpuspec.json("roofline", "--kernels", "-", "--chip", "A100 PCIe", input=json.dumps(KERNELS[:2]), status=1)
    assert [len(each["kernels"]) for each in lists["candidates"]] == [2, 2]


@pytest.fixture
def without_bf16(measured):
    document = json.loads(measured[1].read_text())
    document["results"][0] |= {"figures": [], "peak_flops": {"fp32": 6e13}, "bandwidth_bytes_per_s": {"read": 3e12}}
    measured[1].write_text(json.dumps(document))
    return measured


def test_the_memory_roof_needs_no_peak(gpuspec, without_bf16, tmp_path):
    arguments = (*one(size="24GB"), "--seconds", "10ms", *without_bf16)
    result = gpuspec.json(*arguments, "--svg", tmp_path / "plot.svg", status=1)
    assert (result["fraction_of_bandwidth"], result["achieved_flops"]) == (approx(0.8), approx(1e14))
    needs_the_peak = ("peak", "peak_flops", "ridge", "bound", "best_seconds", "attainable_flops", "fraction_of_roof")
    assert {result[key] for key in needs_the_peak} == {None} and "bf16 peak" in result["error"]
    assert not (tmp_path / "plot.svg").exists()
    assert "8 ms or more" in gpuspec(*arguments, status=1).stdout


def test_a_list_keeps_the_kernels_whose_peak_is_known(gpuspec, without_bf16):
    listed = gpuspec.json("roofline", "--kernels", "-", *without_bf16, input=json.dumps(KERNELS[:2]), status=1)
    assert [kernel["bound"] for kernel in listed["kernels"]] == [None, "memory"]
