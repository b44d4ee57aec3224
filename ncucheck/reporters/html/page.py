"""A self-contained page: its frame, style sheets and scripts."""

import json
from collections.abc import Sequence
from pathlib import Path

from ncucheck.reporters.html.markup import escaped

ASSETS = Path(__file__).parent / "assets"
# Vega compiles its expressions with Function(); nothing may be fetched.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:"
)


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def data_script(kind: str, content: object) -> str:
    data = json.dumps(content, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{data}</script>'


def _chart_library() -> str:
    import vl_convert  # a page with no roofline does without it

    library = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    return library.replace("</script", "<\\/script")


def page(title: str, body: str, parts: Sequence[str] = ("roofline",)) -> str:
    """Build a whole page. Each of `parts` names a style sheet and a script among the assets."""
    styles = "".join(asset(f"{part}.css") for part in ("page", *parts))
    scripts = [_chart_library()] if "roofline" in parts else []
    scripts += [asset(f"{part}.js") for part in (*parts, "page")]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>{escaped(title)}</title><style>{styles}</style>"
        f"</head>\n<body>{body}\n"
        + "".join(f"<script>{script}</script>\n" for script in scripts)
        + "</body></html>\n"
    )
