import json
import shlex

import pytest
from click.testing import CliRunner

import xlreg
from xlreg.api import Spec, split_options
from xlreg.cli.commands import app, fit
from xlreg.data import Reading


@pytest.fixture(autouse=True)
def points(tmp_path, monkeypatch):
    """The four points (0,1), (1,3), (2,4), (3,4), whose line is 1.5 + x by hand."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("x,twice,w,y\n0,0,1,1\n1,2,1,3\n2,4,2,4\n3,6,4,4\n")


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def test_fit_prints_a_summary_and_writes_a_workbook():
    result = run('fit t.csv "y ~ x" -o out.xlsx --diagnostics')
    assert "y = 1.5 + 1*x" in result.stdout
    assert "Most influential rows" in result.stdout
    assert xlreg.regress("y ~ x", xlreg.read_table("out.xlsx", range="data_table")).n == 4


def test_json_is_one_object_with_null_for_what_is_undefined():
    record = json.loads(run('fit t.csv "y ~ x + twice" --json -o out.xlsx').stdout)
    assert record["term_tests"]["twice"] == {"df": 0, "f": None, "p": None}
    assert record["terms"] == ["Intercept", "x", "twice"]
    assert record["coef"] == [pytest.approx(1.5), pytest.approx(1), None]
    assert (record["n"], record["f"]) == (4, pytest.approx(10))


def test_output_name_that_is_too_long_is_explained():
    with pytest.raises(xlreg.XlregError, match="Cannot write"):
        xlreg.write_workbook(xlreg.regress("y ~ x", "t.csv"), "a" * 300 + ".xlsx")


def test_options_reach_the_fit():
    record = json.loads(run('fit t.csv "y ~ x" --json --weights w').stdout)
    assert record["coef"] == pytest.approx([1.704225, 0.845070], abs=1e-6)
    record = json.loads(run('fit t.csv "y ~ x" --json --no-intercept').stdout)
    assert record["coef"] == pytest.approx([23 / 14])
    assert "Standard error (HC3)" in run('fit t.csv "y ~ x" --robust HC3').stdout
    assert "Lower 90%" in run('fit t.csv "y ~ x" --confidence 0.9').stdout


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"header": False}, "--header False"),
        ({"time": True}, "--time True"),
        ({"intercept": False, "skip_bad": True}, "--no-intercept --skip-bad"),
        ({"day_first": False}, "--month-first"),
        ({"missing": ("-999", "n.a.")}, "--missing -999 --missing n.a."),
    ],
)
def test_options_spelled_as_flags_are_read_back_as_they_were(given, words):
    flags = Spec.as_flags(given) + Reading.as_flags(given)
    assert flags == words.split()
    read = fit.make_context("fit", ["t.csv", *flags]).params
    spec, reading = split_options(
        {name: read[name] for name in {*Spec.options(), *Reading.options()}}
    )
    assert repr(spec.given() | reading.given()) == repr(given)


def test_a_column_headed_true_can_still_order_the_rows(tmp_path):
    (tmp_path / "t.csv").write_text("True,y\n4,1\n3,3\n2,4\n1,4\n")
    for word, slope in (("True", 1), ("true", -1)):
        record = json.loads(run(f'fit t.csv "y ~ trend()" --time {word} --json').stdout)
        assert record["coef"][1] == pytest.approx(slope)


def test_help_explains_the_arguments_and_sorts_the_options_under_headings():
    _, arguments, output, model, reading, _ = run("fit --help").stdout.split("\n\n")[1:]
    assert "A table: .csv" in arguments
    assert output.startswith("Output:\n  -o, --output PATH")
    assert model.startswith("The model:\n  --intercept / --no-intercept")
    assert reading.startswith("Reading the file:\n  --sheet TEXT")


def test_forecast_is_printed_before_the_model_that_gave_it():
    printed = run('forecast t.csv "y ~ trend()" --steps 1').stdout
    # The line through the four points is 0.5 + t, by hand.
    assert printed.index(" 5.5 ") < printed.index("Coefficients")


def test_predictions_from_history_are_not_written_and_the_error_names_the_way(tmp_path):
    (tmp_path / "new.csv").write_text("x\n4\n")
    result = run('predict t.csv "y ~ lag(x)" new.csv -o out.csv')
    assert "use xlreg forecast with -o" in result.stderr
    assert not (tmp_path / "out.csv").exists()


def test_several_responses_give_an_object_each():
    assert list(json.loads(run('fit t.csv "y + w ~ x" --json').stdout)) == ["y", "w"]


def test_existing_output_is_replaced_only_with_force(tmp_path):
    (tmp_path / "out.xlsx").write_text("mine")
    refused = run('fit t.csv "y ~ x" -o out.xlsx')
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--force" in refused.stderr
    assert (tmp_path / "out.xlsx").read_text() == "mine"
    assert run('fit t.csv "y ~ x" -o out.xlsx --force').exit_code == 0
    assert (tmp_path / "out.xlsx").read_bytes().startswith(b"PK")


def test_input_is_never_replaced_even_with_force(tmp_path):
    run('fit t.csv "y ~ x" -o out.xlsx')
    before = (tmp_path / "out.xlsx").read_bytes()
    result = run('fit out.xlsx "y ~ x" --sheet Data -o ./out.xlsx --force')
    assert "holds the data" in result.stderr
    assert (tmp_path / "out.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('fit none.csv "y ~ x"', "none.csv"),
        ('fit t.csv "y ~ twise"', 'Did you mean "twice"'),
        ('fit t.csv "y ~ x" -o out.csv', "ends in .xlsx"),
        ("fit t.csv -o out.xlsx", "A model must follow"),
        ("example cars", "Choose from used-cars"),
    ],
)
def test_bad_input_is_one_sentence_on_standard_error(line, message):
    result = run(line)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_no_model_lists_the_columns_and_suggests_a_command_that_works(tmp_path):
    (tmp_path / "cars.csv").write_text("id,list price,km\nA,£9,1\nB,£7,\nC,£6,3\nD,£2,7\nE,£1,9\n")
    listing = run("fit cars.csv").stdout
    assert ["km", "number", "1", "1", "to", "9"] in [line.split() for line in listing.splitlines()]
    suggestion = listing.splitlines()[-1].strip().removeprefix("xlreg ")
    assert "[list price] ~ km" in suggestion
    assert run(suggestion).exit_code == 0


def test_predict_reads_new_cases_from_a_file(tmp_path):
    (tmp_path / "new.csv").write_text("x\n4\n")
    record = json.loads(run('predict t.csv "y ~ x" new.csv --json').stdout)
    assert (record["typical"], record["upper"]) == ([5.5], [pytest.approx(10.31051, abs=1e-5)])
    assert "outside the data (0 to 3)" in run('predict t.csv "y ~ x" new.csv').stdout


def test_compare_prints_and_writes(tmp_path):
    result = run('compare t.csv "y ~ 1" "y ~ x" -o out.xlsx')
    assert "Model 2 predicts best" in result.stdout
    assert (tmp_path / "out.xlsx").exists()
    record = json.loads(run('compare t.csv "y ~ 1" "y ~ x" --json').stdout)
    assert record["f"] == [None, pytest.approx(10)]


def test_version():
    assert run("--version").stdout == f"xlreg {xlreg.__version__}\n"
