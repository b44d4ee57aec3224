"""A comparison as Markdown, for a write-up, a job summary or a pull request comment."""

from collections.abc import Iterator

from ncucheck.model.comparison import Comparison
from ncucheck.reporters import markdown
from ncucheck.reporters.check.wording import Wording
from ncucheck.reporters.compare import steps
from ncucheck.reporters.compare import wording as words
from ncucheck.reporters.places import failure_line


def _answer(sentences: list[str]) -> list[str]:
    headline, *rest = sentences
    return [f"**{markdown.prose(headline)}**\n", *map(_paragraph, rest)]


def _paragraph(text: str) -> str:
    return markdown.prose(" ".join(text.split("\n"))) + "\n"


def _series(comparison: Comparison) -> Iterator[str]:
    table = steps.StepTable(comparison)
    yield from _answer(list(map(steps.typeset, table.answer())))
    yield steps.as_markdown(table)
    yield from map(
        _paragraph, [*map(steps.typeset, table.remarks()), steps.NOISE, *table.methods()]
    )


def _two_versions(comparison: Comparison, verbose: bool) -> Iterator[str]:
    yield from _answer(words.answer_of(comparison))
    pairs, folded = words.pairs_to_show(comparison, verbose)
    for pair in pairs:
        if not words.has_one_pair(comparison):
            yield f"### {markdown.escape(words.pair_title(pair))}\n"
            yield from _answer(words.answer_of(comparison, pair))
        if pair.kernels:
            yield markdown.table(*words.table_of(pair, verbose))
        yield from map(_paragraph, words.pair_remarks(pair, verbose))
    yield from map(_paragraph, folded)


def render(comparison: Comparison, verbose: bool = False) -> str:
    wording = Wording(comparison.report)
    body = _series(comparison) if comparison.is_series else _two_versions(comparison, verbose)
    closing = [
        *map(failure_line, wording.failures),
        *words.finding_sentences(wording),
        *words.closing_remarks(comparison),
    ]
    return "\n".join([*body, *map(_paragraph, closing)])
