"""Runs every fenced example (see manual.py) on fake drivers, unless another test claims it.

`console` and `pycon` sessions must print what they show, where `...` stands for any text. Other examples must succeed.
"""

import doctest
import json
import re
import shutil
import subprocess
import sys

import manual
import pytest
from built import PACKAGE, compiled, output_of, python_package
from compilers import needs
from conftest import BUILD, ROOT
from device_code import CUDA, SAMPLES, write_wheel
from nodes import hgx
from portable import B580

# The lines that no test runs, by their start, and why. Their syntax is checked.
NOT_RUN = {
    "scripts/test": "it runs this test",
    "scripts/check-platforms": "it cross-compiles everything three times, and needs Wine, QEMU and zig",
    "scripts/release": "it makes two optimised builds; the Packages workflow runs it",
    "scripts/check-release": "it needs those packages",
    "scripts/install-packages": "it changes the system; .ci/run runs it",
    "build/venv/bin/": "these change the checkout; .ci/run installs and runs the same linters",
    "sudo apt install": "it changes the system; test_deb unpacks the package instead",
    "micromamba create": "DPC++ is a download of 3.4 GB",
    "python3 -m venv dpctl": "dpctl is a download that needs DPC++",
    "GPUSPEC_DPCPP=": "it needs both of those",
}
# What the tests type instead, to be quick and to stay in their folder.
INSTEAD = {
    r"--output /\S+": "--output exported",
    r"--sustained|doctor --measure": r"\g<0> --seconds 0.1",
    r"--device cpu": r"\g<0> --only fp32",
}
MACHINES = {
    "h100": lambda install: install(("h100", {"free_mib": 512})),
    "mixed": lambda install: install("h100", "h100", "t4"),
    "hgx": lambda install: install(*hgx(8, {5: {"links": "switch " * 16 + "down down"}})),
    # The fake driver really moves the bytes that are measured, so these have a small cache and little free memory.
    "small": lambda install: install(*hgx(1, free_mib=512, l2_bytes=2**20)),
    "pair": lambda install: install(*hgx(2, free_mib=512, l2_bytes=2**20)),
    "b580": lambda install: install(B580, libraries=["level_zero"]),
}

CLAIMS = re.findall(
    r'block_with\(\s*"(\w+)",\s*"([^"]+)"', "".join(path.read_text() for path in ROOT.glob("tests/*/test_*.py"))
)
CLAIMED = {manual.find(*claim) for claim in CLAIMS}
HAS_A_RUNNER = set()


def is_harmless(block):
    """Whether a script keeps to gpuspec. Any other command may build or install, and so needs a test of its own."""
    known = ("gpuspec ", "source <(gpuspec ", *NOT_RUN)
    return block.language != "sh" or all(line.startswith(known) for line in block.text.splitlines())


def examples(*languages):
    found = [block for block in manual.BLOCKS if block.language in languages and block not in CLAIMED]
    found = [block for block in found if is_harmless(block)]
    HAS_A_RUNNER.update(found)
    return found


def each(blocks):
    """A block is skipped where a tool that it calls is missing."""
    tools = re.compile(r"(?:^|\$ |\| )(nvcc|man) ", re.MULTILINE)
    cases = [pytest.param(block, id=str(block), marks=[*map(needs, tools.findall(block.text))]) for block in blocks]
    return pytest.mark.parametrize("block", cases)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples inspect: a library of one fatbin, alone, in a wheel and installed; and that fatbin's source."""
    folder = tmp_path_factory.mktemp("files")
    assembly = f'.section .nv_fatbin,"a"\n.incbin "{SAMPLES}/zstd.fatbin"\n'
    output_of("cc", "-shared", "-nostdlib", "-xassembler", "-", "-o", "libops.so", input=assembly, cwd=folder)
    members = {"ops/libops.so": folder / "libops.so", "ops-1.0.dist-info/RECORD": b"ops/libops.so,,\n"}
    shutil.unpack_archive(write_wheel(folder / "ops.whl", members), folder / ".venv/lib/site-packages", "zip")
    shutil.copy(CUDA, folder / "ops.cu")
    return folder


@pytest.fixture
def run(gpuspec, fake_nvidia, files, tmp_path):
    """Runs a command on a block's machine, in a folder like a checkout that also has those files and the page's."""
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    for name, target in {"build": BUILD, "scripts": ROOT / "scripts", "tests": ROOT / "tests"}.items():
        (tmp_path / name).symlink_to(target)

    def on_its_machine(block, *command, **options):
        for other in manual.BLOCKS:
            if other.file and other.page == block.page:
                (tmp_path / other.file).write_text(other.text)
        env = MACHINES[block.machine](fake_nvidia)
        env = env | {"PATH": f"{BUILD}:{env['PATH']}", "PYTHONPATH": str(PACKAGE)}
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
        return subprocess.run(command, env=env, cwd=tmp_path, **options)

    return on_its_machine


def write_fleet(gpuspec, fake_nvidia, folder):
    narrow = ["h100"] * 2 + [("h100", {"pcie_width": 8})] + ["h100"] * 5
    folder.mkdir()
    for number, gpus in enumerate((["h100"] * 8, ["h100"] * 7, ["h100"] * 8, narrow), 1):
        fake_nvidia(*gpus)
        report = gpuspec("--json").stdout.replace("GPU-a", f"GPU-{number}")
        (folder / f"n{number}.json").write_text(re.sub(r'"name": "[^"]*"', f'"name": "n{number}"', report, count=1))


def as_typed(script):
    for pattern, replacement in INSTEAD.items():
        script = re.sub(pattern, replacement, script)
    return script


@each(examples("console"))
def test_a_session_prints_what_it_shows(run, gpuspec, fake_nvidia, tmp_path, block):
    if "fleet gpus" in block.text:
        write_fleet(gpuspec, fake_nvidia, tmp_path / "gpus")
    command = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)
    script = "".join(f"echo $\n{line}" for line in command.findall(block.text))
    shown, printed = command.sub("$\n", block.text), run(block, "bash", "-c", as_typed(script)).stdout
    assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@each(examples("sh"))
def test_commands_succeed(run, block):
    """A line may have status 1 only if its comment says so."""
    lines = ["" if line.startswith(tuple(NOT_RUN)) else line for line in as_typed(block.text).splitlines()]
    script = "set -o pipefail; trap 'echo \"line $LINENO: status $?\"' ERR; " + "\n".join(lines)
    printed = run(block, "bash", "-c", script).stdout
    for number, status in re.findall(r"line (\d+): status (\d+)$", printed, re.MULTILINE):
        line = lines[int(number) - 1]
        assert status == "1" and "with 1" in line.partition("#")[2], f"{line}\n{printed}"


def test_the_lines_that_are_not_run_are_well_formed():
    lines = [line for block in manual.BLOCKS if block.language == "sh" for line in block.text.splitlines()]
    for start in NOT_RUN:
        listed = [line for line in lines if line.startswith(start)]
        assert listed, f"no example has {start} any more"
        output_of("bash", "-n", input="\n".join(listed))


PYTHON = examples("python", "pycon")
RUN_PYTHON = """
import doctest, json, sys

names = {}
for place, language, text in json.load(sys.stdin):
    if language == "python":
        exec(compile(text, place, "exec"), names)
        continue
    session = doctest.DocTestParser().get_doctest(text, names, place, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(session, clear_globs=False).failed
    names = session.globs
"""


@each({(block.page, block.machine): block for block in reversed(PYTHON)}.values())
def test_python(run, block):
    """A page's examples for one machine are one session, of which this is the first."""
    python_package()
    session = [other for other in PYTHON if (other.page, other.machine) == (block.page, block.machine)]
    given = json.dumps([(str(other), other.language, other.text) for other in session])
    done = run(block, sys.executable, "-c", RUN_PYTHON, input=given)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("blocks", "given"),
    [
        pytest.param(examples("cpp"), ["cassert", "iostream", "gpuspec/gpuspec.hpp"], id="cpp"),
        pytest.param(examples("c"), ["stdio.h"], id="c"),
    ],
)
def test_compiled(run, tmp_path, blocks, given):
    """Each example is the body of a function. They are compiled together, and each is run by itself."""
    include = re.compile(r"^#include <(.*)>$", re.MULTILINE)
    headers = [*given, "stdlib.h", *(header for block in blocks for header in include.findall(block.text))]
    source = "".join(f"#include <{header}>\n" for header in headers)
    for number, block in enumerate(blocks):
        source += f'#line {block.line} "{block.page}"\nstatic void example_{number}(void) {{\n'
        source += include.sub("", block.text) + "}\n"
    calls = "".join(f"if (atoi(argv[argc - 1]) == {number}) example_{number}();\n" for number in range(len(blocks)))
    file = tmp_path / f"examples.{blocks[0].language}"
    file.write_text(f"{source}int main(int argc, char** argv) {{\n{calls}}}\n")
    program = compiled(file, tmp_path, "-isystem", ROOT / "tests/fakes")  # for the stand-in of SYCL
    for number, block in enumerate(blocks):
        done = run(block, program, str(number))
        assert done.returncode == 0, f"{block}: {done.stdout}"
        for shown in re.findall(r"prints: (.*?)(?: \*/)?$", block.text, re.MULTILINE):
            assert shown in done.stdout, f"{block}: {done.stdout}"


@each(examples("cuda"))
@pytest.mark.parametrize(
    "compiler",
    [
        pytest.param("nvcc -x cu -arch=sm_120 -ptx", marks=needs("nvcc")),
        pytest.param(
            "clang-19 -x hip --offload-arch=gfx1100 -nogpuinc -nogpulib -fsyntax-only", marks=needs("clang-19")
        ),
    ],
)
def test_device_code_compiles(tmp_path, block, compiler):
    (tmp_path / "example.cu").write_text(block.text)
    output_of(*compiler.split(), "-std=c++17", "-I", ROOT / "include", "example.cu", cwd=tmp_path)


def is_read_by_a_session(file):
    return any(
        file.file in block.text for block in HAS_A_RUNNER if (block.page, block.language) == (file.page, "console")
    )


def test_every_example_is_run():
    left = [block for block in manual.BLOCKS if block not in HAS_A_RUNNER | CLAIMED]
    assert [str(block) for block in left if not (block.file and is_read_by_a_session(block))] == []
    for page in manual.PAGES:
        fences = re.findall(r"^[ >]*(?:```|~~~)", page.read_text(encoding="utf-8"), re.MULTILINE)
        assert len(fences) == 2 * sum(block.page == page for block in manual.BLOCKS), f"{page.name} has an odd fence"
