"""Every result is frozen plain data."""

import dataclasses
import pickle

import numpy as np
import pytest

import ncucheck
from ncucheck import api
from ncucheck.base.records import INTERNAL
from ncucheck.model.profile import Profile
from tests.support.paths import AFTER, BAD, BEFORE, FIXTURES

# Between them: findings, reruns, a value measured again, and files that cannot be read.
PATHS = [BAD, FIXTURES / "l2-hit-rate-rerun.csv", FIXTURES / "cut-off.csv", "gone.csv"]
RESULTS = {
    "check": lambda: ncucheck.check(PATHS),
    "verdict": lambda: ncucheck.verdict(PATHS),
    "roofline": lambda: api.roofline([str(BEFORE), str(AFTER), "gone.csv"], api.configure()),
    "peak": lambda: api.peak(["A100-SXM4-40GB"], api.configure())[0],
    "load": lambda: ncucheck.load(BAD),
}


@pytest.fixture(params=RESULTS)
def result(request):
    return RESULTS[request.param]()


def records_in(value):
    """Each dataclass that a result publishes, at any depth."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from records_in(item)
    elif dataclasses.is_dataclass(value):
        yield value
        for field in dataclasses.fields(value):
            if field.metadata != INTERNAL:
                yield from records_in(getattr(value, field.name))


def test_a_result_survives_pickle(result):
    copy = pickle.loads(pickle.dumps(result))
    assert type(copy) is type(result)
    # Unlike ==, this takes nan as equal to nan, and looks into arrays.
    np.testing.assert_equal(dataclasses.asdict(copy), dataclasses.asdict(result))


@pytest.mark.parametrize("name", ["check", "verdict"])
def test_an_unpickled_result_still_works(name):
    result = RESULTS[name]()
    copy = pickle.loads(pickle.dumps(result))
    assert copy.exit_code == 2
    assert copy.to_dataframe().to_csv() == result.to_dataframe().to_csv()
    assert copy._repr_html_() == result._repr_html_()


def test_an_unpickled_profile_can_be_checked():
    copy = pickle.loads(pickle.dumps(ncucheck.load(BAD)))
    assert ncucheck.check(copy).findings[0].message == "L2 Hit Rate is 127.4%, which is impossible"


def test_no_field_of_a_result_can_be_assigned(result):
    # A profile's launches and cells are not public.
    records = [result] if isinstance(result, Profile) else list(records_in(result))
    assert records
    for record in records:
        for field in dataclasses.fields(record):
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(record, field.name, None)
