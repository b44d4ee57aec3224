"""Gathers what the report page shows."""

from collections.abc import Collection
from dataclasses import replace

from ncucheck.base.errors import InputError, collecting
from ncucheck.engine.rule import Rule
from ncucheck.model.overview import Clocks, Overview, ProfileOverview
from ncucheck.model.report import Report
from ncucheck.model.verdicts import ProfileVerdicts
from ncucheck.quantities import Quantities
from ncucheck.quantities.core import median, only_where
from ncucheck.roofline.building import roofline_of
from ncucheck.uncertainty.runs import Runs
from ncucheck.verdicts.applicable_findings import ApplicableFindings
from ncucheck.verdicts.remeasured import with_remeasured
from ncucheck.verdicts.workloads import judge


def _clocks(q: Quantities) -> Clocks:
    mhz = only_where(q.usable & q.included, q["sm_clock"] / 1e6)
    return Clocks(mhz, q["is_long"] == 1, median(q["rated_clock"]) / 1e6)


def overview_of(report: Report, read: list[Quantities], rules: Collection[Rule]) -> Overview:
    """Add the verdicts and rooflines to a check's report.

    Pass all of the config's rules: switching one off does not make a value fit to quote.
    """
    errors: dict[str, InputError] = {}
    judged: list[tuple[ProfileVerdicts, Quantities]] = []
    applicable: list[ApplicableFindings] = []
    profiles = {}
    for q in read:
        with collecting(errors, q.profile.path):  # a page must not change the check's result
            findings = ApplicableFindings(q, rules)
            gpus = [str(name) for name in dict.fromkeys(q["device"].tolist()) if name]
            profiles[q.profile.path] = ProfileOverview(gpus, clocks=_clocks(q))
            judged.append((judge(Runs([q]), findings), q))
            applicable.append(findings)
    for verdicts in with_remeasured(judged):
        path = verdicts.paths[0]
        profiles[path] = replace(
            profiles[path], workloads=verdicts.workloads, methods=verdicts.methods
        )
    profiles |= {path: ProfileOverview(error=error.cause) for path, error in errors.items()}
    return Overview(report, profiles, roofline_of(applicable))
