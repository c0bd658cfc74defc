"""The quick parts of a release: the notices, the audit of binaries, and what scripts/release refuses."""

import re
import subprocess
import sys
import zipfile

import pytest
from built import output_of
from compilers import needs, run
from conftest import BUILD, ROOT

NOTICES = re.findall(
    r'^gpuspec_library_notice\("?(.+?)"? (\S+) (\S+) \S+ (\S+)\)$', (ROOT / "cmake/notices.cmake").read_text(), re.M
)


def test_each_dependency_has_a_notice():
    cmake = "".join(file.read_text() for file in (ROOT / "cmake").glob("*.cmake"))
    headers = re.findall(r"^gpuspec_use_headers\((\w+)", cmake, re.M)
    compiled = re.findall(r"/(\w+)/", re.search(r"foreach\(release IN ITEMS (.*)\)", cmake)[1])
    assert {name for _, _, name, _ in NOTICES} == {*headers, *compiled}
    packages = {*(ROOT / "scripts/build-packages.txt").read_text().split()} - {"g++", "cmake", "ninja-build"}
    assert {package for *_, package in NOTICES} == packages
    assert set(re.findall(r"find_package\((\w+)", cmake)) == {"Threads", "Python", "nanobind"}


@needs("dpkg")
def test_the_notices_hold_each_licence():
    parts = re.split(r"\n=+\n(.*)\n=+\n", (BUILD / "THIRD-PARTY-NOTICES.txt").read_text())
    texts = dict(zip(parts[1::2], parts[2::2], strict=True))
    for title, licence, *_ in NOTICES:
        assert "Copyright" in texts[f"{title} ({licence})"]
    assert "TERMS AND CONDITIONS" in texts["/usr/share/common-licenses/Apache-2.0"]
    assert "CC BY-SA 4.0" in texts["The catalog's figures"]


@pytest.mark.parametrize(
    ("flags", "glibc", "fault"),
    [
        ("-s", "9.0", None),
        ("-s", "2.1", "needs GLIBC_2."),
        ("-s -Wl,--no-as-needed -lstdc++", "9.0", "needs libstdc++.so.6"),
        ("-s -Wl,-rpath,/opt/lib", "9.0", "searches /opt/lib"),
        ("-s -static", "9.0", "cannot load a driver"),
        ("-s -DTEXT=__FILE__", "9.0", "holds a path below"),
        ("", "9.0", "is not stripped"),
    ],
)
def test_audit(tmp_path, flags, glibc, fault):
    (tmp_path / "p.c").write_text('#ifndef TEXT\n#define TEXT ""\n#endif\nconst char* text = TEXT;\nint main() {}\n')
    output_of("cc", tmp_path / "p.c", *flags.split(), "-o", tmp_path / "program")
    with zipfile.ZipFile(tmp_path / "p.whl", "w") as wheel:
        wheel.write(tmp_path / "program", "inside/member")
    audit = [sys.executable, ROOT / "scripts/releasing/audit.py", "--glibc", glibc, "--built-in", tmp_path]
    done = run(*audit, tmp_path / "program", tmp_path / "p.whl")
    assert done.returncode == bool(fault)
    named = {line.split()[0] for line in done.stderr.splitlines() if fault in line}
    assert named == ({"program", "p.whl/inside/member"} if fault else set())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage"),
        (["--help"], "usage"),
        (["."], "not an empty folder"),
        (["kept"], "not an empty folder"),
        (["absent/new"], "absent/ is not a folder"),
        (["new", "riscv64"], "riscv64 is not"),
    ],
)
def test_release_refuses_before_it_writes(tmp_path, arguments, message):
    (tmp_path / "kept").write_text("mine")
    done = subprocess.run([ROOT / "scripts/release", *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert message in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept": "mine"}
