"""Each feature as the command and Python ask for it. library_bench.cpp has the same in C++, under the same names."""

from typing import NamedTuple


class Feature(NamedTuple):
    name: str
    command: str | None  # A last word that starts with < names its standard input.
    python: str
    gpus: int = 0  # On the fake driver.


def on_nodes(name: str, command: str, python: str) -> list[Feature]:
    return [Feature(name, command, python, gpus) for gpus in (1, 8, 64)]


def look_up(name: str, text: str) -> Feature:
    return Feature(name, f"lookup '{text}' --json", f"gs.lookup('{text}')")


JOB = "--dtype bf16 --flops-per-token 4e10 --tokens-per-second 900 --devices 1"
JOB_IN_PYTHON = "dtype='bf16', flops_per_token=4e10, tokens_per_second=900"
KERNEL = "--dtype bf16 --flops 1e12 --bytes 4e8"
KERNEL_IN_PYTHON = "dtype='bf16', flops=1e12, bytes=4e8"

FEATURES = [
    look_up("lookup", "NVIDIA H100 80GB HBM3"),
    look_up("lookup, ambiguous", "H100"),
    look_up("lookup, a range of clocks", "RTX 4090 Laptop"),
    look_up("lookup, a line of lspci", "NVIDIA Corporation GH100 [H200 SXM 141GB] [10de:2335] (rev a1)"),
    look_up("lookup, a cut name", "NVIDIA GeForce RTX 4090 ..."),
    look_up("lookup, a slice of TPUs", "v5p-128"),
    look_up("lookup, unknown", "NVIDIA H2000"),
    Feature(
        "lookup among 5,000 of a user's",
        "lookup Bench-4321 --catalog catalog.toml",
        "gs.lookup('Bench 4321', catalog='catalog.toml')",
    ),
    Feature("lookup of nvidia-smi's table", "lookup - <smi.txt", "gs.lookup_all(text('smi.txt'))"),
    Feature("lookup of 20,000 lines", "lookup - <pasted.txt", "gs.lookup_all(text('pasted.txt'))"),
    Feature("compare, ambiguous", "compare H100 A100", "gs.compare('H100', 'A100')"),
    Feature("catalog", "catalog --sort bf16", "gs.catalog(sort='bf16')"),
    Feature("catalog as JSON", "catalog --json", "[each.to_json(sources=False) for each in gs.catalog()]"),
    Feature("catalog as a page", "catalog --html out.html", "gs.catalog_html()"),
    Feature(
        "page with 5,000 of a user's",
        "catalog --html out.html --catalog catalog.toml",
        "gs.catalog_html(catalog='catalog.toml')",
    ),
    Feature("arch", "arch sm_90", "gs.arch('sm_90')"),
    Feature("targets", "targets --arch sm_80,sm_90,sm_120", "gs.targets(arch=['sm_80', 'sm_90', 'sm_120'])"),
    Feature("can-run", "can-run sm_80 --arch sm_86", "gs.can_run('sm_80', arch='sm_86')"),
    Feature(
        "occupancy",
        "occupancy --arch sm_90 --threads 256 --registers 64",
        "gs.occupancy(arch='sm_90', threads=256, registers=64)",
    ),
    Feature("inspect a fatbin", "inspect small.fatbin --arch sm_90", "gs.inspect('small.fatbin', arch='sm_90')"),
    Feature(
        "inspect a wheel of 8,000 files", "inspect large.whl --arch sm_90", "gs.inspect('large.whl', arch='sm_90')"
    ),
    Feature(
        "inspect its kernels",
        "inspect large.whl --arch sm_90 --kernels",
        "gs.inspect('large.whl', arch='sm_90', kernels=True)",
    ),
    Feature("can-run that wheel", "can-run large.whl --arch sm_90", "gs.can_run('large.whl', arch='sm_90')"),
    Feature("roofline", f"roofline --chip L4 {KERNEL}", f"gs.roofline(l4, {KERNEL_IN_PYTHON})"),
    Feature(
        "roofline, own roofs",
        f"roofline --peak 1e14 --bandwidth 1e12 {KERNEL}",
        f"gs.roofline(peak=1e14, bandwidth=1e12, {KERNEL_IN_PYTHON})",
    ),
    Feature(
        "1,000 rooflines from JSON", "roofline --chip L4 --kernels kernels.json", "gs.rooflines('kernels.json', l4)"
    ),
    Feature("20,000 rooflines from CSV", "roofline --chip L4 --kernels kernels.csv", "gs.rooflines('kernels.csv', l4)"),
    Feature(
        "mfu and mbu",
        f"mfu --chip L4 {JOB} --bytes-per-token 100MB",
        f"gs.mfu(l4, {JOB_IN_PYTHON}, bytes_per_token=1e8)",
    ),
    Feature("detect", "--json", "gs.detect()"),
    *on_nodes("detect", "--json", "gs.detect()"),
    Feature("detect 4 TPUs", "--json --root tpus-4", "gs.detect(root='tpus-4')"),
    Feature("detect 128 TPUs", "--json --root tpus-128", "gs.detect(root='tpus-128')"),
    Feature("device 0, remembered", None, "gs.device(0)", 8),
    *on_nodes("doctor", "doctor", "gs.diagnose()"),
    *on_nodes("topo", "topo", "gs.topology()"),
    *on_nodes("topo as SVG", "topo --svg out.svg", "gs.topology().to_svg()"),
    *on_nodes("capture", "capture", "gs.capture()"),
    *on_nodes("require", "require count>=1", "gs.require('count>=1')"),
    *on_nodes("export", "export prometheus", "gs.export('prometheus')"),
    Feature("fleet of 4 nodes", "fleet nodes-4", "gs.fleet('nodes-4')"),
    Feature("fleet of 500 nodes", "fleet nodes-500", "gs.fleet('nodes-500')"),
]
