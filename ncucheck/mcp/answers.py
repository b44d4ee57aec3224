"""The structured fields of each tool's reply. Their output schemas are made from these classes."""

from typing import Final, Literal

from pydantic import BaseModel, Field

ERROR: Final = "error"  # the answer of any tool that could not do its job


class Doubt(BaseModel):
    """Values that may not be quoted as they stand."""

    values: str
    verdict: str = Field(description="invalid: never quote. caution or unchecked: only with why.")
    why: str
    rule: str | None = Field(default=None, description="The id to pass to explain.")
    kernel: str | None = None
    path: str | None = Field(default=None, description="Given if there are several files.")


class Answer(BaseModel):
    answer: str
    exit_code: int = Field(description="0 passed, 1 failed, 2 not checked or inconclusive.")
    reason: str
    error_code: str | None = Field(
        default=None, description="The kind of error, such as run-failed."
    )
    left_out: str | None = Field(default=None, description="What the cap cut, and how to see it.")


class ProfileAnswer(Answer):
    answer: Literal["ok", "unchecked", "caution", "invalid", "error"] = Field(
        description="The worst verdict on any value. error: a run failed or a file is unusable."
    )
    do_not_quote: list[Doubt] = Field(default=[], description="The worst first.")


class CompareAnswer(Answer):
    answer: Literal["faster", "slower", "same", "inconclusive", "error"]
    speedup: float | None = Field(
        default=None, description="Time before / time after. Absent if it must not be quoted."
    )
    noise_percent: float | None = None
    gate: str | None = Field(
        default=None, description="With max_slowdown: passed, undecided or failed."
    )
    do_not_quote: list[Doubt] = Field(default=[], description="The worst first.")


class RuleAnswer(Answer):
    answer: str = Field(description="When the rule fires, or else error.")
    remedy: str | None = None
