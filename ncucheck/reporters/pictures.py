"""Turns Vega-Lite specifications into SVG or PNG.

The converter embeds V8, which aborts its whole process if it cannot reserve its address space. So
it gets a process of its own.
"""

import json
import re
import subprocess
import sys
from typing import Any

from ncucheck.base.errors import ErrorCode, UserError

SIZE = re.compile(r'width="([0-9]+)" height="([0-9]+)"')
CLIP_NAME = re.compile(r'(?:<clipPath id="|clip-path="url\(#)clip')  # each picture counts from 1
CONVERTER = """
import json, sys, vl_convert
specs = json.load(sys.stdin)
json.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in specs], sys.stdout)
"""


def _memory_is_limited() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _converted(specs: list[dict[str, Any]]) -> list[str]:
    command = [sys.executable, "-P", "-c", CONVERTER]
    done = subprocess.run(command, input=json.dumps(specs).encode(), capture_output=True)
    if done.returncode == 0:
        return list(json.loads(done.stdout))
    error_lines = done.stderr.decode(errors="replace").strip().splitlines() or ["no message"]
    cause = f"the chart library failed ({error_lines[-1][:200]})"
    if _memory_is_limited():
        cause = (
            "the chart library reserves more address space than ulimit -v allows; "
            "write an HTML page instead, or draw it where there is no such limit"
        )
    raise UserError(f"cannot draw the picture: {cause}", ErrorCode.CANNOT_WRITE)


def _stacked(pictures: list[str]) -> str:
    """Set some SVG pictures one above the other."""
    parts, width, height = [], 0, 0
    for number, picture in enumerate(pictures):
        picture = CLIP_NAME.sub(rf"\g<0>{number}-", picture)
        picture_width, picture_height = map(int, SIZE.findall(picture)[0])
        parts.append(f'<g transform="translate(0,{height})">{picture}</g>')
        width, height = max(width, picture_width), height + picture_height
    size = f'width="{width}" height="{height}"'
    paper = f'<rect {size} fill="white"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{paper}{"".join(parts)}</svg>'


def as_picture(specs: list[dict[str, Any]], kind: str) -> bytes:
    """Draw some charts, one above the other. `kind` is svg or png."""
    import vl_convert

    pictures = _converted(specs)
    svg = pictures[0] if len(pictures) == 1 else _stacked(pictures)
    return svg.encode() if kind == "svg" else vl_convert.svg_to_png(svg, scale=3)
