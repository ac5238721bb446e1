# This workflow has been checked with actionlint, and has not yet run on a hosted service.
name: CI
on:
  push:
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script: [run, more, packages, clients]
    # Some tests make mount namespaces, which an ordinary container forbids.
    container:
      image: debian:12
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD" && bash .ci/${{ matrix.script }}

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          run: cc -g examples/kernel.c -o kernel -L"$RUNNER_TEMP/clutch/lib" -lOpenCL && ./kernel

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: brew install cmocka opencl-headers
      - run: >-
          cmake -S . -B build -DCLUTCH_WERROR=ON
          -DCLUTCH_OPENCL_HEADERS="$(brew --prefix opencl-headers)/include"
          -DCMOCKA_ON_HOST="$(brew --prefix cmocka)/include"
      - run: cmake --build build --parallel
      - run: ctest --test-dir build --output-on-failure --no-tests=error

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf input
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: headers
          create-args: -c conda-forge opencl-headers
      # The suites that drive the tests are POSIX programs. The loader, the drivers and the client are native.
      - uses: cygwin/cygwin-install-action@v5
        with:
          packages: cmake make gcc-core libcmocka-devel mingw64-x86_64-gcc-core python3
      # The suites take Z: for the root of their own files, as it is under Wine.
      - shell: bash --noprofile --norc -eo pipefail -o igncr '{0}'
        run: |
          subst Z: "$(cygpath -w /)"
          cp -r . /clutch && cd /clutch
          cmake --preset windows -DCLUTCH_WERROR=ON \
            -DCLUTCH_OPENCL_HEADERS="$(cygpath "$MAMBA_ROOT_PREFIX")/envs/headers/Library/include"
          cmake --build --preset windows --parallel 4
          ctest --preset windows --no-tests=error
