# Shared by the packaging tests, which work in a scratch folder outside the checkout.
# shellcheck shell=bash
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH LD_PRELOAD PYOPENCL_HOME VIRTUAL_ENV CONDA_PREFIX "${!OCL_ICD_@}" "${!OPENCL_@}" "${!POCL_@}"
export XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache
export PYTHONDONTWRITEBYTECODE=1 PIP_NO_COMPILE=0 # pip reads this one inverted: it then compiles nothing

fail() {
    tail -n 40 "$work/output"
    echo "FAILED: $1"
    exit 1
}

quietly() {
    "$@" >"$work/output" 2>&1 || fail "$*"
}

printed() {
    grep -q -F -- "$1" "$work/output" || fail "no \"$1\" from: ${*:2}"
    echo "ok: $1"
}

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
    quietly "${@:2}"
    printed "$@"
}

# expect_failure TEXT COMMAND...: the command fails, and prints the text.
expect_failure() {
    ! "${@:2}" >"$work/output" 2>&1 || fail "it should have failed: ${*:2}"
    printed "$@"
}

# Runs the fix that the last output gave for a diagnosis, as a user would paste it.
paste_fix() {
    quietly bash -c "$(sed -n "/\[$1\]\$/,/^\$/s/^  Fix: *//p" "$work/output" | head -n 1 | grep . || echo false)"
}

# Each name below a folder with its mode and its link's target, and each file's checksum.
state_of() {
    (cd "$1" && find . -printf '%p %m %l\n' && find . -type f -exec cksum {} +) | LC_ALL=C sort
}

# expect_state FOLDER FILE: the folder is as it was when state_of wrote the file.
expect_state() {
    state_of "$1" | diff "$2" - >"$work/output" || fail "$1 is not as it was"
    echo "ok: $1 is as it was"
}

# copy_source FOLDER: the files as they are now, committed or not.
copy_source() {
    mkdir "$1"
    tar -C "$source_folder" -c --exclude __pycache__ CMakeLists.txt CMakePresets.json LICENSE README.md pyproject.toml \
        cmake docs examples icd-vendors include packaging src tests | tar x -C "$1"
}

# without_root FILE...: if this is root, runs the script again as nobody, on copies of the source and the files.
without_root() {
    ((EUID == 0)) || return 0
    local copies=() file
    copy_source source
    mkdir home
    for file; do
        cp -r "$file" home
        copies+=("$work/home/${file##*/}")
    done
    chown -R 65534:65534 .
    setpriv --reuid 65534 --regid 65534 --clear-groups env -u CMAKE_C_COMPILER_LAUNCHER -u MAMBA_ROOT_PREFIX HOME="$work/home" \
        PATH=/usr/local/bin:/usr/bin:/bin "source/tests/packaging/${0##*/}" "${copies[@]}"
    exit
}

need_namespaces() {
    if ! unshare -m true 2>/dev/null; then
        echo "skipped: it needs root and mount namespaces"
        exit 0
    fi
}

need_micromamba() {
    if ! command -v micromamba >/dev/null; then
        echo "skipped: it needs micromamba"
        exit 0
    fi
    export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$work/mamba}
}

# create_environment NAME PACKAGE...
create_environment() {
    quietly micromamba create -y -p "$work/$1" --override-channels -c conda-forge --no-pyc "${@:2}"
}

# The last output names the line of overrun.py's kernel, and so clutch-rewrite has worked.
expect_kernel_line() {
    printed "in[get_global_id(0) + 1]"
}

# Makes a venv that has the wheel, and a bundle of the system's pocl with that.
make_bundle() {
    quietly python3 -m venv env
    quietly env/bin/pip install "$1"
    expect "Tested pocl: a kernel gave the right result" env/bin/clutch bundle "${@:2}"
}
