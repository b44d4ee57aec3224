"""Names what a file is when it holds no ncu results, and what to do about it."""

import re

from ncucheck.base.errors import ErrorCode, ForeignFile, InputError
from ncucheck.base.own_output import MARK
from ncucheck.nsight.failures import CAUSES, DRIVER_HEADING, known_failure
from ncucheck.readers.document import Document
from ncucheck.readers.remains import first_remains
from ncucheck.readers.source import Numbered

AMD_COUNTERS = r"\b(?:SQ_(?:INSTS|WAVES)\w*|TCC_\w+|GRBM_\w+)\b"
AMD = "AMD rocprof output; ncucheck reads only NVIDIA Nsight Compute profiles"
LFS_POINTER = "version https://git-lfs"
OTHER_TOOLS = [
    (
        r"NVPROF is profiling|^==[0-9]+== (?:Profiling|Metric|Event) result"
        r"|Invocations\W+(?:Metric Name\W+Metric Description|Event Name)"
        r"|Type\W+Time\(%\)\W+Time\W+Calls",
        "nvprof output, not Nsight Compute; profile again with ncu",
    ),
    (
        r"Time ?\(%\)\W+Total Time|Start ?\(\w+\)\W+Duration ?\(\w+\)",
        "Nsight Systems (nsys) output, which has no hardware counters; profile again with ncu",
    ),
    (
        r"Intel\W*(?:R\W*)?Advisor|Self GFLOPS",
        "Intel Advisor output; to chart its values, use ncucheck roofline --points",
    ),
    (rf"{AMD_COUNTERS}|Dispatch_ID\W+\w*|\bHBMBw\b|KernelName\W+gpu-id", AMD),
]
# ncu's output, so never passed over as foreign, but with no metrics that can be read.
OTHER_PAGES = [
    (
        r'^"ID","Process ID"(?:,"P|,?"?$)|Process ID\W+Process Name\W+Host Name',
        "the header lacks ncu's metric columns: the file is cut off or edited; export it again",
    ),
    (
        r'^"[0-9]+","[0-9]+",".*","\([0-9]+, [0-9]+, [0-9]+\)","\(',
        'rows of an ncu CSV with no header; put back the line that starts with "ID"',
    ),
    (r"^\[[0-9]+\] \S+@[0-9.]+$", "no launches follow the process line: the file is cut off"),
    (
        r'^"?(?:#\W+)?(?:Address|Line No)\W+Source\W.*(?:Sampl|Instructions|Address)'
        r'|^"Address","Source"',
        "ncu's source page, which has no launch metrics; export --page raw instead",
    ),
    (
        r"^\W*(?:Launch|Session) Attribute",
        "ncu's session page by itself, with no metrics; add the output of --page raw",
    ),
]
OWN_OUTPUT = "ncucheck's own output, not a profile"
CONTAINERS = [
    (
        rb"PK\x03\x04.*(?:xl/workbook|xl/worksheets/|opendocument\.spreadsheet)|\xd0\xcf\x11\xe0",
        "a workbook, which ncucheck does not open; save the sheet as CSV and check that",
    ),
    (
        rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh[1-9]1AY|.{257}ustar[\0 ]",
        "an archive, which ncucheck does not open; unpack it and check the files",
    ),
]


def refuse_containers(head: bytes) -> None:
    for pattern, cause in CONTAINERS:
        if re.match(pattern, head, re.DOTALL):
            raise ForeignFile(cause)


def refuse_other_tools(head: list[str]) -> None:
    """Raise if the first lines are another profiler's."""
    text = "\n".join(head)
    if text.startswith(LFS_POINTER):
        raise InputError("a Git LFS pointer, not the profile itself; run git lfs pull")
    for pattern, cause in OTHER_TOOLS:
        if re.search(pattern, text, re.IGNORECASE | re.MULTILINE):
            raise ForeignFile(cause)


def refuse_own_output(head: list[str], lines: list[Numbered]) -> None:
    """Raise if a text is a report of ncucheck's, and not a write-up that quotes one."""
    has_title = any(re.match(r"#+ (?!ncucheck)", line) for line in head)
    if not has_title and any(MARK.match(line) for _, line in lines[:40] + lines[-40:]):
        raise ForeignFile(OWN_OUTPUT)


def refuse_other_counters(metrics: list[str]) -> None:
    """Raise if a table under ncu's header holds another vendor's counters."""
    if re.search(AMD_COUNTERS, " ".join(metrics)):
        raise ForeignFile(AMD)


def no_results(
    document: Document, head: list[str], unread: list[Numbered], is_json: bool
) -> InputError:
    log = document.log
    errors = [(text, line) for kind, text, line in log.messages if kind == "ERROR"]
    if failure := known_failure([text for _, text, _ in log.messages]):
        mark, index = failure
        return InputError(CAUSES[mark], log.messages[index][2], ErrorCode.RUN_FAILED)
    if errors:
        text, line = next((e for e in errors if not DRIVER_HEADING.fullmatch(e[0])), errors[0])
        return InputError(
            f"an ncu log with no results: the run failed ({text[:200].rstrip('.')}); "
            "fix that and profile again",
            line,
            ErrorCode.RUN_FAILED,
        )
    for _, text, line in log.messages:
        if text.startswith("Report:"):
            report = re.split(r"[\\/]", text)[-1].removeprefix("Report:").strip()
            return ForeignFile(f"an ncu log whose results went to {report}; check that file", line)
    for pattern, cause in OTHER_PAGES:
        for line, text in enumerate(head, 1):
            if re.search(pattern, text):
                return InputError(cause, line)
    if any(text.startswith("Disconnected") for _, text, _ in log.messages):
        return InputError(
            "an ncu log with no launches in it; check the file that its results went to"
        )
    if log.messages:
        return InputError("an ncu log with no launches in it; the run may have been cut off")
    remains = first_remains(unread)
    if (doubt := document.first_doubt) and not remains:
        return ForeignFile(f"nothing shows that it is from ncu, and {doubt.cause}", doubt.line)
    if remains:
        return InputError(
            f"it has {remains[1]}, but no values that can be read: if it is cut off or damaged, "
            "export it again; if it is your own, save it as CSV with a heading for each column",
            remains[0],
        )
    if document.has_ncu_heading:
        return InputError("no rows follow ncu's headings: the file is cut off; export it again")
    if not is_json and not any(line.strip() for line in head):
        return ForeignFile("the file is empty")
    return ForeignFile(
        "not an Nsight Compute profile: no ncu table, metric or label in it; "
        "export one with ncu --csv --page raw"
    )
