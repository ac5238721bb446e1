name: Clutch check
description: Run tests on a CPU driver for OpenCL, and report the mistakes that would show on a GPU.
branding:
  icon: check-circle
  color: green

inputs:
  run:
    description: The bash commands to check. Without any, the action only installs Clutch for later steps.
    default: ""
  options:
    description: Options for `clutch check`, quoted as for a shell.
    default: --strict
  working-directory:
    description: The folder in which the commands run.
    default: .

runs:
  using: composite
  steps:
    # Clutch goes into a folder of its own, so that neither the system nor the job's Python is changed.
    - name: Install pocl and Clutch
      shell: bash
      run: |
        prefix=$RUNNER_TEMP/clutch
        [[ -x $prefix/bin/clutch ]] && exit
        cd "$GITHUB_ACTION_PATH"
        # shellcheck source=/dev/null
        . scripts/dependencies.sh
        if ! install_packages gcc libc6-dev make cmake binutils python3 opencl-c-headers pocl-opencl-icd clang libclang-dev; then
          echo "::error::This action needs Ubuntu or Debian, and the right to install packages."
          exit 1
        fi
        cmake -S . -B "$prefix-build" --log-level=WARNING -DCMAKE_INSTALL_PREFIX="$prefix" \
          -DCLUTCH_TESTS=OFF -DCLUTCH_BUNDLE_POCL=OFF
        cmake --build "$prefix-build" --parallel "$(nproc)"
        cmake --install "$prefix-build"
        python3 -B packaging/python/backend.py --plugin "$prefix/python"
        echo "$prefix/bin" >>"$GITHUB_PATH"
        echo "PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$prefix/python" >>"$GITHUB_ENV"

    # The inputs come through the environment, so that none becomes part of this script.
    - name: Check
      if: inputs.run != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: |
        xargs -r printf '%s\0' <<<"$INPUT_OPTIONS" >"$RUNNER_TEMP/clutch-options"
        mapfile -d '' options <"$RUNNER_TEMP/clutch-options"
        exec clutch check "${options[@]}" -- bash -eo pipefail -c "$INPUT_RUN"
