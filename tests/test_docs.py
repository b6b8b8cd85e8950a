"""Every example in the docs runs, in a folder with the example tables, and every link works."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from xlreg.cli.commands import app
from xlreg.examples.used_cars import CARS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "templates" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
EXAMPLES = {page: re.findall(r"```(python|sh)\n(.*?)```", TEXTS[page], re.DOTALL) for page in PAGES}


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLES[page]], ids=name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CARS.parent, tmp_path, dirs_exist_ok=True)
    variables = {}
    for language, code in EXAMPLES[page]:
        if language == "python":
            exec(compile(code, name(page), "exec"), variables)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert (program, result.exit_code) == ("xlreg", 0), result.output


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", TEXTS[page])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in TEXTS[PAGES[0]].splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()
