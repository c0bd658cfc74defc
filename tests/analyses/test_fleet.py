"""The fleet command, on reports constructed from a fake driver's, and on constructed measurements."""

import copy
import json
import random
import subprocess
import sys

import pytest
from conftest import ROOT
from manual import block_with
from pytest import approx


@pytest.fixture
def node(gpuspec, fake_nvidia):
    """Makes a report. `first` changes the first GPU, and other keywords change all."""
    fake_nvidia("h100", "t4")
    report = gpuspec.json("list")
    models = dict(zip(["h100", "t4"], report["devices"], strict=True))

    def make(name, gpus=("h100",) * 8, first=None, **every):
        devices = [models[gpu] | {"ordinal": i, "pci_address": f"0000:{i}0:00.0"} | every for i, gpu in enumerate(gpus)]
        if first:
            devices[0] |= first
        return copy.deepcopy(report | {"host": {"name": name}, "devices": devices})

    return make


def measurement(name, bf16=950e12, **changes):
    result = {"device": "NVIDIA H100 80GB HBM3", "product": "H100 SXM5 80GB", "api": "cuda", "selector": "cuda:0"}
    result |= {"rated_power_w": 700, "pci_address": "0000:00:00.0"}
    result["figures"] = [
        {"name": "bf16_matrix", "value": bf16, "rated": 989e12},
        {"name": "read", "value": 3.1e12, "rated": 3.35e12},
    ]
    return {"schema": 1, "host": {"name": name}, "results": [result | changes]}


@pytest.fixture
def fleet(gpuspec):
    def run(*documents, status=0):
        lines = [each if isinstance(each, str) else json.dumps(each) for each in documents]
        return gpuspec.json("fleet", "-", input="\n".join(lines), status=status)

    return run


def odd(result):
    return [(each["node"], each["kind"]) for each in result["odd"]]


def names(result):
    return [each["name"] for each in result["nodes"]]


def test_groups_totals_and_shares(fleet, node):
    reports = [node("n10"), node("small", ["t4"] * 2), node("n9")]
    devices = [device for report in reports for device in report["devices"]]
    result = fleet(*reports)
    assert [(group["description"], group["nodes"]) for group in result["groups"]] == [
        ("8x H100 SXM5 80GB", ["n9", "n10"]),
        ("2x Tesla T4", ["small"]),
    ]
    assert (result["totals"]["nodes"], result["totals"]["gpus"], result["odd"]) == (3, 18, [])
    assert result["totals"]["peak_flops"]["bf16_matrix"] == approx(16 * 989.4e12, rel=1e-3)
    for field, share in [("memory_bytes", "share_by_memory"), ("bandwidth_bytes_per_s", "share_by_bandwidth")]:
        assert result["totals"][field] == sum(device[field] for device in devices)
        assert result["nodes"][2][share] == approx(2 * devices[8][field] / result["totals"][field])
        assert sum(each[share] for each in result["nodes"]) == approx(1)


def test_a_shared_memory_counts_once(fleet, node):
    alone = fleet(node("a", ["h100"]))["totals"]
    shared = fleet(node("a", ["h100"] * 2, memory_pool="x"), node("b", ["h100"] * 2, memory_pool="x"))["totals"]
    assert shared["gpus"] == 4
    assert all(shared[field] == 2 * alone[field] for field in ["memory_bytes", "bandwidth_bytes_per_s"])


def test_an_unknown_term_makes_an_unknown_total(fleet, node):
    result = fleet(node("a"), node("b", first={"bandwidth_bytes_per_s": None}))
    assert result["totals"]["bandwidth_bytes_per_s"] is None and odd(result) == [("b", "unknown")]
    assert [(each["share_by_memory"], each["share_by_bandwidth"]) for each in result["nodes"]] == [(0.5, None)] * 2


def test_a_host_seen_twice_counts_once(fleet, node):
    result = fleet(node("a"), node("A"), node("b"), node("b", ["h100"]))
    assert (result["totals"]["gpus"], result["duplicates"], odd(result)) == (
        9,
        ["a", "b"],
        [("b", "missing_gpu"), ("b", "conflict")],
    )


def test_machines_that_share_a_host_name_each_count(fleet, node):
    first, second, third = (node("localhost", uuid=f"GPU-{digit * 8}") for digit in "abc")
    result = fleet(first, second, third, first, measurement("localhost", bf16=400e12, uuid="GPU-bbbbbbbb"))
    assert (result["totals"]["nodes"], result["totals"]["gpus"]) == (3, 24)
    assert names(result) == ["localhost (-:2)", "localhost (-:3)", "localhost (-:4)"]
    assert [kind for _, kind in odd(result)] == ["slow", "conflict", "conflict", "conflict"]
    assert result["duplicates"] == ["localhost (-:4)"]


def test_measurements_are_of_one_machine_unless_a_place_has_two_gpus(fleet):
    first = measurement("a", uuid="GPU-aaaaaaaa")
    assert names(fleet(first, measurement("a", uuid="GPU-bbbbbbbb", pci_address="0000:10:00.0"))) == ["a"]
    assert len(names(fleet(first, measurement("a", uuid="GPU-bbbbbbbb")))) == 2


def test_a_partitioned_node_is_all_of_its_instances(gpuspec, fake_nvidia, fleet):
    fake_nvidia(("h100", "h100-mig"))
    report = gpuspec.json("list")
    totals = fleet(report)["totals"]
    assert (totals["gpus"], totals["memory_bytes"]) == (3, (40448 + 20096 + 9984) << 20)
    assert totals["peak_flops"]["bf16"] == approx(989.4e12 * 108 / 132, rel=1e-3)


def test_a_folder_is_read_whole_and_the_rest_is_named(gpuspec, node, tmp_path):
    folder = tmp_path / "reports"
    (folder / "rack2").mkdir(parents=True)
    (folder / "rack2/up").symlink_to("..")
    for name in ("n1.json", "rack2/n2.json", "slurm-3.out", "gone.json.bak"):
        (folder / name).write_text(json.dumps(node(name)))
    (folder / "n1.log").write_text("[warning] no report")
    result = gpuspec.json("fleet", "reports", cwd=tmp_path)
    assert names(result) == ["n1.json", "rack2/n2.json", "slurm-3.out"]
    assert result["skipped"] == ["reports/n1.log", "reports/gone.json.bak"]
    assert "Not read: reports/n1.log" in gpuspec("fleet", "reports", cwd=tmp_path).stdout


def test_a_released_report_adds_up_under_the_new_names(gpuspec):
    report = json.loads((ROOT / "tests/released/report-1.json").read_text())
    peaks = gpuspec.json("fleet", ROOT / "tests/released/report-1.json")["totals"]["peak_flops"]
    for new, old in [("bf16", "bf16_matrix"), ("bf16_vector", "bf16")]:
        assert peaks[new] == approx(sum(device["peak_flops"][old] for device in report["devices"]))


def test_reports_without_a_host_name_are_different_machines(fleet, node):
    assert names(fleet(node(None), node(None))) == ["-", "-:2"]


def test_the_odd_ones(gpuspec, fleet, node):
    reports = [node(f"good{i}", pcie_generation=i + 1) for i in range(3)] + [
        node("a", ["h100"] * 7),
        node("b", driver_version="535.104.05"),
        node("c", first={"pcie_width": 8}),
        node("d", first={"pcie_width": 8, "pcie_max_width": 8}),
        node("e", first={"memory_bytes": 70 << 30}),
        node("f", first={"ordinal": None, "state": "failed", "reason": "it fell off the bus"}),
        node("g", []),
    ]
    result = fleet(*reports)
    kinds = ["missing_gpu", "driver", "narrow_link", "narrow_link", "memory", "missing_gpu", "missing_gpu"]
    assert odd(result) == list(zip("abcdefg", kinds, strict=True))
    assert "fell off the bus" in result["odd"][5]["detail"]
    text = gpuspec("fleet", "-", "--check", input=json.dumps(reports), status=1).stdout
    assert "b: driver 535.104.05, where 590.48.01 is usual\nc: 0000:00:00.0: PCIe x8, not x16\n" in text


def test_of_two_nodes_the_lesser_is_odd(fleet, node):
    result = fleet(node("a", ["h100"] * 7, driver_version="590.9"), node("b"))
    assert odd(result) == [("a", "missing_gpu"), ("a", "driver")]


def test_a_smaller_kind_of_server_is_not_odd(fleet, node):
    reports = [node(f"{count}-{i}", ["h100"] * count) for count in (8, 4) for i in range(count)]
    assert odd(fleet(*reports, node("lacking", ["h100"] * 3))) == [("lacking", "missing_gpu")]


def test_measurements_join_the_reports_of_their_hosts(fleet, node):
    documents = [node("a"), measurement("a"), measurement("b", 820e12), node("b"), measurement("c", 940e12), node("c")]
    result = fleet(*documents)
    assert (result["totals"]["gpus"], result["duplicates"], odd(result)) == (24, [], [("b", "slow")])
    assert "bf16_matrix is 820 TFLOP/s, 87.2% of the median 940 TFLOP/s" in result["odd"][0]["detail"]


def test_measurements_alone(fleet):
    busy = measurement("c", status="busy", detail="another process uses it", figures=[])
    assert odd(fleet(measurement("a"), measurement("b", 700e12, sustained=True), busy)) == [("c", "unmeasured")]
    result = fleet(measurement("a", 400e12), measurement("b", 400e12))
    assert odd(result) == [("a", "slow"), ("b", "slow")]
    assert (result["totals"]["bandwidth_bytes_per_s"], result["totals"]["memory_bytes"]) == (6.7e12, None)


def test_every_layout_gives_the_same(gpuspec, fleet, node, tmp_path):
    reports = [node(name) for name in ["a", 'b}"{\\', "c"]]
    indented = [json.dumps(report, indent=2) for report in reports]
    for i, text in enumerate(indented):
        (tmp_path / f"{i}.json").write_text("\ufeff" + text, newline="\r\n")
    joined = "".join(file.read_text() for file in tmp_path.glob("*.json"))
    with_points = json.dumps(json.loads(json.dumps(reports), parse_int=float))
    expected = fleet(*reports)["groups"]
    for text in [joined, "".join(indented), json.dumps(reports), json.dumps(reports, indent=0), with_points]:
        assert fleet(text)["groups"] == expected
    assert gpuspec.json("fleet", tmp_path, tmp_path / "0.json")["groups"] == expected


@pytest.mark.parametrize(
    "damage, problem",
    [
        ("srun: error: n3: task 3: Killed", "not a JSON object"),
        ('{"schema": 1, "devices": [{"memory_bytes": -1}]}', "memory_bytes"),
        ('{"schema": 3, "devices": []}', "only schemas 1 and 2"),
        ('{"results": [3]}', "needs a device"),
        ('{"error": "there is no device"}', "failed: 'there is no device'"),
        ('{"schema": 1, "devices": [{"ordinal": 0.5}]}', "not a whole number"),
        ("{}", "not a report"),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested"),
    ],
    ids=range(8),
)
def test_damage_is_named_and_the_rest_counts(fleet, node, damage, problem):
    result = fleet(node("a"), damage, node("b"), status=1)
    assert names(result) == ["a", "b"] and [each["origin"] for each in result["damaged"]] == ["-:2"]
    assert problem in result["damaged"][0]["problem"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("line_end", ["", "\n"])
def test_a_report_cut_anywhere_costs_only_itself(fleet, node, indent, line_end):
    generator, parts = random.Random(1), []
    for i in range(100):
        cut, whole = (json.dumps(node(name, ["t4"]), indent=indent) for name in ("cut", f"n{i}"))
        parts.append(cut[: generator.randrange(1, len(cut))] + line_end + whole)
    result = fleet(*parts, status=1)
    assert names(result) == [f"n{i}" for i in range(100)] and len(result["damaged"]) == 100


def test_unreadable_files(gpuspec, node, tmp_path):
    (tmp_path / "good.json").write_text(json.dumps(node("a")))
    (tmp_path / "empty.json").touch()
    result = gpuspec.json("fleet", tmp_path, tmp_path / "absent.json", status=1)
    assert names(result) == ["a"]
    assert [each["origin"] for each in result["damaged"]] == [
        str(tmp_path / f"{name}.json") for name in ("empty", "absent")
    ]
    assert "absent.json" in gpuspec("fleet", tmp_path / "absent.json", status=2).stderr


def test_an_endless_stream_is_given_up(gpuspec):
    assert "not a JSON object" in gpuspec("fleet", "/dev/zero", status=2).stderr


def test_a_stream_of_damage_is_given_up(fleet, node):
    result = fleet(node("a"), "{}" * 200_000, status=1)
    assert names(result) == ["a"] and len(result["damaged"]) == 100_001
    assert "the rest is not read" in result["damaged"][-1]["problem"]


def test_a_feature_of_a_later_version_is_passed_over(fleet, node):
    assert names(fleet(node("a", features=["tma", "not_yet_invented"]))) == ["a"]


MOCK_SRUN = """
import argparse, json, pathlib, subprocess

parser = argparse.ArgumentParser()
for option in ("-N", "--gpus-per-node", "--output", "--error"):
    parser.add_argument(option)
parser.add_argument("command", nargs=argparse.REMAINDER)
job = parser.parse_args()
for task in range(int(job.N)):
    done = subprocess.run(job.command, capture_output=True, text=True, check=True)
    report = json.dumps(json.loads(done.stdout) | {"host": {"name": f"n{task}"}})
    for pattern, text in ((job.output, report), (job.error, done.stderr)):
        pathlib.Path(pattern.replace("%N", f"n{task}").replace("%t", str(task))).write_text(text)
"""


def test_the_documented_slurm_line_under_a_mock_srun(gpuspec, fake_nvidia, tmp_path):
    (tmp_path / "srun.py").write_text(MOCK_SRUN)
    script = f'srun() {{ "{sys.executable}" srun.py "$@"; }}\n' + block_with("sh", "srun -N")
    env = fake_nvidia(*["h100"] * 8) | {"PATH": f"{gpuspec.path.parent}:{gpuspec.env['PATH']}"}
    printed = subprocess.check_output(["bash", "-c", script], env=env, cwd=tmp_path, text=True)
    assert " ".join(printed.splitlines()[1].split()).startswith("4 8x H100 SXM5 80GB 32 ")


def test_among_unlike_machines_one_without_a_gpu_is_not_odd(fleet, node):
    assert odd(fleet(node("a", ["t4"]), node("b", ["h100"]), node("c", ["h100"], product="X"), node("d", []))) == []


def test_the_table_is_short_and_cannot_steer_a_terminal(gpuspec, node):
    reports = json.dumps([node(f"\x1b[2J{'n' * 90}{i}", ["t4"], pcie_width=4, pcie_max_width=16) for i in range(30)])
    text = gpuspec("fleet", "-", input=reports).stdout
    assert "\x1b" not in text and text.count("... and 10 more") == 2
    assert "more" not in gpuspec("fleet", "-", "--all", input=reports).stdout
