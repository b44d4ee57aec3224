"""A built-in rule has the shared thresholds that it uses, and no others."""

import pytest

from ncucheck.engine import catalogue
from tests.support.profiles import write

RULE = """
format = 1
id = "few-reads"
summary = "Few reads"
why = "Unlike dram_bound_percent, this is about small kernels."
remedy = "{remedy}"
# few_sectors would be too high here.
metrics = {{ reads = "lts__t_sectors_op_read.sum" }}
level = [{{ severity = "note", when = "{when}", message = "Few reads" }}]
example = [
    {{ outcome = "note", profile = "lts__t_sectors_op_read.sum 1" }},
    {{ outcome = "passed", profile = "lts__t_sectors_op_read.sum 5000" }},
]
"""


@pytest.mark.parametrize(
    ("when", "remedy", "thresholds"),
    [
        ("reads < 5", "Read more.", {}),
        ("reads < few_sectors", "Read more.", {"few_sectors": 7}),
        ("reads < 5", "Read {few_sectors} sectors.", {"few_sectors": 7}),
    ],
)
def test_only_an_expression_or_a_template_brings_one_in(
    monkeypatch, tmp_path, when, remedy, thresholds
):
    shared = {"few_sectors": 7, "dram_bound_percent": 60}
    monkeypatch.setattr(catalogue, "shared_thresholds", lambda: shared)
    monkeypatch.setattr(catalogue, "builtin_folder", tmp_path.resolve)
    path = tmp_path / write("few-reads.toml", RULE.format(when=when, remedy=remedy))
    assert catalogue.load_rules([path])["few-reads"].thresholds == thresholds
