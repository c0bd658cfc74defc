"""Checks that programs, and those inside wheels, can be copied onto any Linux with a given glibc."""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so\.\d|ld-linux-.*")
# Exceptions pass through a Python module with the process's one unwinder, which manylinux allows.
UNWINDER = "libgcc_s.so.1"


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def faults_of(binary: Path, glibc: str, built_in: str) -> Iterator[str]:
    readelf = ["readelf", "--wide", "--dynamic", "--version-info", "--section-headers", str(binary)]
    facts = subprocess.run(readelf, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"}).stdout
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", facts)
    if "libc.so.6" not in libraries:
        yield "is not linked to glibc's shared library, so it cannot load a driver"
    for library in libraries:
        if not GLIBC.fullmatch(library) and (library, binary.suffix) != (UNWINDER, ".so"):
            yield f"needs {library}"
    for version in sorted(set(re.findall(r"Name: GLIBC_(\S+)", facts))):
        if not version[0].isdigit() or numbers(version) > numbers(glibc):
            yield f"needs GLIBC_{version}"
    for path in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", facts):
        yield f"searches {path} for libraries"
    if ".symtab" in facts:
        yield "is not stripped"
    if built_in.encode() + b"/" in binary.read_bytes():
        yield f"holds a path below {built_in}"


def binaries_in(package: Path) -> Iterator[tuple[str, Path]]:
    if package.suffix != ".whl":
        yield package.name, package
        return
    with zipfile.ZipFile(package) as wheel, tempfile.TemporaryDirectory() as folder:
        for member in wheel.namelist():
            if wheel.read(member).startswith(b"\x7fELF"):
                yield f"{package.name}/{member}", Path(wheel.extract(member, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glibc", required=True, help="the oldest version, such as 2.17")
    parser.add_argument("--built-in", required=True, help="the folder that no binary may name")
    parser.add_argument("packages", nargs="+", type=Path)
    arguments = parser.parse_args()
    faults = [
        f"{name} {fault}"
        for package in arguments.packages
        for name, binary in binaries_in(package)
        for fault in faults_of(binary, arguments.glibc, arguments.built_in)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
