"""What each tool answers, and that no failure looks like success."""

import json
from itertools import pairwise

import pytest

from ncucheck import api
from ncucheck.mcp.replies import DEFAULT_MAX_CHARS
from tests.support.paths import AFTER, BAD, BEFORE, CORPUS, FIXTURES, SOUND, WARNED
from tests.support.profiles import fixture, saved, timed, write
from tests.support.tools import needs_corpus

CRASH = "==ERROR== The application returned an error code (11).\n"
FAILED_LAUNCH = FIXTURES / "failed-launch.csv"
LENIENT = 'fail-on = "never"\nignore = ["failed-launch"]'


def on_one_file(tool, path):
    return {"before": SOUND, "after": path} if tool == "compare" else {"paths": path}


def outcome(fields):
    return fields["answer"], fields["exit_code"]


@pytest.mark.parametrize(
    ("tool", "args", "arguments"),
    [
        ("check", [BAD], {"paths": BAD}),
        ("check", [BAD, "-v"], {"paths": [str(BAD)], "verbose": True}),
        ("verdict", [SOUND, "--kernel", "gemm"], {"paths": SOUND, "kernels": ["gemm"]}),
        ("compare", [BEFORE, AFTER], {"before": BEFORE, "after": AFTER}),
        ("explain", ["clock-drift"], {"rule": "clock-drift"}),
    ],
)
def test_the_text_and_the_exit_status_are_the_command_s(call, cli, tool, args, arguments):
    printed, result = cli(tool, *args), call(tool, **arguments, max_chars=50_000)
    assert result.content[0].text == f"{printed.out}[exit_code {printed.status}]"
    assert result.structured_content["exit_code"] == printed.status
    assert not result.is_error


@pytest.mark.parametrize("tool", ["check", "verdict"])
@pytest.mark.parametrize(
    ("path", "expected", "first_rule"),
    [
        (SOUND, ("ok", 0), []),
        (FIXTURES / "clock-drift.csv", ("caution", 0), ["clock-drift"]),
        (BAD, ("invalid", 1), ["hit-rate-out-of-range"]),
    ],
)
def test_the_answer_is_the_worst_verdict(ask, tool, path, expected, first_rule):
    fields = ask(tool, paths=path)
    assert outcome(fields) == expected
    assert [doubt["rule"] for doubt in fields["do_not_quote"][:1]] == first_rule


def test_check_names_the_impossible_metric_and_tests_a_claim(ask):
    doubt = ask("check", paths=BAD)["do_not_quote"][0]
    assert (doubt["values"], doubt["kernel"]) == ("lts__t_sector_hit_rate.pct", "softmax")
    assert outcome(ask("check", paths=SOUND, claim_gflops={"gemm": 1e9})) == ("invalid", 1)


def test_a_metric_that_the_file_lacks_is_not_ok(ask):
    assert ask("verdict", paths=SOUND, metrics=["lts__t_tags.sum"])["answer"] == "unchecked"


def test_a_speed_up_and_a_regression(ask):
    fields = ask("compare", before=BEFORE, after=AFTER)
    assert outcome(fields) == ("faster", 0)
    expected = api.compare(BEFORE, AFTER).total.speedup_like_for_like
    assert fields["speedup"] == pytest.approx(expected, rel=1e-3)
    fields = ask("compare", before=AFTER, after=BEFORE, max_slowdown=5)
    assert (*outcome(fields), fields["gate"]) == ("slower", 1, "failed")


def test_an_emptied_kernel_is_no_speed_up(ask):
    fields = ask(
        "compare", before=FIXTURES / "with-store.csv", after=FIXTURES / "without-store.csv"
    )
    assert outcome(fields) == ("inconclusive", 2)
    assert "speedup" not in fields
    assert "work-mismatch" in [doubt.get("rule") for doubt in fields["do_not_quote"]]


def test_an_impossible_time_gives_no_speed_up(ask):
    profile = "gpu__time_duration.sum {} us\ngpc__cycles_elapsed.max {} cycle\n"
    profile += "gpc__cycles_elapsed.avg.per_second 1 Ghz\n"
    before = write("a.txt", profile.format(900, 900_000))
    fields = ask("compare", before=before, after=write("b.txt", profile.format(100, 900_000)))
    assert fields["exit_code"] == 1
    assert "speedup" not in fields


def test_readings_that_are_far_apart_give_no_one_speed_up(ask):
    fields = ask(
        "compare", before=saved("a.csv", timed(*[400] * 4)), after=saved("b.csv", timed(200))
    )
    assert outcome(fields) == ("faster", 0)
    assert "speedup" not in fields
    assert "2.00x to 8.00x" in fields["do_not_quote"][0]["why"]


def test_a_caution_on_a_compared_time_is_listed(ask):
    drifting = FIXTURES / "clock-drift.csv"
    doubts = ask("compare", before=drifting, after=drifting)["do_not_quote"]
    assert ("time", "clock-drift") in [(doubt["values"], doubt.get("rule")) for doubt in doubts]


@pytest.mark.parametrize("config", ["", LENIENT])
@pytest.mark.parametrize("tool", ["check", "verdict", "compare"])
@pytest.mark.parametrize(
    ("content", "code"),
    [
        (fixture("failed-launch.csv"), "run-failed"),
        (fixture("sound.csv") + CRASH, "run-failed"),
        (fixture("permission-denied.log"), "run-failed"),
        (fixture("cut-off.csv"), "cut-off"),
        ("name,price\nsoup,3\n", "not-a-profile"),
    ],
    ids=["failed launch", "crash at the end", "no permission", "cut off", "no profile"],
)
def test_a_failed_run_never_looks_like_success(ask, config, tool, content, code):
    write("ncucheck.toml", config)
    fields = ask(tool, **on_one_file(tool, write("run.csv", content)))
    assert fields["answer"] in ("error", "inconclusive")
    assert fields["exit_code"] != 0
    assert fields["error_code"] == code
    assert "speedup" not in fields


def test_choosing_a_kernel_does_not_hide_another_s_crash(ask):
    fields = ask("verdict", paths=FAILED_LAUNCH, kernels=["scatter"])
    assert (*outcome(fields), fields["error_code"]) == ("error", 2, "run-failed")


def test_one_unusable_file_in_a_folder_spoils_a_speed_up(ask):
    for name, source in {"old/a": BEFORE, "new/a": AFTER, "old/b": SOUND}.items():
        write(f"{name}.csv", source.read_text())
    write("new/b.csv", fixture("cut-off.csv"))
    fields = ask("compare", before="old", after="new")
    assert outcome(fields) == ("error", 2)
    assert "speedup" not in fields


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("check", {}, "usage"),
        ("check", {"paths": []}, "usage"),
        ("check", {"paths": "a\0b"}, "usage"),
        ("check", {"paths": "gone.csv"}, "cannot-read"),
        ("check", {"paths": BAD, "write_baseline": "known.json"}, "usage"),
        ("verdict", {"paths": SOUND, "kernels": ["gone"]}, "nothing-to-check"),
        ("compare", {"before": SOUND, "after": SOUND, "against": "HEAD"}, "usage"),
        ("compare", {"before": SOUND, "after": SOUND, "max_slowdwn": 5}, "usage"),
        ("compare", {"before": SOUND, "after": SOUND, "max_slowdown": -1}, "usage"),
        ("explain", {"rule": "gone"}, "usage"),
        ("measure", {}, "usage"),
    ],
)
def test_a_bad_call_has_the_same_fields(call, tool, arguments, code):
    result = call(tool, **arguments)
    assert result.is_error
    assert outcome(result.structured_content) == ("error", 2)
    assert result.structured_content["error_code"] == code


def test_a_bug_is_an_error_too(ask, monkeypatch):
    monkeypatch.setattr(api, "check", lambda *args, **keywords: 1 / 0)
    fields = ask("check", paths=SOUND)
    assert (*outcome(fields), fields["error_code"]) == ("error", 2, "internal")


def test_the_nearest_config_decides_the_exit_status_but_vouches_for_nothing(ask, monkeypatch):
    write("ncucheck.toml", 'ignore = ["hit-rate-out-of-range"]')
    write("deep/run.csv", BAD.read_text())
    monkeypatch.chdir("deep")
    assert outcome(ask("check", paths="run.csv")) == ("invalid", 0)
    write("ncucheck.toml", 'fail-on = "warn"')
    assert ask("check", paths="run.csv")["error_code"] == "bad-settings"


def test_the_cap_says_what_it_left_out_and_keeps_the_worst(call):
    for number in range(30):
        write(f"runs/{number}.txt", WARNED.read_text())
    write("runs/last.csv", BAD.read_text())
    capped, whole = (call("check", paths="runs", max_chars=n) for n in (2000, 100_000))
    fields, all_fields = capped.structured_content, whole.structured_content
    *kept, notice, _ = capped.content[0].text.splitlines()
    lines = whole.content[0].text.splitlines()[:-1]
    assert kept == lines[: len(kept)]
    assert fields["left_out"] in notice
    assert f" {len(lines) - len(kept)} " in notice
    assert f" {len(all_fields['do_not_quote']) - len(fields['do_not_quote'])} " in notice
    assert fields["do_not_quote"][0]["path"].endswith("last.csv")
    assert "left_out" not in all_fields


def test_one_long_name_cannot_flood_a_reply(call):
    result = call("verdict", paths=SOUND, kernels=["k" * 50_000])
    assert len(result.model_dump_json()) < DEFAULT_MAX_CHARS
    assert result.structured_content["left_out"]


@pytest.mark.slow
@needs_corpus
@pytest.mark.parametrize("tool", ["check", "verdict", "compare"])
def test_replies_on_the_corpus_are_small_and_pass_no_failure(call, tool):
    cases = json.loads((CORPUS / "expected.json").read_text())
    for before, name in pairwise(sorted(cases)):
        sides = {"before": CORPUS / before, "after": CORPUS / name}
        result = call(tool, **(sides if tool == "compare" else {"paths": CORPUS / name}))
        fields = result.structured_content
        assert len(" ".join(result.content[0].text.split())) < 1.2 * DEFAULT_MAX_CHARS, name
        assert len(json.dumps(fields)) < 1.5 * DEFAULT_MAX_CHARS, name
        assert fields.get("error_code") != "internal", name
        if cases[name].get("refused") or "failed-launch" in cases[name].get("errors", []):
            assert fields["exit_code"] != 0, name
