# What the scripts in this folder share. They need Debian or Ubuntu on x86-64, and no GPU.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/dependencies.sh
trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT

step() {
    echo "=== $1 (at $SECONDS s)"
}

# Installs the Debian packages that are given, and puts the pinned tools from PyPI on PATH.
install_tools() {
    step "Packages"
    install_packages gcc libc6-dev make cmake ninja-build ccache git opencl-c-headers clang libclang-dev python3-venv \
        python3-pip "$@"
    /usr/bin/python3 -m venv build-tools
    build-tools/bin/pip install -q --no-compile ruff==0.17.8 mypy==2.5.0 pytest==8.4.2 auditwheel==6.4.2 ziglang==0.14.1
    local zig=("$PWD"/build-tools/lib/python*/site-packages/ziglang)
    export PATH=$PATH:$PWD/build-tools/bin:${zig[0]} CMAKE_EXPORT_COMPILE_COMMANDS=ON
    [[ -e build/Makefile ]] || export CMAKE_GENERATOR=Ninja
    # Presets that have the same flags then compile a file once between them.
    export CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_DIR=${CCACHE_DIR:-$PWD/build-ccache} CCACHE_BASEDIR=$PWD \
        CCACHE_NOHASHDIR=1 CCACHE_NODIRECT=1
}

# conda_environment NAME PACKAGE...: makes build-conda/NAME, for what Debian lacks. It fails without micromamba.
conda_environment() {
    command -v micromamba >/dev/null &&
        micromamba create -q -y -r "$PWD/build-conda/cache" -p "$PWD/build-conda/$1" --override-channels -c conda-forge "${@:2}"
}

# build_preset NAME [OPTION...]. Without options, warnings are errors and there is little optimisation, which
# halves the time.
build_preset() {
    step "Preset $1"
    local options=("${@:2}")
    ((${#options[@]})) || options=(-DCLUTCH_WERROR=ON -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG" -DCMAKE_C_FLAGS_DEBUG=-g1)
    cmake --preset "$1" "${options[@]}" --log-level=WARNING >/dev/null
    cmake --build --preset "$1" -j "$(nproc)" >"build-$1/build.log" || { cat "build-$1/build.log" && false; }
}

# run_tests PRESET [CTEST-ARGUMENT...]. Many tests wait, so more run at once than there are processors.
run_tests() {
    ctest --preset "$@" -j "$((2 * $(nproc)))" --no-tests=error
}
