"""These tests skip without their engine, broker or Java, unless FIVESUMS_NO_SKIPS=1."""

import os

import pytest


def fail_if_skipped(report):
    if report.skipped and os.environ.get("FIVESUMS_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"FIVESUMS_NO_SKIPS=1 forbids this skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))
