# What .ci/run and .ci/more share. Both need Debian or Ubuntu on x86-64, and no GPU.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/dependencies.sh

step() {
    echo "=== $1 (at $SECONDS s)"
}

# Installs the Debian packages that are given, and puts the pinned tools from PyPI on PATH.
install_tools() {
    step "Packages"
    install_packages ninja-build git clang libclang-rt-dev llvm python3-venv python3-pip gcc-mingw-w64-x86-64 "$@"
    /usr/bin/python3 -m venv build-tools
    build-tools/bin/pip install -q ruff==0.17.8 mypy==2.5.0 auditwheel==6.4.2 ziglang==0.14.1
    local zig=("$PWD"/build-tools/lib/python*/site-packages/ziglang)
    export PATH=$PATH:$PWD/build-tools/bin:${zig[0]} CMAKE_EXPORT_COMPILE_COMMANDS=ON
    [[ -e build/Makefile ]] || export CMAKE_GENERATOR=Ninja
}

# Builds a preset with warnings as errors. Full optimisation would double the time, and the README's
# build has it.
build_preset() {
    step "Preset $1"
    cmake --preset "$1" -DCLUTCH_WERROR=ON -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG" --log-level=WARNING >/dev/null
    cmake --build --preset "$1" -j "$(nproc)" >"build-$1/build.log" || { cat "build-$1/build.log" && false; }
}

# Builds a preset and runs its tests. Many of them wait, so more run at once than there are processors.
test_preset() {
    build_preset "$1"
    ctest --preset "$1" -j "$((2 * $(nproc)))" --no-tests=error
}
