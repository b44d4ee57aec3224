"""What the results of all commands share."""

PASSED, FAILED, NOT_CHECKED = 0, 1, 2
EXIT_WORDS = {PASSED: "Passed", FAILED: "Failed", NOT_CHECKED: "Not fully checked"}
# A kernel with less of its file's time is folded away, and gets no command of its own.
MINOR_SHARE = 0.01


class Result:
    """A command's result, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        # Jupyter looks for this method on the object, so here alone the model calls a reporter.
        from ncucheck.reporters.notebook import as_html

        return as_html(self)
