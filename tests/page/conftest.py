"""The page, built once by its command and opened once, from disk and offline."""

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

from tests.hosts import require
from tests.page.person import PATIENCE, Person
from xlreg.cli.commands import app


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    require("npm")
    path = tmp_path_factory.mktemp("page") / "xlreg.html"
    result = CliRunner().invoke(app, ["page", "-o", str(path)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return path


@pytest.fixture(scope="module")
def chromium():
    program = require("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def regular(chromium, built):
    return Person(chromium, built)


@pytest.fixture
def person(regular):
    """At the start of the shared page. Any script error, or any request, fails the test."""
    regular.go_to_start()
    regular.mishaps.clear()
    yield regular
    assert regular.mishaps == []
