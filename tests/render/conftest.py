from pathlib import Path

import pytest

from cem_ord_harness import Report


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(scope="session")
def stored():
    """Written by format version 1, from invented ratings. Never regenerate it."""
    return Path(__file__).with_name("report-v1.json")


@pytest.fixture(scope="session")
def report(stored):
    return Report.load(stored)
