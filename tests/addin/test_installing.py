"""What install, doctor and the zip's builder refuse. tests/test_windows.py sees them succeed."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement

from xlreg.addin.excel import host, settings
from xlreg.addin.excel.standalone import bundle, parts
from xlreg.cli.commands import app
from xlreg.errors import AddinError

USER, POLICY = r"HKCU\Software\Microsoft\Office", r"HKCU\Software\Policies\Microsoft\Office"
DEFENDER = r"HKLM\Software\Policies\Microsoft\Windows Defender"
RULES = r"Windows Defender Exploit Guard\ASR\Rules"
# From Microsoft's "Attack surface reduction rules reference".
CHILDREN, WIN32 = "d4f940ab-401b-4efc-aadc-ad5f3c50688a", "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"


@pytest.fixture
def faults(monkeypatch, tmp_path):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    return lambda keys: "".join(
        check.fault for check in settings.examine(lambda key: keys.get(key, {}), Path("xlreg.xlam"))
    )


@pytest.mark.parametrize(("version", "year"), [("14.0", 2010), ("15.0", 2013), ("16.0", 2016)])
def test_doctor_reads_the_policies_of_every_excel_that_is_promised(faults, version, year):
    found = faults({rf"{POLICY}\{version}\Common": {"vbaoff": 1}})
    assert re.search(f"Excel {year}.*Disable VBA.*administrator", found)


def test_a_policy_overrides_the_users_own_setting(faults):
    own = {rf"{USER}\16.0\Excel\Security": {"requireaddinsig": 1}}
    assert "Trust Center" in faults(own)
    assert faults(own | {rf"{POLICY}\16.0\Excel\Security": {"requireaddinsig": 0}}) == ""


def test_disabled_macros_are_a_fault_only_where_xlstart_is_not_trusted(faults):
    disabled = {rf"{POLICY}\16.0\Excel\Security": {"vbawarnings": 4}}
    distrusted = {rf"{POLICY}\16.0\Common\Security\Trusted Locations": {"allow user locations": 0}}
    assert faults(disabled) == ""
    assert "VBAWarnings" in faults(disabled | distrusted)


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({rf"{DEFENDER}\{RULES}": {CHILDREN: "1"}}, "child processes"),
        ({rf"HKLM\Software\Microsoft\Windows Defender\{RULES}": {WIN32: 6}}, "Win32 API"),
        ({rf"{DEFENDER}\Policy Manager": {"asrrules": f"{CHILDREN}=2|{WIN32.upper()}=1"}}, "Win32"),
    ],
)
def test_doctor_names_the_defender_rule_that_blocks(faults, keys, rule):
    assert [rule in each for each in re.findall('"(Block.*?)"', faults(keys))] == [True]


def test_a_defender_rule_that_only_audits_is_no_fault(faults):
    assert faults({rf"{DEFENDER}\{RULES}": {CHILDREN: "2", WIN32: "0"}}) == ""


@pytest.fixture
def uv_environment(tmp_path, monkeypatch):
    """As uv lays one out, with a tag of its own."""
    prefix = tmp_path / "uv" / "archive-v0" / "Xk3v"
    prefix.mkdir(parents=True)
    (prefix / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(host, "installed_addin", lambda: tmp_path / "XLSTART" / "xlreg.xlam")


@pytest.mark.usefixtures("uv_environment")
@pytest.mark.parametrize("program", ["excel", "libreoffice"])
def test_install_refuses_an_environment_in_a_cache(tmp_path, program):
    (tmp_path / "uv" / "CACHEDIR.TAG").touch()
    done = CliRunner().invoke(app, ["addin", "install", "--host", program])
    assert (done.exit_code, "uv tool install" in done.output) == (1, True)
    assert not (tmp_path / "XLSTART").exists()


@pytest.mark.usefixtures("uv_environment")
def test_install_accepts_an_environment_that_uv_made_to_stay():
    assert "Installed" in host.install()


def test_the_zip_pins_a_suitable_version_of_every_dependency_but_polars():
    pyproject = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    pins = dict(re.findall(r"(?m)^(\S+)==(\S+) --hash", parts.WHEELS_LOCK.read_text()))
    needs = map(Requirement, pyproject["project"]["dependencies"])
    assert [n.name for n in needs if pins.get(n.name, "0") not in n.specifier] == ["polars"]


def test_building_the_zip_without_micromamba_says_so_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AddinError, match="needs micromamba"):
        bundle.build(tmp_path / "xlreg-windows.zip")
    assert list(tmp_path.iterdir()) == []


def test_a_python_other_than_the_pinned_one_is_refused(tmp_path, monkeypatch):
    lock, records = tmp_path / "python.lock", tmp_path / "python" / "conda-meta"
    lock.write_text("python=3.13.0=h1 aaaa\n")
    records.mkdir(parents=True)
    (records / "python-3.13.0-h1.json").write_text(json.dumps({"sha256": "bbbb"}))
    monkeypatch.setattr(parts, "PYTHON_LOCK", lock)
    monkeypatch.setattr(parts.downloads, "run", lambda *_: None)
    monkeypatch.setattr(shutil, "which", str)
    with pytest.raises(AddinError, match="is bbbb, not aaaa"):
        list(parts.conda_packages(tmp_path))
