"""A comparison as Markdown, for a job summary or a pull request comment."""

from ncucheck.model.comparison import Comparison, FilePair
from ncucheck.reporters import markdown
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.places import failure_line


def _answer(comparison: Comparison, pair: FilePair | None = None) -> list[str]:
    headline, *rest = words.answer_of(comparison, pair)
    return [f"**{markdown.prose(headline)}**\n", *map(_paragraph, rest)]


def _paragraph(text: str) -> str:
    return markdown.prose(" ".join(text.split("\n"))) + "\n"


def render(comparison: Comparison, verbose: bool = False) -> str:
    wording = Wording(comparison.report)
    blocks = _answer(comparison)
    blocks += [_paragraph(failure_line(file)) for file in wording.failures]
    for pair in comparison.pairs:
        if not words.has_one_pair(comparison):
            blocks += [
                f"### {markdown.escape(words.pair_title(pair))}\n",
                *_answer(comparison, pair),
            ]
        if pair.kernels:
            blocks.append(markdown.table(*words.table_of(pair, verbose)))
        blocks += map(_paragraph, words.pair_remarks(pair, verbose))
    findings = [f"{f.severity} ({f.rule}): {wording.in_full(f)}" for f in wording.findings]
    return "\n".join([*blocks, *map(_paragraph, [*findings, *words.closing_remarks(comparison)])])
