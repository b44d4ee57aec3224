"""A check as Markdown, for a job summary or a pull request comment."""

from ncucheck.base.formatting import counted
from ncucheck.model.report import Report, serious
from ncucheck.reporters import markdown
from ncucheck.reporters.check.reruns import captioned_commands
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.places import place

MOST_ROWS = 200  # a job summary may hold 1 MiB


def _table(wording: Wording, rows: list[list[str]]) -> list[str]:
    """Name a lone file once, above the table, and leave only its lines in it."""
    if len(wording.files) > 1:
        return [markdown.table(wording.ROW_HEADINGS, rows)]
    path = place(next(iter(wording.files)), None)
    rows = [[level, where.removeprefix(path).lstrip(":"), *rest] for level, where, *rest in rows]
    headings = ["Line" if name == "File" else name for name in wording.ROW_HEADINGS]
    return [f"In {markdown.escape(path)}:\n", markdown.table(headings, rows)]


def render(report: Report, verbose: bool = False) -> str:
    wording = Wording(report)
    rows = wording.rows(verbose)
    blocks = ["## ncucheck\n", markdown.escape(wording.summary()) + "\n"]
    if rows:
        blocks += _table(wording, rows[:MOST_ROWS])
    if rows[MOST_ROWS:]:
        blocks.append(f"And {counted(len(rows) - MOST_ROWS, 'more finding')}.\n")
    remedies = {finding.rule: finding.remedy for finding in serious(wording.by_time(verbose)[0])}
    if remedies:
        blocks.append(
            "".join(f"- **{rule}**: {markdown.prose(text)}\n" for rule, text in remedies.items())
        )
    commands = [pair for file in report.files for pair in captioned_commands(file)]
    for caption, command in commands[:MOST_ROWS]:
        blocks += [
            f"{markdown.prose(caption)}\n",
            *([markdown.code_block(command)] if command else []),
        ]
    blocks += [
        f"{markdown.escape(remark[0].upper() + remark[1:])}\n" for remark in wording.remarks()
    ]
    return "\n".join(blocks)
