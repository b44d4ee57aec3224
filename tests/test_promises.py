"""The two promises: programs written against a release, and files stored with it, keep working."""

import re
import shutil

import pytest

import ncucheck
from tests.support import printers
from tests.support.metrics import DURATION
from tests.support.paths import BAD, FIXTURES, RELEASED, ROOT
from tests.support.profiles import fixture, write
from tests.support.surface import describe


@pytest.fixture
def stored():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    for name in ("l2-hit-rate.csv", "sound.csv"):
        write(f"profiles/{name}", fixture(name))
    write("profiles/scratch/cut.csv", fixture("cut-off.csv"))


def entries(name):
    lines = (RELEASED / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def under(prefix, surface):
    return {entry for entry in surface if re.match(re.escape(prefix) + r"(?![\w-])", entry)}


def test_what_is_gone_is_just_what_was_removed_on_purpose(cli):
    promised = set(entries("surface.txt"))
    removed = {entry for prefix in entries("removed.txt") for entry in under(prefix, promised)}
    assert promised - describe(lambda *args: cli(*args).out) == removed


@pytest.mark.parametrize("prefix", entries("removed.txt"))
def test_each_removal_was_promised_and_is_in_the_changelog(prefix):
    assert under(prefix, entries("surface.txt"))
    name = re.findall(r"[\w-]+", prefix)[-1]
    assert f"`{name}`" in (ROOT / "CHANGELOG.md").read_text()


def test_the_python_names():
    profile = ncucheck.load(path=BAD)
    assert (profile.path, len(profile)) == (str(BAD), 1)
    (launch,) = profile.to_dataframe().to_dict("records")
    assert (launch["id"], launch["kernel"][:7], launch[DURATION]) == (0, "softmax", 11840)
    report = ncucheck.check(paths=[BAD, FIXTURES / "sound.csv"])
    assert report.exit_code == 1
    assert isinstance(ncucheck.__version__, str)
    names = {
        "files findings suppressed baselined unused_suppressions": report,
        "path launches error error_line skipped checked unchecked": report.files[0],
        "excluded_launches clock_mhz reruns": report.files[0],
        "rule missing launches": report.files[0].unchecked[0],
        "rule severity confidence path line kernel launches message": report.findings[0],
        "details remedy evidence": report.findings[0],
    }
    assert [n for words, one in names.items() for n in words.split() if not hasattr(one, n)] == []


def test_the_python_names_of_verdicts_and_comparisons():
    verdicts = ncucheck.verdict(paths=BAD, metrics="duration", kernels="softmax", repeats=False)
    comparison = ncucheck.compare(before=BAD, after=BAD, max_slowdown=5, noise_floor=1)
    for result, names in (
        (verdicts, "exit_code to_dataframe files workloads verdicts methods"),
        (comparison, "exit_code to_dataframe files total kernels workloads findings"),
    ):
        assert [name for name in names.split() if not hasattr(result, name)] == []


def test_a_stored_config_baseline_and_rule(cli, stored):
    result = cli("profiles", "--format", "json")
    assert result.status == 1
    assert result.json["suppressed"] == 1
    assert result.json["baselined"] == 1
    assert result.rules[:2] == [("error", "multipass-short-kernel"), ("warning", "every-key")]
    own = result.json["findings"][1]
    assert own["message"].endswith("lookup_miss.sum: 8266 misses in 11.8 us, 100%")
    assert "1,000,000,000 1000 MHz 1000 100% 100x 1.00 GFLOP/s 1.00 GB/s" in own["remedy"]
    assert "--replay-mode application" in own["remedy"]
    assert cli("test-rules").out == "1 rule, 2 examples: 0 failures.\n"


def test_stored_roofs_and_points(cli, stored):
    result = cli("roofline", "--roofs", "roofs.json", "--points", "points.json", "--format", "json")
    (point,) = result.json["points"]
    assert (point["roof_gflops"], point["roof_gbps"], point["bound"]) == (1350, 175, "dram")


def test_a_stored_measurement(stored):
    write("measurement/run1-part1-unlocked.ncu-rep", printers.report([("k", {DURATION: 4e5})]))
    (profile,) = ncucheck.verdict("measurement").profiles
    assert (profile.folder, profile.metrics) == ("measurement", [DURATION])
