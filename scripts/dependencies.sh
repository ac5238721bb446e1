# What the build needs, and how to get it. Sourced by the scripts beside it and by .ci/run.
# shellcheck shell=bash

# Installs those of the Debian packages that are missing. Fails if it cannot.
install_packages() {
    local package missing=() as_root=()
    command -v apt-get >/dev/null || return 1
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID)); then
        command -v sudo >/dev/null || return 1
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

has_conda_packages() {
    [[ -e ${CONDA_PREFIX:-/nonexistent}/lib/libpocl.so.2 && -e $CONDA_PREFIX/include/CL/cl.h ]]
}

# Builds into build/, after installing what is missing, with any further packages given.
build_clutch() {
    if ! has_conda_packages &&
        ! install_packages gcc libc6-dev make cmake opencl-c-headers pocl-opencl-icd libcmocka-dev clang libclang-dev "$@"; then
        cat >&2 <<'END'
Packages cannot be installed from here, so the build uses what it finds. It needs:
  Debian, Ubuntu  gcc libc6-dev make cmake opencl-c-headers pocl-opencl-icd libcmocka-dev python3
  Fedora, Arch    gcc make cmake opencl-headers pocl python3, and libcmocka-devel or cmocka
  without root    conda install -c conda-forge c-compiler make cmake opencl-headers pocl cmocka python
Checks inside kernels need libclang as well. The build goes on without it.
  Debian, Ubuntu  clang libclang-dev
  Fedora, Arch    clang, and clang-devel on Fedora
  without root    conda install -c conda-forge clangdev=19    (a newer one breaks pocl 7.1)
END
    fi
    cmake -S . -B build --log-level=WARNING
    cmake --build build -j "$(getconf _NPROCESSORS_ONLN)" >build/build.log || { cat build/build.log && false; }
}
