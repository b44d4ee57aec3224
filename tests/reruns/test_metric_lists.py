"""The lists that `ncucheck metrics` prints."""

from tests.support.metrics import DURATION, OCCUPANCY
from tests.support.reruns import A, B, C


def test_the_list_of_metrics_holds_none_that_earlier_versions_lack(cli):
    for flags in ([], ["--cc", "9.0"]):
        names = cli("metrics", *flags).out.strip().split(",")
        assert not [n for n in names if n.startswith(("launch__uses", "launch__sm_count", A))]


def test_one_pass_lists(cli):
    lists = [line.split(",") for line in cli("metrics", "--one-pass", "--cc", "9.0").out.split()]
    assert [names[0] for names in lists[:2]] == [A, B]
    assert (
        cli("metrics", "--one-pass", "--cc", "9.0", "--format", "json").json["metric_lists"]
        == lists
    )
    assert cli("metrics", "--one-pass").out.startswith(C)
    only = cli("metrics", "--one-pass", "--for", "occupancy-out-of-range").out
    assert only.startswith(f"{OCCUPANCY},{DURATION},")
    refused = cli("metrics", "--one-pass", "--cc", "6.1")
    assert refused.status == 2
    assert "from 7.0" in refused.err
