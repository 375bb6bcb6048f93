import pytest
from junitparser import JUnitXml

from ak_core.terminal import printable
from ak_documents.base import Problem, Reason
from ak_documents.errors import UsageError
from ak_documents.narrowing import Tally
from ak_documents.plan import Skipped
from ak_documents.trials import Arm, CaseVerdict, CorpusComparison, Gap, JudgedTrial
from ak_report.formats import render
from report_samples import HOSTILE, bench, owner, plan, receipt, result, timing


def suite_of(document):
    (suite,) = JUnitXml.fromstring(render(document, "junit"))
    stated = suite.tests, suite.failures, suite.errors, suite.skipped
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return suite


def outcomes(document):
    return {case.name: "".join(type(each).__name__ for each in case.result) for case in suite_of(document)}


def test_each_status_of_a_group_has_its_outcome():
    expected = {"passed": "", "flaky": "", "reused": "", "failed": "Failure", "timed-out": "Failure"}
    expected |= {"not-started": "Error", "not-run": "Skipped"}
    skipped = [Skipped("far", [Reason("unaffected", "no change reaches it")])]
    document = receipt(*(result(status, status) for status in expected), status="failed", skipped=skipped)
    assert outcomes(document) == expected | {"far": "Skipped", "verdict": "Failure"}


@pytest.mark.parametrize("groups", [[], [result("core")], [result("core", "not-run")], [result("verdict")]])
@pytest.mark.parametrize("status", ["stale", "incomplete", "blocked", "interrupted", "failed"])
def test_a_receipt_that_did_not_pass_is_never_green(status, groups):
    suite = suite_of(receipt(*groups, status=status, problems=[Problem("code", "the cause", "the remedy")]))
    assert suite.errors == 1
    assert len({(case.classname, case.name) for case in suite}) == suite.tests
    assert "the remedy" in list(suite)[-1].result[0].text


def test_a_pass_with_nothing_to_run_still_has_a_case():
    assert outcomes(receipt()) == {"verdict": ""}


def test_a_failure_names_its_tests_and_names_stay_text():
    group = result(HOSTILE, "failed", duration_seconds=1.5, tests=Tally(2, 0, [HOSTILE]), rerun="pytest -x")
    case, _ = suite_of(receipt(group, status="failed"))
    assert (case.name, case.time) == (printable(HOSTILE), 1.5)
    assert case.result[0].text.splitlines()[-2:] == [printable(HOSTILE), "Rerun: pytest -x"]


def test_a_plan_has_no_junit_since_nothing_ran():
    with pytest.raises(UsageError, match=r"not ak\.plan"):
        render(plan(owner("core")), "junit")


def test_a_slower_bench_fails_and_so_does_comparing_nothing():
    expected = {"slower": "Failure", "faster": "", "no-change": "", "skipped": "Skipped"}
    document = timing(*(bench(verdict, verdict) for verdict in expected), missing=["gone"])
    assert outcomes(document) == expected | {"gone": "Skipped", "verdict": "Failure"}
    assert outcomes(timing(bench("parse", "skipped"))) == {"parse": "Skipped", "verdict": "Error"}


def test_a_missed_regression_fails_and_an_invalid_case_is_an_error():
    def case(status, missed):
        trial = JudgedTrial(number=1, order=[], baseline=Arm(), selection=Arm(), valid=status != "invalid")
        facts = {"expected": {"api": 1}, "found_by_broadening": [], "trials": [trial]}
        gaps = [Gap(name, "skipped", "Add the edge.") for name in missed]
        return CaseVerdict(id=status, status=status, missed=missed, gaps=gaps, **facts)

    cases = [case("failed", ["api"]), case("passed", []), case("invalid", [])]
    document = CorpusComparison(status="invalid", missed_regressions=1, invalid_trials=1, cases=cases)
    assert outcomes(document) == {"failed": "Failure", "passed": "", "invalid": "Error", "verdict": "Failure"}
    assert "Add the edge." in next(iter(suite_of(document))).result[0].text
