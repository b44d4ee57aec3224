"""The package, the hook and the action, as their users meet them. These install from the index."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.paths import FIXTURES, ROOT
from tests.support.profiles import fixture, write

ADOPTION = (ROOT / "docs" / "adoption.md").read_text()
HOOK, WORKFLOW, GITLAB, SLOWDOWN_WORKFLOW, SLOWDOWN_GITLAB = (
    block.split("```")[0] for block in ADOPTION.split("```yaml\n")[1:]
)
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]


def run(*command, check=True, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(list(map(str, command)), text=True, **streams, **options)
    assert not (check and done.returncode), done.stdout
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    copy = tmp_path_factory.mktemp("source") / "ncucheck"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", ".tools")
    )
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "snapshot"]):
        run(*GIT, *command, cwd=copy)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_has_its_rules_and_data(repository, source):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", repository)  # by way of the sdist
    wanted = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wanted)
    environment = {**os.environ, "PYTHONPATH": str(Path("site").resolve())}

    def python(*args):
        return run(sys.executable, *args, check=False, env=environment).stdout

    where = python("-c", "from ncucheck.engine.catalogue import *; print(builtin_folder())")
    assert where.strip().endswith("site/ncucheck/_rules")
    write("ncucheck.toml", "format = 1")
    assert "1 error, 2 warnings" in python(
        "-m", "ncucheck", FIXTURES / "l2-hit-rate.csv", "--output", "html:a.html"
    )
    assert (
        python("-m", "ncucheck", "list-rules", "--format", "markdown")
        == (ROOT / "docs" / "rules.md").read_text()
    )


@pytest.mark.slow
def test_the_hook_in_real_pre_commit(repository, tmp_path_factory):
    config = yaml.safe_load(HOOK)
    revision = run("git", "rev-parse", "HEAD", cwd=repository).stdout.strip()
    config["repos"][0].update(repo=str(repository), rev=revision)
    write(".pre-commit-config.yaml", yaml.safe_dump(config))
    environment = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("hooks"))}
    run("git", "init", "-q")
    run(sys.executable, "-m", "pre_commit", "install", env=environment)

    def commit(name, content):
        run("git", "add", ".pre-commit-config.yaml", write(name, content))
        done = run(*GIT, "commit", "-m", name, check=False, env=environment)
        run("git", "reset", "-q")
        return done

    assert commit("prices.csv", "name,price\nsoup,3\n").returncode == 0
    assert commit("sound.csv", fixture("sound.csv")).returncode == 0
    assert commit("run.log", "==PROF== Report: /tmp/run.ncu-rep\n").returncode == 0
    printed = {"output_type": "stream", "name": "stdout", "text": [fixture("l2-hit-rate.csv")]}
    notebook = {"cells": [{"cell_type": "code", "source": [], "outputs": [printed]}], "nbformat": 4}
    assert (
        "L2 Hit Rate is 127.4%, which is impossible"
        in commit("study.ipynb", json.dumps(notebook, indent=1)).stdout
    )
    warned = commit("small grid.txt", fixture("small-grid.txt"))
    assert warned.returncode == 0, warned.stdout
    assert "warning[unsaturated-grid]" in warned.stdout
    for name in ("l2-hit-rate.csv", "cut-off.csv", "permission-denied.log"):
        blocked = commit(name, fixture(name))
        assert blocked.returncode == 1, blocked.stdout
        assert f"{name}:" in blocked.stdout


@pytest.mark.slow
def test_the_action_s_shell_steps(repository, tmp_path_factory):
    _, install, check = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    temp = tmp_path_factory.mktemp("runner")
    runner = {
        "RUNNER_TEMP": temp,
        "GITHUB_ACTION_PATH": repository,
        "GITHUB_STEP_SUMMARY": temp / "summary",
    }

    def step(spec, **inputs):
        inputs["PYTHON"] = sys.executable
        if spec is check:
            inputs = {"AGAINST": "", "COMPARE_ARGS": "", **inputs}
        assert set(spec["env"]) == set(inputs)
        environment = {
            **os.environ,
            **{key: str(value) for key, value in {**runner, **inputs}.items()},
        }
        return run("bash", "-eo", "pipefail", "-c", spec["run"], check=False, env=environment)

    assert step(install).returncode == 0
    write("my runs/bad.csv", fixture("l2-hit-rate.csv"))
    write("good/warned.txt", fixture("small-grid.txt"))
    failed = step(check, PROFILE_PATHS="my runs\ngood/*.txt\n", EXTRA_ARGS="")
    assert failed.returncode == 1, failed.stdout
    assert failed.stdout.startswith("::error file=my runs/bad.csv,line=9,")
    assert "L2 Hit Rate is 127.4%, which is impossible" in (temp / "summary").read_text()
    cases = [
        ("good", "", 0),
        ("good", "--fail-on warning", 1),
        ("$(touch ran)", "", 2),
        ("", "", 2),
    ]
    for paths, args, status in cases:
        done = step(check, PROFILE_PATHS=paths, EXTRA_ARGS=args)
        assert done.returncode == status, done.stdout
    assert not Path("ran").exists()

    write("timed/a.csv", fixture("roofline-after.csv"))
    for command in ("init -q", "add timed", "commit -qm first"):
        run(*GIT, *command.split())
    write("timed/a.csv", fixture("roofline-before.csv"))
    gate = {"PROFILE_PATHS": "timed", "EXTRA_ARGS": "", "COMPARE_ARGS": "--max-slowdown 5"}
    assert step(check, **gate, AGAINST="HEAD").returncode == 1
    assert "| gemm |" in (temp / "summary").read_text()
    assert step(check, **gate, AGAINST="absent").returncode == 2
    assert step(check, **gate).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ("github-actions", (ROOT / "action.yml").read_text()),
        ("github-workflows", WORKFLOW),
        ("gitlab-ci", GITLAB + SLOWDOWN_GITLAB),
    ],
    ids=["action", "workflow", "gitlab"],
)
def test_ci_files_conform_to_their_schemas(schema, text):
    done = run(
        sys.executable,
        "-m",
        "check_jsonschema",
        "--builtin-schema",
        f"vendor.{schema}",
        write("a.yml", text),
    )
    assert "ok" in done.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_example_workflow_passes_actionlint():
    run("git", "init", "-q")
    write("local/action.yml", (ROOT / "action.yml").read_text())  # so that its inputs are checked
    write(".github/workflows/a.yml", WORKFLOW)
    write(".github/workflows/b.yml", SLOWDOWN_WORKFLOW.replace("OWNER/ncucheck@COMMIT", "./local"))
    assert run("actionlint").stdout == ""
