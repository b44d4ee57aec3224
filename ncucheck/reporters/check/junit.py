"""JUnit XML: a suite for each file, a case for each rule. An unchecked rule is skipped."""

import re
from xml.etree import ElementTree

from ncucheck.base.formatting import printable
from ncucheck.base.own_output import JUNIT_NAME
from ncucheck.model.files import FileResult
from ncucheck.model.report import NOT_CHECKED_ID, Finding, Report, by_path
from ncucheck.reporters.check.wording import Wording

COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
# XML cannot hold these even as references, and ElementTree writes them all the same.
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _count(element: ElementTree.Element) -> None:
    for attribute, tag in COUNTS.items():
        element.set(attribute, str(len(list(element.iter(tag)))))


def _suite(file: FileResult, findings: list[Finding], wording: Wording) -> ElementTree.Element:
    path = printable(file.path)
    suite = ElementTree.Element("testsuite", name=path)

    def case(name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname=path, name=name)

    if cause := file.error or file.skipped:
        tag = "error" if file.error else "skipped"
        ElementTree.SubElement(case(NOT_CHECKED_ID), tag, message=printable(cause))
    unchecked = {entry.rule: entry.missing for entry in file.unchecked}
    for rule in dict.fromkeys((*file.checked, *unchecked)):
        rule_findings = [finding for finding in findings if finding.rule == rule]
        element, text = case(rule), "\n\n".join(map(wording.in_full, rule_findings))
        if rule_findings and wording.report.fails_on(rule_findings[0]):
            message = wording.headline(rule_findings[0])
            ElementTree.SubElement(
                element, "failure", type=rule_findings[0].severity, message=message
            ).text = text
            continue
        if rule in unchecked:
            ElementTree.SubElement(
                element, "skipped", message=f"lacks {', '.join(unchecked[rule])}"
            )
        if rule_findings:
            ElementTree.SubElement(element, "system-out").text = text
    _count(suite)
    return suite


def render(report: Report) -> str:
    wording = Wording(report)
    findings = by_path(wording.findings)
    root = ElementTree.Element("testsuites", name=JUNIT_NAME)
    root.extend(_suite(file, findings.get(file.path, []), wording) for file in report.files)
    if remarks := wording.remarks():
        suite = ElementTree.SubElement(root, "testsuite", name="config")
        for remark in remarks:
            case = ElementTree.SubElement(suite, "testcase", classname="config", name=remark)
            ElementTree.SubElement(case, "skipped")
        _count(suite)
    _count(root)
    ElementTree.indent(root)
    body = NOT_XML.sub(lambda found: ascii(found[0])[1:-1], ElementTree.tostring(root, "unicode"))
    # ASCII with character references reads the same whatever the console's encoding.
    body = body.encode("ascii", "xmlcharrefreplace").decode()
    return f"<?xml version='1.0' encoding='us-ascii'?>\n{body}\n"
