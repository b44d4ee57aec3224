"""Each workload of some profiles on the roofline, under its GPU's roofs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ncucheck.base.errors import ErrorCode, InputError, UserError, collecting, naming
from ncucheck.base.formatting import first_few
from ncucheck.checking.assessment import quantities_of
from ncucheck.config.config import Config
from ncucheck.engine.rule import needs_of
from ncucheck.model.files import Inputs
from ncucheck.model.roofline import (
    FLOPS,
    INSTRUCTIONS,
    INTEGER,
    WORK_NAMES,
    Point,
    Roof,
    Roofline,
    Workload,
)
from ncucheck.nsight.kernel_names import any_kernel_matches, distinct_names, short_kernel
from ncucheck.quantities import Quantities
from ncucheck.quantities.compute.tensor import IDLE_PIPE_PERCENT
from ncucheck.quantities.core import quietly
from ncucheck.quantities.workloads import find_workloads, launch_times
from ncucheck.reruns.planning import rerun_for
from ncucheck.roofline.custom import read_points, read_roofs
from ncucheck.roofline.points import LEVELS, PointBuilder
from ncucheck.roofline.steps import with_steps
from ncucheck.verdicts.applicable_findings import ApplicableFindings

# Without the tensor pipe and the GPU, a matrix kernel would be drawn by its few FP32 instructions.
LEAST_COUNTERS = (
    *("fp16_flops", "fp32_flops", "fp64_flops", "fp32_peak", "fp64_peak", "tensor_share"),
    *("gpu", "sm_count", "dram_bandwidth", "dram_peak", "duration", "instructions"),
)
COUNTED_BY = {FLOPS: "any_flops", INSTRUCTIONS: "instruction_rate", INTEGER: "integer_rate"}
ROOF_NAMES = {INSTRUCTIONS: "Issue limit"}
WORK_ORDER = (FLOPS, INSTRUCTIONS, INTEGER)
NO_ORDER = "A folder's profiles have no order. For speed-ups, name each of them, oldest first."
SAME_ROOF = 0.02  # roofs nearer than this are drawn as one


@dataclass(frozen=True)
class Selection:
    kernels: Sequence[str] = ()
    nvtx: str | None = None
    work: str | None = None  # what the user wants counted, which the files must then have

    def has(self, kernel: str, nvtx: str) -> bool:
        in_range = self.nvtx is None or f"/{self.nvtx}/" in f"/{nvtx}/"
        return in_range and (not self.kernels or any_kernel_matches(kernel, self.kernels))


def _why_no_flops(q: Quantities, row: int) -> str:
    if q["tensor_type_is_ruled_out"][row] == 1:
        return "the file rules out the stated type of its tensor work"
    if q["tensor_busy"][row] > IDLE_PIPE_PERCENT:
        return "its tensor work is not counted and cannot be estimated"
    if q["total_flops"][row] == 0:
        return "its counters show no floating-point or tensor work"
    if q["counted_flops"][row] == 0:
        return "its FLOP counters are all 0"
    return "it has no FLOP counters"


def _why_not_drawn(q: Quantities, row: int, points: list[Point]) -> str | None:
    if any(0 < point.intensity < math.inf for point in points):
        return None
    if points:
        return "it moved no bytes, so it has no intensity"
    if not q.usable[row]:
        return "the launch failed"
    if not any(q[f"{level}_bandwidth"][row] >= 0 for level in LEVELS):
        return "it has no counter of memory traffic"
    return f"{_why_no_flops(q, row)}, and the file has no instruction count"


def _tensor_type_notes(q: Quantities, workloads: list[Workload]) -> list[str]:
    """Say where the files contradict --tensor-type."""
    stated = q.expected.tensor_type
    if not stated:
        return []
    kernels: dict[str, list[str]] = {}
    for workload in workloads:
        row = workload.points[0].launch if workload.points else workload.launch_indexes[0]
        counted = str(q["tensor_type"][row]) if q["tensor_ops"][row] > 0 else ""
        if q["tensor_type_is_ruled_out"][row] == 1:
            fact = f"the types that fit are {q['fitting_tensor_types'][row]}"
        elif counted and stated not in counted.split("/"):
            fact = f"ncu counted the work as {counted}, and that count is used"
        else:
            continue
        kernels.setdefault(fact, []).append(short_kernel(workload.kernel))
    return [
        f"{q.profile.path} rules out --tensor-type {stated} for "
        f"{first_few(list(dict.fromkeys(names)), 3)}: {fact}"
        for fact, names in kernels.items()
    ]


def _workloads(builder: PointBuilder, selection: Selection) -> list[Workload]:
    q, times = builder.q, launch_times(builder.q)
    whole_time = float(times.sum())
    workloads = []
    for every_row in find_workloads(q).rows:
        launches = ((row, q.launches[row]) for row in every_row if q.included[row])
        rows = [row for row, launch in launches if selection.has(launch.kernel, launch.nvtx)]
        if not rows:
            continue
        # One real launch stands for the rest, so that its values agree with one another.
        by_time = sorted(rows, key=times.__getitem__)
        middle = (len(rows) - 1) // 2
        nearest = by_time[middle:] + by_time[:middle][::-1]
        points = next(filter(None, map(builder.points, nearest)), [])
        row = points[0].launch if points else rows[0]
        workload = Workload(
            q.profile.path,
            q.launches[row].kernel,
            rows,
            float(times[rows].sum() / whole_time) if whole_time else math.nan,
            sorted(points, key=lambda point: (WORK_ORDER.index(point.work), -point.gflops)),
            _why_not_drawn(q, row, points),
            None if any(point.work == FLOPS for point in points) else _why_no_flops(q, row),
            gpu=str(q["device"][row]),
            launches=int(q.invocations[rows].sum()),
            nvtx=list(
                dict.fromkeys(q.launches[index].nvtx for index in rows if q.launches[index].nvtx)
            ),
            sm_count=float(q["sm_count"][row]),
            clock_mhz=float(q["roof_clock"][row] / 1e6),
        )
        workloads.append(workload)
    return sorted(workloads, key=lambda workload: -np.fmax(workload.time_share, 0))


def _roofs(q: Quantities, workloads: list[Workload]) -> list[Roof]:
    """List the roofs at the clock of the longest launch, which is measured most reliably."""
    roofs: dict[tuple[str, str, str], Roof] = {}
    placed = [(point, workload) for workload in workloads for point in workload.points]
    for point, workload in sorted(placed, key=lambda pair: np.fmax(pair[0].duration_ns, 0)):
        rated_mhz = float(q["rated_clock"][point.launch] / 1e6)
        rated_dram = float(q["rated_dram_peak"][point.launch] / 1e9)
        for kind, source, value in (
            (point.precision, "measured", point.roof_gflops),
            (point.precision, "rated", point.rated_roof_gflops),
            (point.level, "measured", point.roof_gbps),
            (point.level, "rated", rated_dram if point.level == "dram" else math.nan),
        ):
            is_compute = kind == point.precision
            name = ROOF_NAMES.get(kind, point.type_name if is_compute else kind.upper())
            mhz = rated_mhz if source == "rated" else workload.clock_mhz
            if 0 < value < math.inf:
                origin = workload.sm_count, mhz, workload.gpu, [workload.path]
                roofs[workload.gpu, name, source] = Roof(
                    name, kind, is_compute, value, source, *origin, point.rate_unit
                )
    return list(roofs.values())


def _merged(roofs: Iterable[Roof]) -> list[Roof]:
    """Merge the roofs of several profiles that are nearly the same."""
    drawn: list[Roof] = []
    for roof in roofs:
        for place, other in enumerate(drawn):
            is_alike = (other.gpu, other.name, other.source) == (roof.gpu, roof.name, roof.source)
            if is_alike and math.isclose(other.value, roof.value, rel_tol=SAME_ROOF):
                drawn[place] = replace(other, paths=other.paths + roof.paths)
                break
        else:
            drawn.append(roof)
    return drawn


def _lack_of_counters(q: Quantities, work: str | None) -> str | None:
    """Say which metrics to collect, unless the file has them, even as zeros."""
    counted = COUNTED_BY[work or FLOPS]
    if (~np.isnan(q[counted] + q["dram_bandwidth"]) & q.usable).any():
        return None
    metrics = [need for name in (*LEAST_COUNTERS, counted) for need in needs_of(name)]
    command = rerun_for(q.launches[0], q["cc"][0], metrics, q["is_mig_slice"][0] == 1).command
    what = WORK_NAMES[work] if work else "FLOPs or instructions"
    return f"a roofline needs counts of DRAM traffic and of {what}; collect them with: {command}"


def _profile_roofline(
    findings: ApplicableFindings, selection: Selection, every_launch: bool = False
) -> Roofline:
    """Place one profile. Raises InputError if it has no counters to place anything by."""
    q, builder = findings.q, PointBuilder(findings)
    workloads = _workloads(builder, selection)
    rows = sorted(row for workload in workloads for row in workload.launch_indexes)
    unplaced = [workload for workload in workloads if not workload.points]
    is_bare = len(unplaced) == len(workloads) and not any(map(builder.points, range(q.count)))
    if (is_bare or selection.work) and (lack := _lack_of_counters(q, selection.work)):
        raise InputError(lack, code=ErrorCode.MISSING_METRIC)
    omitted = []
    if unplaced:
        count = sum(len(workload.launch_indexes) for workload in unplaced)
        reasons = "; or ".join(dict.fromkeys(str(workload.not_drawn) for workload in unplaced))
        omitted.append(f"{q.profile.path}: no point for {count} of {len(rows)} launches: {reasons}")
    points = [point for row in rows for point in builder.points(row)] if every_launch else []
    notes = _tensor_type_notes(q, workloads)
    return Roofline(workloads, _roofs(q, workloads), points=points, omitted=omitted, notes=notes)


def _joined(parts: Sequence[Roofline]) -> Roofline:
    workloads = [workload for part in parts for workload in part.workloads]
    # A user's own point has its name already.
    names = distinct_names(workload.kernel for workload in workloads if not workload.name)
    return Roofline(
        [replace(w, name=w.name or names[w.kernel] or "(unnamed)") for w in workloads],
        _merged(roof for part in parts for roof in part.roofs),
        points=[point for part in parts for point in part.points],
        omitted=[line for part in parts for line in part.omitted],
        notes=[line for part in parts for line in part.notes],
    )


def roofline_of(profiles: Sequence[ApplicableFindings]) -> Roofline:
    """Place profiles that are in no order of time. One with no counters is named in `omitted`."""
    parts = []
    for findings in profiles:
        try:
            with naming(findings.q.profile.path), quietly():
                parts.append(_profile_roofline(findings, Selection()))
        except InputError as error:
            parts.append(Roofline(omitted=[str(error)]))
    return _joined(parts)


def roofline_with(
    inputs: Inputs,
    config: Config,
    selection: Selection,
    roofs: Path | None,
    points: Path | None,
    every_launch: bool,
    is_series: bool,
) -> Roofline:
    """Place profiles with the user's own roofs and points. A series is given oldest first."""
    errors: dict[str, InputError] = {}
    parts, series = [], []
    for profile in inputs.profiles:
        with collecting(errors, profile.path), quietly():
            findings = ApplicableFindings(quantities_of(profile, config), config.rules.values())
            parts.append(_profile_roofline(findings, selection, every_launch))
            if any(workload.points for workload in parts[-1].workloads):
                series.append(profile)
    custom_roofs = read_roofs(roofs) if roofs else []
    stated = read_points(points, custom_roofs) if points else []
    stated = [workload for workload in stated if selection.has(workload.kernel, "")]
    stated_points = sorted((workload.points[0] for workload in stated), key=lambda p: p.launch)
    is_narrowed = selection.kernels or selection.nvtx is not None
    if is_narrowed and (parts or points) and not (series or stated):
        raise UserError("no point is left after --kernel and --nvtx", ErrorCode.NOTHING_TO_CHECK)
    roofline = _joined([*parts, Roofline(stated, points=stated_points)])
    roofline = replace(
        roofline,
        roofs=roofline.roofs + custom_roofs,
        files=inputs.with_errors(errors).files,
        passed_over=inputs.passed_over,
    )
    if len(series) > 1 and not is_series:
        return replace(roofline, notes=[*roofline.notes, NO_ORDER])
    with quietly():
        return with_steps(roofline, series, config)
