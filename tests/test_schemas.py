"""Every command's JSON keeps to its published schema, and has no field that the schema lacks."""

import re
from functools import cache
from itertools import pairwise

import jsonschema
import pytest
from referencing import Registry, Resource

from ncucheck.base.documents import schema
from ncucheck.base.errors import ErrorCode
from tests.measuring.conftest import bench  # noqa: F401
from tests.support.paths import AFTER, BAD, BEFORE, CORPUS, FIXTURES, RELEASED, ROOT, SOUND
from tests.support.profiles import fixture, write
from tests.support.surface import JSON_COMMANDS, KEYED_BY_DATA
from tests.support.tools import PRINTING_COMMANDS, needs_corpus

OUTPUTS = [*PRINTING_COMMANDS, "error"]
PROFILES = sorted(FIXTURES.glob("*.*"))
READING_COMMANDS = ["check", "verdict", "export", "roofline", "peak", "compare"]
SAMPLES = {**JSON_COMMANDS, "measure": ["--dry-run", "./app"]}
MOST_ENTRIES = 12  # of a list in a corpus file's output; jsonschema would take minutes on all


def objects_in(value):
    """Every dict in a JSON document."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


def closed(name):
    """A published schema, changed to refuse any field that it does not describe."""
    document = schema(name)
    values = [document]
    for node in objects_in(document):
        values += node.get("properties", {}).values()
        values += [node["items"]] if "items" in node else []
    for value in values:
        value["unevaluatedProperties"] = False
    return document


@cache
def validator(name, load=closed):
    resources = [(f"{each}.schema.json", Resource.from_contents(load(each))) for each in OUTPUTS]
    registry = Registry().with_resources(resources).crawl()
    return jsonschema.Draft202012Validator(load(name), registry=registry)


def faults(name, document):
    errors = validator(name).iter_errors(document)
    return [f"{error.json_path}: {error.message[:300]}" for error in errors]


@pytest.fixture
def valid(cli):
    """Run a command, hold its JSON to its schema, and return it."""

    def run(command, *args):
        document = cli(command, "--format", "json", *args).json
        assert faults(command, document) == []
        return document

    return run


@pytest.mark.parametrize("name", OUTPUTS)
def test_every_command_has_a_schema_that_gives_each_field_a_type(name):
    jsonschema.Draft202012Validator.check_schema(schema(name))
    for node in objects_in(schema(name)):
        for field, described in node.get("properties", {}).items():
            assert described.keys() & {"type", "$ref", "anyOf"}, field
            assert described.get("type") != "array" or "items" in described, field


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_a_new_field_is_allowed_to_users_and_fails_these_tests(valid, command):
    document = valid(command, *SAMPLES[command])
    assert not document.get("error")
    for record in {tuple(record): record for record in objects_in(document)}.values():
        record["new_field"] = 1
        validator(command, schema).validate(document)
        # These are keyed by data, so that any name is described.
        parents = objects_in(document)
        is_map = any(p.get(k) is record for p in parents for k in KEYED_BY_DATA)
        assert is_map or faults(command, document), list(record)
        del record["new_field"]


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_a_missing_field_is_refused(valid, command):
    document = valid(command, *SAMPLES[command])
    for field in document:
        rest = {name: value for name, value in document.items() if name != field}
        assert faults(command, rest), field


@pytest.mark.parametrize("command", PRINTING_COMMANDS)
def test_the_bare_error(valid, command):
    document = valid(command, "--no-such-flag")
    assert faults("error", document) == []
    assert validator("error", schema).is_valid(document | {"new_field": 1})
    assert not validator("error", schema).is_valid(document | {"error": None})


def test_every_error_code_is_listed():
    assert schema("check")["$defs"]["error_code"]["examples"] == list(ErrorCode)


@pytest.mark.parametrize("command", READING_COMMANDS)
def test_each_fixture(valid, command):
    documents = [valid(command, path) for path in [*PROFILES, FIXTURES, "gone.csv"]]
    assert {bool(document.get("error")) for document in documents} == {True, False}


def test_pairs_of_fixtures(valid):
    pairs = [*pairwise(PROFILES), (BEFORE, AFTER), (AFTER, BEFORE), (SOUND, SOUND)]
    documents = [valid("compare", *pair, "--max-slowdown", 5) for pair in pairs]
    answers = {document["answer"] for document in documents}
    assert answers == {"faster", "slower", "same", "inconclusive"}


def test_series_and_folders(valid):
    assert len(valid("compare", BEFORE, AFTER, BEFORE)["steps"]) == 3
    assert len(valid("compare", BEFORE, "gone.csv", AFTER)["steps"]) == 3
    for name, profile in {"old/a": BEFORE, "new/a": AFTER, "old/b": BAD, "new/c": SOUND}.items():
        write(f"{name}.csv", fixture(profile.name))
    assert valid("compare", "old", "new")["unpaired_after"]
    runs = [write(f"runs/{number}.csv", SOUND.read_text()) for number in range(3)]
    assert valid("compare", "runs", runs[0], "--repeats", "--total")["totals"]


@pytest.mark.parametrize(
    ("args", "field"),
    [
        (["check", SOUND, "--claim-gflops", "1e9", "--expect-clock-mhz", 5], "findings"),
        (["verdict", BAD, FIXTURES / "l2-hit-rate-rerun.csv", "--metric", "*"], "workloads"),
        (["verdict", SOUND, SOUND, "--repeats", "--metric", "lts__t_tags.sum"], "workloads"),
        (["roofline", BEFORE, AFTER, "--roofs", RELEASED / "roofs.json"], "comparisons"),
        (["roofline", "--points", RELEASED / "points.json"], "points"),
        (["roofline", FIXTURES / "with-store.csv", "--type", "instructions"], "instruction_points"),
        (["peak", "--cc", 9, "--sm-count", 100, "--clock-mhz", 1000], "gpus"),
        (["metrics", "--one-pass", "--cc", 9], "metric_lists"),
    ],
)
def test_the_flags_that_change_the_json(valid, args, field):
    assert valid(*args)[field]


def test_every_known_gpu(valid):
    names = valid("peak", "--list")["names"]
    assert len(valid("peak", *names)["gpus"]) == len(names)


def test_measurements(valid, bench):  # noqa: F811
    assert valid("measure", "--runs", 2, "-o", "one", "./app")["parts"]
    assert valid("check", "one")["files"]
    sides = ["--before", "./app", "--after", "./app"]
    assert valid("measure", "--runs", 1, *sides)["answer"] == "same"
    bench.program("crash", "softmax 400", then="exit 3")
    assert valid("measure", "./crash")["error_code"] == "run-failed"


def test_the_manual_s_example_validates(cli):
    write("result.json", cli("compare", BEFORE, AFTER, "--format", "json").out)
    code = re.search("```python\n(.*?)```", (ROOT / "docs" / "agents.md").read_text(), re.DOTALL)[1]
    exec(code, {})
    write("result.json", cli("verdict", BEFORE, "--format", "json").out)
    with pytest.raises(jsonschema.ValidationError):
        exec(code, {})


def shortened(value):
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value[:: len(value) // MOST_ENTRIES + 1]]
    return value


@pytest.mark.slow
@needs_corpus
@pytest.mark.parametrize("command", READING_COMMANDS)
@pytest.mark.parametrize("folder", ["small", "options", "text", "reports"])
def test_the_corpus(cli, command, folder):
    paths = sorted((CORPUS / folder).iterdir())
    assert paths
    # Neighbours by name are often versions of one program.
    for args in pairwise(paths) if command == "compare" else zip(paths):
        document = cli(command, *args, "--format", "json").json
        assert faults(command, shortened(document)) == [], args
