name: ncucheck
description: Checks NVIDIA Nsight Compute profiles, with annotations and a job summary.
inputs:
  paths:
    description: Files, folders or patterns, one to a line. The job fails if they hold no profile.
    default: "."
  args:
    description: More flags for `ncucheck check`, split at spaces.
    default: ""
  against:
    description: A git commit or branch to compare the profiles with. The checkout must have it.
    default: ""
  compare-args:
    description: Flags for `ncucheck compare`, such as `--max-slowdown 5`, split at spaces.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install ncucheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # setup-python sets the library path only if it may change the whole job's environment.
      # Without it, Python cannot find libpython on self-hosted runners and in containers.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/ncucheck"
        # The programs are in bin, or on Windows in Scripts.
        "$RUNNER_TEMP"/ncucheck/[bS]*/python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the profiles
      shell: bash
      # Inputs pass through the environment, so that none is ever read as shell code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROFILE_PATHS: ${{ inputs.paths }}
        EXTRA_ARGS: ${{ inputs.args }}
        AGAINST: ${{ inputs.against }}
        COMPARE_ARGS: ${{ inputs.compare-args }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PROFILE_PATHS"
        read -r -d '' -a args <<< "$EXTRA_ARGS" || true
        read -r -d '' -a compare_args <<< "$COMPARE_ARGS" || true
        summary="$RUNNER_TEMP/ncucheck-summary.md"
        status=0
        summarised() {
          rm -f "$summary"
          "$RUNNER_TEMP"/ncucheck/[bS]*/ncucheck "$@" --output "markdown:$summary" \
            -- "${paths[@]}" || status=$(($? > status ? $? : status))
          if [ -f "$summary" ]; then { cat "$summary"; echo; } >> "$GITHUB_STEP_SUMMARY"; fi
        }
        summarised check --format github "${args[@]}"
        if [ -n "$AGAINST" ]; then summarised compare "--against=$AGAINST" "${compare_args[@]}"; fi
        exit "$status"
