"""Marks that ncucheck's reports carry, so that a saved one is not taken for a profile.

They are fixed parts of the formats. The writers take them from here, and no message is one.
"""

import re

JUNIT_NAME = "ncucheck"
PAGE_TITLE_START = "<title>ncucheck"
METHODS_START = "Profiled with NVIDIA Nsight Compute"
MARK = re.compile(
    rf'<testsuites name="{JUNIT_NAME}"'
    rf"|.{{0,300}}: {METHODS_START}"
    r"|::\w+ .*title=ncucheck"
    r"|.{0,300}\b(?:error|warning|note|unchecked)\[[a-z0-9-]+\]"
)


def finding_tag(level: str, rule: str) -> str:
    return f"{level}[{rule}]"
