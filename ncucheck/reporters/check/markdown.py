"""A check as Markdown, for a job summary or a pull request comment."""

from ncucheck.base.formatting import counted
from ncucheck.model.report import Report, serious
from ncucheck.reporters import markdown
from ncucheck.reporters.check.reruns import captioned_commands
from ncucheck.reporters.check.wording import Wording

MOST_ROWS = 200  # a job summary may hold 1 MiB


def render(report: Report, verbose: bool = False) -> str:
    wording = Wording(report)
    rows = wording.rows(verbose)
    blocks = ["## ncucheck\n", markdown.escape(wording.summary()) + "\n"]
    if rows:
        blocks.append(markdown.table(wording.ROW_HEADINGS, rows[:MOST_ROWS]))
    if rows[MOST_ROWS:]:
        blocks.append(f"And {counted(len(rows) - MOST_ROWS, 'more finding')}.\n")
    remedies = {one.rule: one.remedy for one in serious(wording.by_time(verbose)[0])}
    if remedies:
        blocks.append(
            "".join(f"- **{rule}**: {markdown.escape(text)}\n" for rule, text in remedies.items())
        )
    commands = [one for file in report.files for one in captioned_commands(file)]
    for caption, command in commands[:MOST_ROWS]:
        blocks += [
            f"{markdown.escape(caption)}\n",
            *([markdown.code_block(command)] if command else []),
        ]
    blocks += [
        f"{markdown.escape(remark[0].upper() + remark[1:])}\n" for remark in wording.remarks()
    ]
    return "\n".join(blocks)
