"""Packs a text and an answer into one reply that is small enough for an agent's context."""

from typing import Any

from mcp.types import CallToolResult, TextContent

from ncucheck.base.formatting import counted, grouped, printable
from ncucheck.mcp.answers import ERROR, Answer

DEFAULT_MAX_CHARS = 2000
# The fields grow with the cap on the text: by default 4 doubts, and 500 characters in a field.
CHARS_PER_DOUBT = 500
FIELD_SHARE = 4


def _first_lines(text: str, max_chars: int) -> tuple[list[str], int]:
    """Give the lines that fit, and how many do not. Half of a command would be worse than none."""
    lines = text.splitlines()
    size = 0
    for count, line in enumerate(lines):
        size += len(" ".join(line.split())) + 1  # a table's padding costs next to no tokens
        if size > max_chars:
            return lines[:count], len(lines) - count
    return lines, 0


def _clipped(fields: dict[str, Any], max_chars: int) -> tuple[dict[str, Any], int]:
    """Shorten the long strings, and count them. A file's own text can be of any length."""
    clipped, count = dict(fields), 0
    for name, value in fields.items():
        if isinstance(value, str):
            value = printable(value.replace("\n", " "))
            is_long = len(value) > max_chars
            clipped[name] = value[:max_chars] + "..." if is_long else value
            count += is_long
        elif isinstance(value, list):
            entries = [_clipped(entry, max_chars) for entry in value]
            clipped[name] = [entry for entry, _ in entries]
            count += sum(long_fields for _, long_fields in entries)
    return clipped, count


def reply(text: str, answer: Answer, max_chars: int, to_narrow: str = "") -> CallToolResult:
    """`to_narrow` says how to ask this tool for less."""
    lines, hidden_lines = _first_lines(text, max_chars)
    fields = answer.model_dump(exclude_none=True)
    most_doubts = max_chars // CHARS_PER_DOUBT
    hidden_doubts = len(fields.get("do_not_quote", [])[most_doubts:])
    if hidden_doubts:
        del fields["do_not_quote"][most_doubts:]
    fields, long_fields = _clipped(fields, max_chars // FIELD_SHARE)

    cuts = [
        (hidden_lines, f"the last {counted(hidden_lines, 'line')} of the text"),
        (hidden_doubts, f"{grouped(hidden_doubts)} more of do_not_quote"),
        (long_fields, f"the end of {counted(long_fields, 'long field')}"),
    ]
    if cut := [words for count, words in cuts if count]:
        fields["left_out"] = f"Left out {', '.join(cut)}. Raise max_chars{to_narrow}."
    if hidden_lines:
        lines.append(f"[{fields['left_out']}]")
    # Some clients show only the text, which does not give the exit status.
    lines.append(f"[exit_code {answer.exit_code}]")
    return CallToolResult(
        content=[TextContent(type="text", text="\n".join(lines))],
        structured_content=fields,
        is_error=answer.answer == ERROR,
    )
