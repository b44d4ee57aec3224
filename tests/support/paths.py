"""Where the project's files are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
CORPUS = Path(os.environ.get("NCUCHECK_CORPUS", ROOT.parent / "shared" / "corpus"))
RELEASED = ROOT / "tests" / "released"
BAD = FIXTURES / "l2-hit-rate.csv"
SOUND = FIXTURES / "sound.csv"
BEFORE = FIXTURES / "roofline-before.csv"
AFTER = FIXTURES / "roofline-after.csv"
WARNED = FIXTURES / "small-grid.txt"


def real_report(name):
    return CORPUS / "reports" / f"{name}.ncu-rep"
