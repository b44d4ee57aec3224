"""Rule messages: text with `{name}` placeholders, filled without `str.format`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ncucheck.base.errors import UserError, did_you_mean
from ncucheck.engine.expression import TRUTH

PLACEHOLDER = re.compile(r"\{(\w+)([:|][\w ]+)?\}")
STYLES = (
    "count",
    "time",
    "clock",
    "percent",
    "share",
    "times",
    "flops",
    "bandwidth",
    "bytes",
    "label",
    "mhz",
)


@dataclass(frozen=True)
class Template:
    text: str
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, types: Mapping[str, str]) -> "Template":
        text = " ".join(text.split())
        if re.search("[{}]", PLACEHOLDER.sub("", text)):
            raise UserError(f"in {text[:60]!r}: braces may only hold a name, as in {{duration}}")
        fields = PLACEHOLDER.findall(text)
        for name, style in fields:
            if types.get(name, TRUTH) == TRUTH:
                hint = did_you_mean(name, types.keys() - {name})
                raise UserError(f"in {text[:60]!r}: {name!r} is not a number or text{hint}")
            if style.startswith(":") and style[1:] not in STYLES:
                raise UserError(f"in {text[:60]!r}: the styles are {', '.join(STYLES)}")
        return cls(text, tuple(name for name, _ in fields))

    def fill(self, render: Callable[[str, str], str]) -> str:
        if not self.names:
            return self.text
        return PLACEHOLDER.sub(lambda match: render(match[1], match[2] or ""), self.text)
