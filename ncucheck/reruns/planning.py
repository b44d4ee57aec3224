"""Plans the fewest ncu commands that carry out a file's remedies, and says what none can fix."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ncucheck.model.profile import Launch
from ncucheck.model.report import Finding, Report, is_minor
from ncucheck.model.rerun import Rerun, RerunRequest
from ncucheck.reruns.measure_command import measure_command
from ncucheck.reruns.metric_lists import available
from ncucheck.reruns.one_pass import plan_one_pass
from ncucheck.reruns.original_command import CLOCK, OriginalCommand


class Request(NamedTuple):
    number: int  # the finding's place in the report
    finding: Finding
    step: RerunRequest

    @property
    def kernel(self) -> str | None:
        return self.finding.kernel if self.step.launch.is_kernel else None


def with_reruns(report: Report) -> Report:
    """Add the rerun commands to each file, and to each finding that asks for them."""
    requests: dict[str, list[Request]] = {}
    for number, finding in enumerate(report.findings):
        for step in finding.requests:
            requests.setdefault(finding.path, []).append(Request(number, finding, step))
    files, findings = [], list(report.findings)
    for file in report.files:
        if file.path in requests:
            plan = _Plan(requests.pop(file.path))
            measure = None if file.membership else measure_command(plan.reruns)
            file = replace(file, reruns=plan.reruns, rerun_notes=plan.notes, measure=measure)
            for number, reruns in plan.reruns_by_finding.items():
                findings[number] = replace(findings[number], reruns=reruns)
        files.append(file)
    return replace(report, files=files, findings=findings)


def rerun_for(launch: Launch, cc: float, metrics: Sequence[str], is_mig_slice: bool) -> Rerun:
    """Plan one command for some metrics as they are, in however many passes they take."""
    original = OriginalCommand(launch, is_mig_slice)
    arguments = original.changed({}, available(metrics, cc), alone=True)
    return Rerun(arguments, for_windows=original.on_windows)


class _Plan:
    def __init__(self, requests: list[Request]) -> None:
        """Plan one file's reruns. The worst finding's requests come first."""
        self._requests = requests
        self._step = requests[0].step
        self._original = OriginalCommand(self._step.launch, self._step.is_mig_slice)
        self.reruns: list[Rerun] = []
        self.notes: list[str] = []
        self.reruns_by_finding: dict[int, list[Rerun]] = {}
        self._plan_reruns()

    def _plan_reruns(self) -> None:
        requests = self._major_requests()
        whole = [request for request in requests if not request.step.alone]
        alone = [request for request in requests if request.step.alone]
        # One pass has no replay to choose, but every command should run at the same clock.
        clock = {option: mode for option, mode in self._modes(whole).items() if option == CLOCK}
        is_whole_first = bool(whole) and not requests[0].step.alone
        if is_whole_first:
            self._measure_whole(whole)
        self._measure_alone(alone, clock | self._modes(alone))
        if not is_whole_first:
            self._measure_whole(whole)
        if self.reruns and (files := self._original.option_files):
            self._note(
                f"ncu also took options from {' and '.join(files)}, which the profile does not "
                "record: add those that choose the launches and the modes."
            )

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _add(self, rerun: Rerun, requests: Sequence[Request]) -> None:
        rerun = replace(rerun, for_windows=self._original.on_windows)
        self.reruns.append(rerun)
        for number in {request.number for request in requests}:
            self.reruns_by_finding.setdefault(number, []).append(rerun)

    def _major_requests(self) -> list[Request]:
        kept = [request for request in self._requests if not is_minor(request.finding)]
        if not kept:
            self._note("These kernels take so little of the time that no rerun is suggested.")
        return kept

    def _modes(self, requests: Sequence[Request]) -> dict[str, str]:
        """Choose the modes that change something and that ncu accepts.

        If requests conflict, the first one wins.
        """
        asked = {
            o: mode for request in reversed(requests) for o, mode in request.step.options.items()
        }
        modes = {}
        for option, wanted in asked.items():
            if mode := self._original.change_for(option, wanted):
                if obstacle := self._original.obstacle_to(option, mode):
                    self._note(f"No command can change {option}: {obstacle}.")
                else:
                    modes[option] = mode
        return modes

    def _measure_whole(self, requests: Sequence[Request]) -> None:
        """Plan the same profile again, in other modes or with more metrics."""
        modes = self._modes(requests)
        metrics = available(
            (m for request in requests for m in request.step.metrics), self._step.cc
        )
        served = [
            request
            for request in requests
            if request.step.metrics or modes.keys() & request.step.options
        ]
        if modes or metrics:
            arguments = self._original.changed(
                modes, metrics, False, (request.kernel for request in served)
            )
            self._add(Rerun(arguments), served)
            if not self._step.launch.settings.command:
                self._note("Where a command names no metrics, add those that you collected before.")

    def _measure_alone(self, requests: Sequence[Request], modes: dict[str, str]) -> None:
        """Plan runs that collect only the metrics in doubt."""
        plan = plan_one_pass([request.step for request in requests])
        for run in plan.runs:
            served = [requests[index] for index in run.steps]
            kernels = (request.kernel for request in served)
            arguments = self._original.changed(modes, run.metrics, True, kernels)
            self._add(Rerun(arguments, run.passes, run.measures, run.fallback_when), served)
        for note in plan.notes:
            self._note(note)
