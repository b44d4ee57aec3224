"""Roofs and points from a user's own JSON files, for any device."""

import math
from dataclasses import replace
from pathlib import Path

from ncucheck.base.documents import read_document, validate
from ncucheck.base.formatting import printable
from ncucheck.model.report import Remark
from ncucheck.model.roofline import Point, Roof, Workload
from ncucheck.roofline.points import with_bound


def read_roofs(path: Path) -> list[Roof]:
    data = read_document(path, is_json=True)
    validate(data, "roofs", path)
    return [
        *(
            Roof(r["name"], r.get("precision", ""), True, r["gflops"])
            for r in data.get("compute", ())
        ),
        *(Roof(r["name"], r.get("level", ""), False, r["gbps"]) for r in data.get("memory", ())),
    ]


def read_points(path: Path, roofs: list[Roof]) -> list[Workload]:
    """Read points for any device, each under the highest custom roofs that apply to it."""
    data = read_document(path, is_json=True)
    data = {"points": data} if isinstance(data, list) else data
    validate(data, "points", path)

    def highest(is_compute: bool, kind: str) -> float:
        fitting = (r.value for r in roofs if r.is_compute == is_compute and r.kind in ("", kind))
        return max(fitting, default=math.nan)

    points = []
    for index, entry in enumerate(data["points"]):
        precision, level = entry.get("precision", "fp32"), entry.get("level", "dram")
        point = Point(
            str(path),
            entry["name"],
            index,
            precision,
            level,
            gflops=entry["flops"] / entry["seconds"] / 1e9,
            intensity=entry["flops"] / entry["bytes"],
            duration_ns=entry["seconds"] * 1e9,
            roof_gflops=highest(True, precision),
            roof_gbps=highest(False, level),
            notes=[Remark("stated by the user, not checked")],
        )
        (point,) = with_bound([point])
        if roofs and math.isnan(point.roof_gflops + point.roof_gbps):
            kind = precision if math.isnan(point.roof_gflops) else level
            lacking = Remark(f"no roof is given for {kind}, so its headroom may be less")
            point = replace(point, doubts=[*point.doubts, lacking])
        points.append(point)
    total = sum(point.duration_ns for point in points)
    points.sort(key=lambda point: -point.duration_ns)
    return [
        Workload(p.path, p.kernel, [p.launch], p.duration_ns / total, [p], name=printable(p.kernel))
        for p in points
    ]
