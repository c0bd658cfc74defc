"""Each package is built from a copy of the sources, installed elsewhere, and asked about a fake H100.

Every build folder is a child of its source folder, as `build` is of the checkout, and has the same flags. ccache then
sees the same compiles as the first time.
"""

import os
import re
import shutil
import sys
import zipfile
from importlib.util import find_spec

import pytest
from built import output_of, setting
from compilers import needs
from conftest import ROOT
from manual import block_with

pytestmark = [
    pytest.mark.packaging,
    needs("ccache"),
    pytest.mark.skipif(bool(setting("GPUSPEC_SANITIZE")), reason="packages are built without sanitizers"),
]
needs_python_tools = pytest.mark.skipif(
    not all(map(find_spec, ("pip", "build", "nanobind", "scikit_build_core"))),
    reason="pip, build, nanobind or scikit-build-core is not installed",
)

H100 = "H100 SXM5 80GB: sm_90, 989 TFLOP/s in bf16\n"
EXAMPLES = ROOT / "examples"
SAME_COMPILES = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
    f"-DCMAKE_CXX_COMPILER={setting('CMAKE_CXX_COMPILER')}",
    f"-DCMAKE_CXX_FLAGS_RELEASE={setting('CMAKE_CXX_FLAGS_RELEASE')}",
]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-index", "--no-build-isolation"]
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|pthread|gcc_s)\.so|ld-linux")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder with `source` in it, and the environment of the builds."""
    folder = tmp_path_factory.mktemp("packages")
    left_out = shutil.ignore_patterns(".git", ".*cache", "__pycache__", ".venv")
    (folder / "source").mkdir()
    for item in ROOT.iterdir():
        if item.is_file():
            shutil.copy(item, folder / "source")
        elif not item.name.startswith((".", "build", "dist")):
            shutil.copytree(item, folder / "source" / item.name, ignore=left_out)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("PYTHONPATH", raising=False)
        for name, value in {
            "CCACHE_BASEDIR": folder,
            "TMPDIR": folder,
            "CMAKE_GENERATOR": "Ninja",
            "CMAKE_BUILD_PARALLEL_LEVEL": len(os.sched_getaffinity(0)),
            "SKBUILD_BUILD_DIR": "build",
            "SKBUILD_CMAKE_ARGS": ";".join(SAME_COMPILES),
        }.items():
            patch.setenv(name, str(value))
        yield folder
    shutil.rmtree(folder)


@pytest.fixture
def on_h100(fake_nvidia, tmp_path):
    """Runs a program there. Only the helper can see that GPU, and the one in the working directory is a decoy."""
    env = fake_nvidia("h100")
    decoy = tmp_path / "elsewhere/gpuspec"
    decoy.parent.mkdir()
    decoy.write_text("#!/bin/sh\nexit 1\n")
    decoy.chmod(0o755)
    return lambda *command, **more: output_of(*command, env=env | more, cwd=decoy.parent)


def build(source, folder, *settings):
    output_of("cmake", "-S", source, "-B", folder, *settings)
    output_of("cmake", "--build", folder)
    return folder


def needed_libraries(binary):
    return re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", binary))


def assert_installed(on_h100, python, command, **env):
    assert on_h100(python, EXAMPLES / "python/main.py", **env) == H100
    on_h100(python, ROOT / "tests/installed_package.py", **env)
    assert on_h100(command, "get", "compute_units") == "132\n"
    assert command.read_bytes()[:4] == b"\x7fELF"


@pytest.fixture(scope="module")
def wheel(work):
    output_of(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", work, work / "source")
    output_of(*PIP, "wheel", *OFFLINE, "--wheel-dir", work, *work.glob("*.tar.gz"))
    (built,) = work.glob("*.whl")
    return built


@needs_python_tools
def test_wheel_from_the_sdist(wheel, on_h100, tmp_path):
    venv = tmp_path / "a venv"
    output_of(sys.executable, "-m", "venv", "--without-pip", venv)
    output_of(*PIP, "--python", venv / "bin/python", "install", "--no-index", wheel)
    assert_installed(on_h100, venv / "bin/python", venv / "bin/gpuspec")
    assert (venv / "share/man/man1/gpuspec.1").exists()
    (notices,) = venv.glob("lib/*/site-packages/gpuspec-*.dist-info/licenses/THIRD-PARTY-NOTICES.txt")
    assert all(author in notices.read_text() for author in ("Wenzel Jakob", "Goetghebuer-Planchon", "Niels Lohmann"))
    for binary in (venv / "bin/gpuspec", *venv.glob("lib/*/site-packages/gpuspec/*.so")):
        assert all(map(SYSTEM_LIBRARIES.match, needed_libraries(binary)))
        assert str(wheel.parent).encode() not in binary.read_bytes()


@needs_python_tools
def test_the_manuals_lines_for_a_folder_of_packages(wheel, on_h100, tmp_path):
    shutil.copy(wheel, tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        (tmp_path / f"gpuspec-1-linux-{os.uname().machine}").write_bytes(archive.read("gpuspec/gpuspec"))
    (tmp_path / "SHA256SUMS").write_text(output_of("bash", "-c", "sha256sum gpuspec-*", cwd=tmp_path))
    env = os.environ | {"HOME": str(tmp_path), "PIP_TARGET": "target"}
    pip = f'pip() {{ "{sys.executable}" -m pip "$@"; }}\n'
    output_of("bash", "-ec", pip + block_with("sh", "sha256sum"), env=env, cwd=tmp_path)
    assert_installed(on_h100, sys.executable, tmp_path / ".local/bin/gpuspec", PYTHONPATH=str(tmp_path / "target"))


@needs_python_tools
def test_wheel_serves_a_kernel_project(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site-packages")
    (tmp_path / "site-packages/gpuspec/gpuspec").chmod(0o755)
    (tmp_path / "k.cpp").write_text('#include <gpuspec/arch.hpp>\nstatic_assert(gpuspec::find_arch("sm_90"));\n')
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(kernels LANGUAGES CXX)
        find_package(gpuspec REQUIRED)
        gpuspec_set_architectures(CUDA CHIPS a100 h100)
        file(WRITE ${PROJECT_BINARY_DIR}/chosen "${CMAKE_CUDA_ARCHITECTURES}")
        add_library(k k.cpp)
        target_link_libraries(k PRIVATE gpuspec::arch)
    """)
    folder = build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/site-packages")
    assert (folder / "chosen").read_text() == "80-real;90"


@needs_python_tools
@needs("git")
def test_pip_install_from_git(work, on_h100, tmp_path):
    git = ["git", "-C", work / "source", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Sources"]):
        output_of(*git, *arguments)
    target = tmp_path / "target"
    output_of(*PIP, "install", *OFFLINE, "--target", target, f"git+file://{work}/source")
    assert_installed(on_h100, sys.executable, target / "bin/gpuspec", PYTHONPATH=str(target))


@pytest.fixture(scope="module")
def deb_build(work):
    output_of("cmake", "--preset", "deb", *SAME_COMPILES, cwd=work / "source")
    output_of("cmake", "--build", "--preset", "deb", cwd=work / "source")
    return work / "source/build-deb"


@pytest.fixture(scope="module", params=["static", "shared"])
def prefix(request, work):
    """An installation that has been moved, and whose build folder is of no help."""
    if request.param == "static":
        folder = request.getfixturevalue("deb_build")
    else:
        folder = build(work / "source", work / "source/build-shared", "-DBUILD_SHARED_LIBS=ON", *SAME_COMPILES)
    output_of("cmake", "--install", folder, "--prefix", work / "first")
    if request.param == "shared":
        shutil.rmtree(folder)
    return (work / "first").rename(work / request.param)


@pytest.fixture
def pkg_config(prefix, monkeypatch):
    (file,) = prefix.rglob("gpuspec.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(file.parent))
    return lambda *options: output_of("pkg-config", *options, "gpuspec").split()


def test_installed_command(prefix, on_h100):
    assert on_h100(prefix / "bin/gpuspec", "get", "compute_units") == "132\n"
    assert bool(list(prefix.rglob("libgpuspec.so"))) == (prefix.name == "shared")


@pytest.mark.parametrize("language", ["cpp", "c"])
def test_find_package(prefix, on_h100, tmp_path, language):
    folder = build(EXAMPLES / language, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert on_h100(folder / "example") == H100


@pytest.fixture(scope="module")
def home(work):
    """The home folder of a user who has typed the manual's lines for installing."""
    env = os.environ | {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CXX": setting("CMAKE_CXX_COMPILER")}
    lines = block_with("sh", "cmake --install").replace("~", str(work / "home"))
    output_of("bash", "-ec", lines, env=env, cwd=work / "source")
    return work / "home"


def test_the_readmes_first_command(home):
    line = block_with("sh", "scripts/run").splitlines()[0]
    assert "H100 SXM5 80GB" in output_of("bash", "-c", line, cwd=home.parent / "source")


def test_the_manuals_cmake_examples(home, on_h100, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(app LANGUAGES CXX)
        add_executable(app {EXAMPLES}/cpp/main.cpp)
        {block_with("cmake", "target_link_libraries(app")}
        {block_with("cmake", "gpuspec_set_architectures(HIP")}
        file(WRITE ${{PROJECT_BINARY_DIR}}/chosen "${{CMAKE_CUDA_ARCHITECTURES}} ${{CMAKE_HIP_ARCHITECTURES}}")
    """)
    on_h100("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={home}/.local")
    output_of("cmake", "--build", tmp_path / "build")
    assert on_h100(tmp_path / "build/app") == H100
    assert (tmp_path / "build/chosen").read_text() == "90 gfx942"


@needs("pkg-config")
@pytest.mark.parametrize("compiler", [("cc", "-std=c99", "c/main.c"), ("c++", "-std=c++20", "cpp/main.cpp")], ids=min)
def test_pkg_config(pkg_config, on_h100, tmp_path, compiler):
    flags = [*pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{pkg_config('--variable=libdir')[0]}"]
    output_of(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", *flags, "-o", tmp_path / "example", cwd=EXAMPLES)
    assert on_h100(tmp_path / "example") == H100


@needs("pkg-config")
@needs("rustc")
def test_rust(pkg_config, on_h100, tmp_path):
    flags = [*pkg_config("--libs"), f"-Clink-arg=-Wl,-rpath,{pkg_config('--variable=libdir')[0]}", "-Dwarnings"]
    env = os.environ | {"GPUSPEC_BINDIR": pkg_config("--variable=bindir")[0]}
    output_of("rustc", "--edition=2021", EXAMPLES / "rust/main.rs", *flags, "-o", tmp_path / "example", env=env)
    assert on_h100(tmp_path / "example") == H100


@pytest.mark.parametrize("shared_library", ["OFF", "ON"])
def test_add_subdirectory(work, on_h100, shared_library):
    settings = [f"-DGPUSPEC_CHECKOUT={work}/source", f"-DBUILD_SHARED_LIBS={shared_library}", *SAME_COMPILES]
    folder = build(EXAMPLES / "cpp", work / "source/build-parent", *settings)
    assert on_h100(folder / "example") == H100
    assert any("gpuspec" in name for name in needed_libraries(folder / "example")) == (shared_library == "ON")


@needs("dpkg-shlibdeps")
@needs("file")
def test_deb(deb_build, on_h100, tmp_path):
    output_of("bash", "-c", block_with("sh", "--preset deb").splitlines()[0], cwd=deb_build.parent)
    (package,) = deb_build.glob("gpuspec_*.deb")
    assert output_of("dpkg-deb", "--field", package, "Depends").startswith("libc6")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert on_h100(usr / "bin/gpuspec", "get", "compute_units") == "132\n"
    for file in ("man/man1/gpuspec.1", "bash-completion/completions/gpuspec", "doc/gpuspec/copyright"):
        assert (usr / "share" / file).stat().st_size > 0
    assert "Niels Lohmann" in (usr / "share/doc/gpuspec/THIRD-PARTY-NOTICES.txt").read_text()
    assert on_h100(build(EXAMPLES / "c", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={usr}") / "example") == H100


@needs("actionlint")
def test_workflows():
    output_of("actionlint", *(ROOT / ".github/workflows").glob("*.yml"))
