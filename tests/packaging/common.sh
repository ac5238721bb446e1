# Shared by the packaging tests, which work in a scratch folder outside the checkout.
# shellcheck shell=bash
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH LD_PRELOAD PYOPENCL_HOME VIRTUAL_ENV "${!OCL_ICD_@}" "${!OPENCL_@}"
export XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache

quietly() {
    "$@" >"$work/output" 2>&1 || {
        tail -n 40 "$work/output"
        echo "FAILED: $*"
        exit 1
    }
}

# expect TEXT COMMAND...: the command succeeds, and prints the text.
expect() {
    local text=$1
    shift
    quietly "$@"
    grep -q -F -- "$text" "$work/output" || {
        tail -n 40 "$work/output"
        echo "FAILED: no \"$text\" from: $*"
        exit 1
    }
    echo "ok: $text"
}

# A git repository of the files as they are now, committed or not.
snapshot() {
    mkdir "$1"
    (cd "$source_folder" && tar c CMakeLists.txt LICENSE pyproject.toml cmake docs icd-vendors include packaging src) | tar x -C "$1"
    git -C "$1" init -q -b main
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@localhost commit -q -m Snapshot
}
