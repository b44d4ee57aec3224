name: ncucheck
description: Checks NVIDIA Nsight Compute profiles, with annotations and a job summary.
inputs:
  paths:
    description: Files, folders or patterns, one to a line. The job fails if they hold no profile.
    default: "."
  args:
    description: More flags for `ncucheck check`, split at spaces.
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
      run: |
        "${PYTHON:-python3}" -m venv "$RUNNER_TEMP/ncucheck"
        # The programs are in bin, or on Windows in Scripts.
        "$RUNNER_TEMP"/ncucheck/[bS]*/python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the profiles
      shell: bash
      # Inputs pass through the environment, so that none is ever read as shell code.
      env:
        PROFILE_PATHS: ${{ inputs.paths }}
        EXTRA_ARGS: ${{ inputs.args }}
      run: |
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PROFILE_PATHS"
        read -r -d '' -a args <<< "$EXTRA_ARGS" || true
        summary="$RUNNER_TEMP/ncucheck-summary.md"
        rm -f "$summary"
        status=0
        "$RUNNER_TEMP"/ncucheck/[bS]*/ncucheck check --format github --output "markdown:$summary" \
          "${args[@]}" -- "${paths[@]}" || status=$?
        if [ -f "$summary" ]; then cat "$summary" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
