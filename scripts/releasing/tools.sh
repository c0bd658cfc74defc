# shellcheck shell=bash
# The compilers and Pythons that scripts/release and scripts/check-release share. They are kept in build-release/.
gcc=14.3.0
glibc=2.17
root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/build-release
tools=$work/tools

step() { printf '== %s (at %d s)\n' "$1" "$SECONDS" >&2; }
fail() { echo "${0##*/}: $1" >&2 && exit "${2:-1}"; }
sysroot() { echo "$tools/$1-conda-linux-gnu/sysroot"; }

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { tail -n 60 "$work/log" >&2 && fail "this failed, and its output is in $work/log: $*"; }
}

# conda_environment FOLDER ARCH PACKAGE...
conda_environment() {
    rm -rf "$1"
    CONDA_OVERRIDE_GLIBC=$glibc quietly micromamba create --yes --no-pyc --prefix "$1" --platform "linux-${2/x86_/}" \
        --override-channels --channel conda-forge "${@:3}"
}

# Arguments are the Debian packages that the caller needs besides.
install_tools() {
    [[ $(uname -sm) == "Linux x86_64" ]] || fail "this runs on x86-64 Linux only"
    grep -qx VERSION_CODENAME=bookworm /etc/os-release || fail "this runs on Debian 12 only, whose libraries it compiles in"
    command -v micromamba >/dev/null || fail "micromamba, which installs the compilers, is not on the PATH"
    mkdir -p "$work"
    exec 9>"$work/lock"
    flock --nonblock 9 || fail "another release or check is using $work"
    "$root/scripts/install-packages" qemu-user-static "$@"
    unset PYTHONPATH PYTHONHOME

    local pins
    pins=$(echo "$work" && cat "$root"/scripts/releasing/{tools.sh,requirements.txt})
    [[ -f $tools/pins && $(<"$tools/pins") == "$pins" ]] && return
    step "GCC $gcc for glibc $glibc"
    # The oldest Python installs the packages that build a wheel, so that they serve every Python.
    conda_environment "$tools" x86_64 gxx_impl_linux-{64,aarch64}=$gcc sysroot_linux-{64,aarch64}=$glibc python=3.10 pip
    quietly "$tools/bin/pip" install --requirement "$root/scripts/releasing/requirements.txt"
    # These compilers would put their own folder into each binary's RPATH.
    sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs
    printf '#!/bin/sh\nexec "$@"\n' >"$tools/bin/run-x86_64"
    printf '#!/bin/sh\nexec qemu-aarch64-static -L "%s" "$@"\n' "$(sysroot aarch64)" >"$tools/bin/run-aarch64"
    chmod +x "$tools"/bin/run-*
    echo "$pins" >"$tools/pins"
}

# install_python ARCH VERSION sets `python` to a program that starts that Python here, with the packages that build a wheel.
install_python() {
    local prefix=$tools/pythons/$1-$2 own_name=
    python=$prefix/bin/start
    [[ -x $python ]] && return
    conda_environment "$prefix" "$1" "python=$2"
    # The kernel cannot start an Arm program, so sys.executable must name this script.
    # shellcheck disable=SC2016
    [[ $1 == aarch64 ]] && own_name='-0 "$0"'
    printf '#!/bin/sh\nPYTHONPATH="%s" exec "%s" %s "%s" "$@"\n' \
        "$tools/lib/python3.10/site-packages" "$tools/bin/run-$1" "$own_name" "$prefix/bin/python3" >"$python"
    chmod +x "$python"
}
