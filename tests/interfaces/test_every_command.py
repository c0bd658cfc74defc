"""What holds for all commands: failing output, empty values, oversized input and awkward text from a driver."""

import os
import resource
import subprocess
from xml.etree import ElementTree

import pytest

ROOFLINE = "roofline --dtype fp16 --flops 1e9 --bytes 1e9"
WRITERS = [
    "topo --svg",
    "catalog --arch hopper --html",
    f"{ROOFLINE} --svg",
    "export nfd --output",
    "capture --output",
    "man --output",
    "completion zsh --output",
]
PRINTERS = [
    *(
        "list",
        "show",
        "get name",
        "doctor",
        "topo",
        "fields",
        "lookup T4",
        "catalog",
        "compare T4",
        "arch",
        "arch --list",
    ),
    *("targets", "can-run sm_75", "occupancy --threads 64", ROOFLINE, "fleet report.json", "require count=1 --json"),
    *("mfu --dtype fp16 --parameters 7e9 --tokens-per-second 100", "export prometheus", "--help", "--version"),
    *(f"{writer} -" for writer in WRITERS),
]


@pytest.mark.parametrize("line", PRINTERS)
def test_a_full_disk_is_an_error_and_a_closed_pipe_is_none(gpuspec, fake_nvidia, tmp_path, line):
    fake_nvidia("t4")
    (tmp_path / "report.json").write_text(gpuspec("--json").stdout)
    reader, closed_pipe = os.pipe()
    os.close(reader)
    for output, status in ((closed_pipe, 0), (os.open("/dev/full", os.O_WRONLY), 2)):
        command = [gpuspec.path, *line.split()]
        done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, env=gpuspec.env, cwd=tmp_path)
        os.close(output)
        assert (done.returncode, "cannot write the output" in done.stderr) == (status, status == 2)


@pytest.mark.parametrize("line", WRITERS)
def test_a_file_is_written_whole_or_not_at_all(gpuspec, fake_nvidia, tmp_path, line):
    def allow_tiny_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    fake_nvidia("t4")
    file = tmp_path / "folder/file"
    file.parent.mkdir()
    file.write_text("old")
    assert "cannot write" in gpuspec(*line.split(), file, status=2, preexec_fn=allow_tiny_files).stderr
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]


def test_a_closed_pipe_leaves_a_gate_its_verdict(gpuspec):
    reader, closed_pipe = os.pipe()
    os.close(reader)
    assert (
        subprocess.run([gpuspec.path, "require", "wgmma", "--chip", "T4", "--json"], stdout=closed_pipe).returncode == 1
    )
    os.close(closed_pipe)


@pytest.mark.parametrize("line", WRITERS)
def test_a_replaced_file_keeps_its_rights(gpuspec, fake_nvidia, tmp_path, line):
    fake_nvidia("t4")
    file = tmp_path / "file"
    file.write_text("old")
    file.chmod(0o444)
    assert "read-only" in gpuspec(*line.split(), file, status=2).stderr and file.read_text() == "old"
    file.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    before = file.stat()
    gpuspec(*line.split(), file)
    after = file.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert file.read_text() != "old"


@pytest.mark.parametrize(
    "line",
    [
        "roofline --chip T4 --kernels input --svg input",
        "roofline --chip T4 --kernels link --svg ./input",
        "roofline --chip T4 --kernels - --svg input",
        f"{ROOFLINE} --measured input --svg link",
        f"{ROOFLINE} --chip T4 --catalog input --svg input",
        "export nfd --from input --output input",
        "capture input --from input",
    ],
)
def test_no_output_replaces_an_input(gpuspec, tmp_path, line):
    kernel = '{"dtype": "fp16", "flops": 1, "bytes": 1}'
    (tmp_path / "input").write_text(kernel)
    (tmp_path / "link").symlink_to("input")
    with (tmp_path / "input").open() as piped:
        assert "also an input" in gpuspec(*line.split(), status=2, cwd=tmp_path, stdin=piped).stderr
    assert (tmp_path / "input").read_text() == kernel


@pytest.mark.parametrize("name", ["plot.png", "plot.PDF"])
def test_svg_is_not_written_under_another_formats_name(gpuspec, tmp_path, name):
    assert "writes SVG" in gpuspec(*ROOFLINE.split(), "--chip", "T4", "--svg", tmp_path / name, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ["show --chip", "require count=1 --arch", "targets --cuda", "list --from", *WRITERS])
def test_an_empty_value_is_bad_usage(gpuspec, line):
    assert f"{line.split()[-1]} takes" in gpuspec(*line.split(), "", status=2).stderr


@pytest.mark.parametrize(
    "line, words",
    [
        ("rofline", "did you mean roofline?"),
        ("mfu --dtype bf16", "see gpuspec mfu --help"),
        ("export nfd one --output other", "one of a file and --output"),
        ("mfu --dtype bf16 --tokens-per-second 1 --parameters 7X", "such as 24000, 7e9 or 8B"),
        ("occupancy --arch sm_90 --threads 99999999999", "under 2^31"),
        ("occupancy --arch sm_90 --threads 0", "at least 1"),
    ],
)
def test_bad_usage_says_what_would_do(gpuspec, tmp_path, line, words):
    assert words in gpuspec(*line.split(), status=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("line", ["fleet", "roofline --chip T4 --kernels", "list --from"])
def test_millions_of_values_are_refused_under_a_memory_cap(gpuspec, cap_memory, line):
    values = '{"kernels": [' + "{}," * 5_000_000 + "{}]}"
    done = gpuspec(*line.split(), "-", input=values, status=2, preexec_fn=cap_memory)
    assert "limit of 3000000 values" in done.stderr


def test_a_drivers_text_stays_text(gpuspec, fake_nvidia):
    name = '"A" \\ <b>&'
    fake_nvidia(("unlisted", {"name": name}))
    assert gpuspec.json("get", "name") == name
    plot = gpuspec(*ROOFLINE.replace("fp16", "fp32").split(), "--unit", "vector", "--svg", "-").stdout
    assert name in ElementTree.fromstring(plot)[0].text


def test_get_takes_the_names_that_require_does(gpuspec):
    for short, full in [("memory", "memory_bytes"), ("cc", "compute_capability"), ("FP16", "fp16_matrix")]:
        assert gpuspec("get", short, "--chip", "T4").stdout == gpuspec("get", full, "--chip", "T4").stdout


def test_get_says_why_a_figure_is_unknown(gpuspec, fake_nvidia):
    fake_nvidia("a40-vgpu")
    assert "shares its GPU's time" in gpuspec("get", "bf16", status=1).stderr


def test_list_gives_a_reason_once(gpuspec, fake_nvidia):
    fake_nvidia(("h100", "h100-mig"))
    notes = [line for line in gpuspec("list").stdout.splitlines() if "(ready)" in line]
    assert len(notes) == len(set(notes))


def test_compare_shows_the_unknown_and_counts_integers_as_such(gpuspec):
    rows = {line.split()[0]: line for line in gpuspec("compare", "Radeon 780M").stdout.splitlines()}
    assert rows["memory"].endswith("?") and " TOP/s" in rows["int8"] and "fp8" not in rows
