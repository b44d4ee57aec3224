"""An ncu command line, split into ncu's own options and the profiled program."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from ncucheck.nsight.tables import read_table

# Not shlex: a backslash is a Windows path separator here, and ncu stores only double quotes.
WORD = re.compile(r'(?:"[^"]*"|\S)+')
PLAIN_IN_CMD = re.compile(r"[\w@+:./\\-]+")
CLOCK_CONTROLS, CACHE_CONTROLS = ("base", "boost", "force-boost", "none"), ("all", "none")
SWITCHED_OFF = ("0", "off", "no", "false")


@cache
def known_options() -> dict[str, bool]:
    """Map each option's long name to whether it takes a value."""
    return {row["name"]: row["kind"] == "value" for row in read_table("options.csv")}


@cache
def short_options() -> dict[str, str]:
    return {row["short"]: row["name"] for row in read_table("options.csv") if row["short"]}


@lru_cache(maxsize=1 << 10)
def full_name(typed: str) -> str:
    """Expand an abbreviated option. ncu accepts any prefix that fits only one."""
    fits = [name for name in known_options() if name.startswith(typed)]
    shortest = min(fits, key=len, default=typed)
    # If the other matches only extend the shortest, they were added in a later ncu.
    return shortest if all(name.startswith(shortest) for name in fits) else typed


def quoted_for_cmd(word: str) -> str:
    if PLAIN_IN_CMD.fullmatch(word):
        return word
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'


@dataclass
class NcuCommand:
    options: list[tuple[str, str | None]]  # under their long names
    program: list[str]
    response_files: list[str] = field(default_factory=list)  # each as typed, with its @

    @classmethod
    def parse(cls, text: str) -> "NcuCommand":
        words = [word.replace('"', "") for word in WORD.findall(text)]
        # The path of ncu itself can hold unquoted spaces.
        ncu_positions = (
            i for i, word in enumerate(words) if re.search(r"(ncu|cu-cli)(\.\w+)?$", word)
        )
        return cls.of(words[next(ncu_positions, 0) + 1 :])

    @classmethod
    def of(cls, arguments: Sequence[str]) -> "NcuCommand":
        """Split the arguments that follow ncu's own name."""
        rest = list(arguments)
        command = cls([], rest)
        while rest and rest[0].startswith(("-", "@")) and (word := rest.pop(0)) != "--":
            if word.startswith("@"):
                command.response_files.append(word)
            else:
                command._take_option(word, rest)
        return command

    def _take_option(self, word: str, rest: list[str]) -> None:
        if word.startswith("-f") and len(word) > 2:  # as in -fo
            self.options.append(("--force-overwrite", None))
            word = "-" + word[2:]
        if word.startswith("--"):
            typed, _, value = word.partition("=")
            name = full_name(typed)
        else:
            name, value = short_options().get(word[:2], word[:2]), word[2:]
        # An option of a later ncu has a value unless another option, or the program alone, follows.
        seems_to_take_value = bool(value) or (len(rest) > 1 and not rest[0].startswith("-"))
        if known_options().get(name, seems_to_take_value):
            self.options.append((name, value or (rest.pop(0) if rest else "")))
        else:
            self.options.append((name, None))

    def get(self, option: str) -> str | None:
        return dict(self.options).get(option)

    def has_any(self, *options: str) -> bool:
        return any(name in options for name, _ in self.options)

    def without(self, *options: str) -> "NcuCommand":
        kept = [option for option in self.options if option[0] not in options]
        return NcuCommand(kept, self.program, self.response_files)

    def with_option(self, option: str, value: str | None = None) -> "NcuCommand":
        command = self.without(option)
        command.options.append((option, value))
        return command

    @property
    def option_files(self) -> list[str]:
        """The files that the command names and that gave ncu more options."""
        switch = self.get("--config-file")
        if switch in SWITCHED_OFF or not self.has_any("--config-file", "--config-file-path"):
            return self.response_files
        return [*self.response_files, self.get("--config-file-path") or "config.ncu-cfg"]

    def arguments(self) -> list[str]:
        options = [word for option in self.options for word in option if word is not None]
        return ["ncu", *self.response_files, *options, *self.program]


def command_line(arguments: Sequence[str], for_windows: bool = False) -> str:
    """Quote a command as it is typed into a POSIX shell, or into cmd.exe."""
    return " ".join(map(quoted_for_cmd, arguments)) if for_windows else shlex.join(arguments)
