"""What the build folder holds besides the command: its settings and the Python package."""

import re
import subprocess
import sys
import textwrap

import pytest
from conftest import BUILD, ROOT

PACKAGE = BUILD / "python"


def setting(name):
    """A value of the CMake cache; empty if it is not there."""
    cache = BUILD / "CMakeCache.txt"
    found = cache.exists() and re.search(rf"^{name}:\w+=(.*)$", cache.read_text(), re.MULTILINE)
    return found[1] if found else ""


def python_package():
    """Imports the package that the `test` preset builds, or skips the calling module."""
    if not (PACKAGE / "gpuspec/py.typed").exists():
        pytest.skip(f"{BUILD.name} has no Python package (no nanobind, or sanitizers)", allow_module_level=True)
    if str(PACKAGE) not in sys.path:
        sys.path.insert(0, str(PACKAGE))
    return __import__("gpuspec")


def output_of(*command, **options):
    """Runs a command that must succeed."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def compiled(source, folder, *flags):
    """A program of one file, in strict C99 or C++20, built as the library was and linked with it."""
    compiler = [setting("CMAKE_CXX_COMPILER"), "-pthread"]
    if sanitizers := setting("GPUSPEC_SANITIZE"):
        compiler.append(f"-fsanitize={sanitizers}")
    in_c = ["-x", "c", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    language = in_c if source.suffix == ".c" else ["-std=c++20"]
    output_of(*compiler, *language, *flags, "-I", ROOT / "include", "-c", source, "-o", "program.o", cwd=folder)
    linker = [*compiler, *setting("CMAKE_EXE_LINKER_FLAGS").split()]
    output_of(*linker, "program.o", BUILD / "libgpuspec.a", "-ldl", "-o", "program", cwd=folder)
    return folder / "program"


def run_python(code, env):
    """Runs code, after `import gpuspec`, in a process of its own."""
    script = "import gpuspec\n" + textwrap.dedent(code)
    return output_of(sys.executable, "-c", script, env=env | {"PYTHONPATH": str(PACKAGE)})
