# rattler-build build --recipe packaging/conda --channel conda-forge
context:
  version: 0.3.0

recipe:
  name: clutch-opencl
  version: ${{ version }}

source:
  path: ../..

outputs:
  # The command has its own loader in lib/clutch, so that no file is also one of ocl-icd's.
  - package:
      name: clutch-opencl
    build:
      skip: not linux
      script:
        - >-
          cmake --preset distribution -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX"
          -DCLUTCH_PRIVATE_FOLDER=lib/clutch -DCLUTCH_BUNDLE_POCL=OFF -DCLUTCH_TESTS=OFF
          -DCLUTCH_OPENCL_HEADERS="$PREFIX/include" -DCLUTCH_CLANG_PREFIX="$BUILD_PREFIX"
        - cmake --build --preset distribution
        - cmake --install build-distribution --component command --strip
        - install -D -m 644 docs/man/clutch.7 "$PREFIX/share/man/man7/clutch.7"
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ stdlib('c') }}
        - cmake
        - ninja
        - clangdev
      host:
        - opencl-headers
      run:
        # The package `clang` has a configuration file that stops conda's pocl from linking kernels.
        - clang-19
        - libclang13 >=19
        - ${{ pin_subpackage('pytest-clutch', exact=True) }}
    tests:
      - script:
          - clutch doctor
          - clutch-rewrite --version
          - clinfo | grep "ICD loader Name  *OpenCL ICD Loader"
          - clutch run -- clinfo | grep "ICD loader Name  *Clutch"
        requirements:
          run:
            - clinfo
            - ocl-icd
            - pocl-cpu

  - package:
      name: pytest-clutch
    build:
      noarch: python
      script: python -B packaging/python/backend.py --plugin "$SP_DIR"
    requirements:
      host:
        - python
      run:
        - python >=3.8
    tests:
      - script: pytest --help | grep -e --clutch
        requirements:
          run:
            - pytest

about:
  license: MIT
  license_file: LICENSE
  summary: An OpenCL ICD loader and a command that explains, checks and profiles OpenCL programs
