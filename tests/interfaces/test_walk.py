"""Every command and every field gives the same through C++, C, the command line and Python."""

import functools
import json
import re
import subprocess

import jsonschema
import pytest
from built import compiled, output_of, python_package
from conftest import ROOT
from device_code import SAMPLES

gs = python_package()


def products(devices, **options):
    return {"products": [device.to_dict(**options) for device in devices]}


def diagnosis(findings):
    return {
        "healthy": all(each.weight == "note" for each in findings),
        "findings": [each.to_dict() for each in findings],
    }


# The arguments of gpuspec_call, and the same in Python. c/walk.cpp has them in C++.
WALK = {
    "list": ({}, lambda: gs.detect()),
    "show": ({}, lambda: gs.device(0)),
    "get": ({"field": "bf16"}, lambda: gs.device(0).peak("bf16")),
    "capture": ({}, lambda: json.loads(gs.capture())),
    "doctor": ({}, lambda: diagnosis(gs.diagnose())),
    "topo": ({}, lambda: gs.topology()),
    "lookup": ({"name": "M4 Max", "units": 40}, lambda: gs.lookup("M4 Max", units=40)),
    "catalog": (
        {"arch": "hopper", "sort": "bf16"},
        lambda: products(gs.catalog(arch="hopper", sort="bf16"), sources=False),
    ),
    "compare": ({"name": ["L4", "T4"]}, lambda: products(gs.compare("L4", "T4"))),
    "arch": ({"name": "gfx942"}, lambda: gs.arch("gfx942")),
    "targets": ({"chip": ["A100", "L4"], "format": "cmake"}, lambda: gs.targets("cmake", chip=["A100", "L4"])),
    "can-run": ({"target": "sm_100"}, lambda: gs.can_run("sm_100")),
    "occupancy": ({"threads": 256, "registers": 64, "cu_mode": False}, lambda: gs.occupancy(threads=256, registers=64)),
    "inspect": ({"path": str(SAMPLES), "sort": "stack"}, lambda: gs.inspect(SAMPLES, sort="stack")),
    "roofline": (
        {"dtype": "bf16", "flops": 1e12, "bytes": "400MB", "seconds": "2ms"},
        lambda: gs.roofline(dtype="bf16", flops="1T", bytes="400MB", seconds="2ms"),
    ),
    "mfu": (
        {"dtype": "bf16", "flops_per_token": "48B", "tokens_per_second": 20000, "devices": 2, "sparse": True},
        lambda: gs.mfu(dtype="bf16", flops_per_token="48B", tokens_per_second="20k", devices=2, sparse=True),
    ),
    "measure": ({"only": "fp32"}, lambda: gs.measure(only="fp32")),
    "require": ({"cond": ["count>=8", "fp8_mma"]}, lambda: gs.require("count>=8", "fp8_mma")),
    "export": ({"format": "nfd"}, lambda: gs.export("nfd")),
    "fleet": ({"file": "report.json"}, lambda: gs.fleet("report.json")),
}
POSITIONAL = {"field", "name", "target", "cond", "file", "path"}


def build(name, folders):
    return compiled(ROOT / "tests/c" / name, folders.mktemp("walk"))


@pytest.fixture(scope="module")
def in_c(tmp_path_factory):
    return build("walk.c", tmp_path_factory)


@pytest.fixture(scope="module")
def in_cpp(tmp_path_factory):
    return build("walk.cpp", tmp_path_factory)


@pytest.fixture
def call(in_c, gpuspec):
    def run(command, arguments):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return subprocess.run([in_c, command, text], env=gpuspec.env, capture_output=True, text=True)

    return run


@pytest.fixture(autouse=True)
def machine(gpuspec, fake_nvidia, monkeypatch, tmp_path):
    env = fake_nvidia(("h100", {"gflops": 62_000, "free_mib": 512}), ("h100", {"pcie_width": 8}))
    for name in ("LD_LIBRARY_PATH", "FAKE_MACHINE"):
        monkeypatch.setenv(name, env[name])
    # Python remembers a detection for each value of the masks, and no other test has this one.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", env.setdefault("CUDA_VISIBLE_DEVICES", "0,1,"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.json").write_text(gpuspec("--json").stdout)


def words_of(command, arguments):
    for key, value in arguments.items():
        option = "--" + key.replace("_", "-")
        for item in value if isinstance(value, list) else [value]:
            if key in POSITIONAL or (command, key) == ("export", "format"):
                yield item
            elif item is not False:
                yield option if item is True else f"{option}={item}"


def steady(command, result):
    """What does not change from run to run, as timings and the masked UUIDs of a capture do."""
    if command == "measure":
        return [(each["device"], round(each["peak_flops"]["fp32"] / 1e13), list(each)) for each in result["results"]]
    return re.sub(r"[0-9a-f]{8}(-[0-9a-f]+){4}", "", json.dumps(result)) if command == "capture" else result


def test_the_walk_has_every_command(gpuspec):
    commands = set(re.findall(r"^  ([a-z][a-z-]*)  ", gpuspec("--help").stdout, re.MULTILINE))
    assert commands - {"fields", "man", "completion"} == set(WALK)


@pytest.mark.parametrize("command", WALK)
def test_a_command(gpuspec, call, in_cpp, command):
    arguments, in_python = WALK[command]
    done = gpuspec(command, *words_of(command, arguments), "--json", status=int(command in ("can-run", "require")))
    printed = json.loads(done.stdout)
    expected = steady(command, printed)

    called = call(command, arguments)
    assert (called.returncode, steady(command, json.loads(called.stdout))) == (done.returncode, expected)
    text = output_of(in_cpp, command, SAMPLES, env=gpuspec.env)
    assert text == printed["text"] if command == "export" else steady(command, json.loads(text)) == expected
    result = in_python()
    if isinstance(result, str):
        assert result == printed["text"]
    else:
        assert steady(command, result.to_dict() if hasattr(result, "to_dict") else result) == expected

    schema = gpuspec("fields", command, "--json", status=None)
    if schema.returncode == 0:
        jsonschema.validate(printed, json.loads(schema.stdout))
        assert isinstance(result, str | dict) or all(hasattr(result, key) for key in printed)


def test_the_catalogs_page(gpuspec, call, in_cpp, tmp_path):
    page = gpuspec("catalog", "--arch", "hopper", "--sort", "fp8", "--html", "-").stdout
    assert call("catalog", {"arch": "hopper", "sort": "fp8", "html": "page.html"}).returncode == 0
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page
    assert output_of(in_cpp, "page", env=gpuspec.env) == gs.catalog_html(arch="hopper", sort="fp8") == page


def as_get_prints(value, field):
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    if isinstance(value, list | tuple):
        return ("." if field == "compute_capability" else ",").join(map(str, value))
    return value if isinstance(value, str) else f"{value:.0f}"


def test_every_field(gpuspec, in_c, in_cpp):
    lines = output_of(in_c, env=gpuspec.env)
    assert lines == output_of(in_cpp, "fields", env=gpuspec.env)
    values = dict(line.split("=", 1) for line in lines.splitlines())
    assert values["peak_flops.bf16"] == "989429760000000" and len(values) > 100
    gpu, shown = gs.device(0), gpuspec.json("show")
    for field, value in values.items():
        first, *rest = field.split(".")
        for whole in (getattr(gpu, first), shown[first]):
            assert as_get_prints(functools.reduce(dict.get, rest, whole), field) == value, field
        assert gpuspec("get", field, status=None).stdout.rstrip("\n") == value, field


def test_c_has_each_candidates_answer(call):
    done = call("mfu", {"chip": "H100", "dtype": "bf16", "parameters": "8B", "tokens_per_second": 6000})
    assert done.returncode == 1 and "do not agree" in done.stderr
    shares = {each["device"]: each["mfu"] for each in json.loads(done.stdout)["candidates"]}
    assert shares["H100 PCIe 80GB"] == pytest.approx(48e9 * 6000 / 756e12, rel=0.01)


def test_c_looks_up_pasted_text(gpuspec, call):
    pasted = "2x RTX 3090\nTesla T4\n"
    assert (
        call("lookup", {"name": "-", "input": pasted}).stdout == gpuspec("lookup", "-", "--json", input=pasted).stdout
    )


@pytest.mark.parametrize(
    "command, arguments, words",
    [
        ("rofline", {}, "unknown command 'rofline'"),
        ("arch", "[1]", "must be a JSON object"),
        ("arch", "{", "the arguments: "),
        ("occupancy", {"arch": "sm_90"}, "threads is required"),
        ("occupancy", {"threads": 64, "thread": 64}, "unknown key 'thread'"),
        ("occupancy", {"threads": [64, 128]}, "threads takes one value"),
        ("occupancy", {"threads": 1.5}, "threads takes a whole number"),
        ("occupancy", {"threads": 64, "cu_mode": "no"}, "cu_mode takes true or false"),
        ("show", {"chip": ""}, "chip takes no empty text"),
        ("mfu", {"dtype": "bf16", "tokens_per_second": 1}, "parameters is required, or else flops_per_token"),
        ("lookup", {"name": "-"}, "input"),
    ],
)
def test_c_names_a_bad_argument_by_its_key(call, command, arguments, words):
    done = call(command, arguments)
    assert (done.returncode, done.stdout) == (2, "null") and words in done.stderr and "--" not in done.stderr


def test_the_results_page_is_current(gpuspec):
    described = [command for command in WALK if gpuspec("fields", command, status=None).returncode == 0]
    assert (ROOT / "docs/results.md").read_text().endswith(gpuspec("fields", *described).stdout)


def test_the_library_words_its_messages_for_no_one_interface(gpuspec):
    flags = set(re.findall(r"\\-\\-[a-z\\-]+", gpuspec("man").stdout))
    wording = re.compile("|".join(["`gpuspec ", *(flag.replace("\\", "") + r"(?![\w-])" for flag in flags)]))
    for file in (ROOT / "src").rglob("*.?pp"):
        if file.parent.name not in ("commands", "c"):
            code = re.sub(r"^\s*//.*", "", file.read_text(), flags=re.MULTILINE)
            assert not [text for text in re.findall(r'"(?:[^"\\\n]|\\.)*"', code) if wording.search(text)], file
