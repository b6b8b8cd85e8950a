"""Expected values are the native fit's, whose own tests hold it to statsmodels."""

import socket
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from playwright.sync_api import expect

import xlreg
from tests.engines import audit, libreoffice, stored
from tests.jobs.asking import customers, monthly_sales
from tests.page.person import Person
from tests.workbook.checks import assert_matches
from xlreg.examples import EXAMPLES
from xlreg.examples.used_cars import CARS

pytestmark = pytest.mark.xdist_group("page")

FIRST_MODEL = "Price ~ Mileage + Make + Type + Cylinder"
# By hand, y = 1.5 + x.
FOUR = [["x", "y"], [0, 1], [1, 3], [2, 4], [3, 4]]
BY_HAND = {"Intercept": 1.5, "x": 1}


def assert_shows(person, model, source=CARS, **options):
    fit = xlreg.regress(model, source, **options)
    expect(person.control("Model")).to_have_value(model)
    person.wait()
    expected = dict(zip(fit.terms, fit.coef, strict=True))
    assert person.coefficients() == pytest.approx(expected, rel=1e-5)
    return fit


def written(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return folder / name


def test_the_file_is_under_20_mb_and_carries_its_licences(built, person):
    assert built.stat().st_size < 20e6
    person.page.get_by_text("Licences").click()
    for words in ("Mozilla Public License Version 2.0", "PYTHON SOFTWARE", "NumPy", "Chart.js"):
        expect(person.page.locator("#licences")).to_contain_text(words)
    person.page.get_by_text("Licences").first.click()


def test_an_example_shows_its_table_headline_coefficients_and_charts(person):
    person.open_cars()
    fit = assert_shows(person, FIRST_MODEL)
    assert "804 rows" in person.text("#data h2")
    assert person.table("The first rows")[0][:4] == ["2", "22661.05", "20105", "Buick"]
    assert f"{fit.r2:.1%}" in person.text("#answer")
    drawn = person.page.evaluate(
        "Chart.getChart(document.querySelector('#report canvas')).data.datasets[0].data"
    )
    assert [point["x"] for point in drawn] == pytest.approx(fit.fitted)


def test_ticks_and_menus_write_the_model_and_the_result_follows(person):
    person.open_cars()
    person.tick_box("Type").uncheck()
    person.tick_box("Leather").check()
    person.control("Form of what is explained").select_option(label="log")
    person.control("Form of Mileage").select_option(label="curve")
    person.control("Form of Cylinder").select_option(label="category")
    person.control("Form of Make").select_option(label="base Saab")
    model = 'ln(Price) ~ poly(Mileage, 2) + cat(Make, "Saab") + cat(Cylinder) + Leather'
    assert_shows(person, model)
    person.press("Untick all")
    person.control("Explain").select_option(label="Mileage")
    assert_shows(person, "Mileage ~ 1")


def test_typed_text_sets_the_ticks_and_a_slip_is_explained(person):
    person.open_cars()
    person.type_model("Price ~ Milage")
    assert 'Did you mean "Mileage"' in person.text("#problem")
    person.type_model("Price ~ log(Mileage) + Doors*Sound")
    assert_shows(person, "Price ~ log(Mileage) + Doors*Sound")
    assert person.text("#problem") == ""
    assert person.tick_box("Doors:Sound").is_checked()
    assert not person.tick_box("Make").is_checked()
    assert person.control("Form of Mileage").input_value() == "ln(Mileage)"


def test_a_case_is_predicted_with_its_range(person):
    person.open_cars()
    person.press("Try a case")
    case = {"Mileage": 70000, "Make": "Saab", "Type": "Wagon", "Cylinder": 4}
    form = person.page.locator("#panel-predict")
    for name, value in case.items():
        field = form.get_by_label(name, exact=True)
        field.select_option(value) if isinstance(value, str) else field.fill(str(value))
    quote = xlreg.regress(FIRST_MODEL, CARS).predict(case)
    expect(form).to_contain_text(f"between {quote.lower[0]:,.6g} and {quote.upper[0]:,.6g}")
    expect(form).to_contain_text("outside the data")


def test_kept_models_are_compared_and_can_be_shown_again(person, tmp_path):
    person.open_cars()
    person.press("Keep to compare")
    person.type_model("Price ~ Mileage")
    assert "Model 1 predicts best." in person.text("#comparison")
    assert "Compare" in openpyxl.load_workbook(
        person.download("Download the comparison", tmp_path), read_only=True
    )
    person.press("Show model 1")
    assert_shows(person, FIRST_MODEL)
    person.press("Remove model 1")
    assert person.text("#comparison") == ""


def test_the_workbook_recalculates_to_the_native_fit(person, tmp_path):
    person.open_cars()
    person.page.get_by_text("Options", exact=True).click()
    person.control("Robust errors").select_option("HC3")
    person.wait()
    person.page.get_by_text("Options", exact=True).click()
    path = person.download("Download workbook", tmp_path)
    fit = xlreg.regress(FIRST_MODEL, CARS, robust="HC3")
    assert path.name == "cars-regression.xlsx"
    assert audit(path) == []
    assert_matches(stored(path), fit)
    assert_matches(libreoffice(path), fit)


@pytest.mark.parametrize(
    ("example", "table"), [("Air passengers", "passengers.csv"), ("O-rings", "orings.csv")]
)
def test_a_series_and_a_yes_or_no_give_workbooks_that_recalculate(person, example, table, tmp_path):
    person.page.get_by_role("button", name=example).click()
    expect(person.page.locator("#data h2")).to_contain_text(table)
    person.wait()
    fit = xlreg.regress(person.control("Model").input_value(), CARS.with_name(table))
    results = libreoffice(person.download("Download workbook", tmp_path))
    assert results.numbers("coefficients")[:, 0] == pytest.approx(fit.coef, rel=1e-8)
    assert results.numbers("std_errors")[:, 0] == pytest.approx(fit.stderr, rel=1e-8)


def test_raw_listings_give_the_native_calculator_without_any_typing(person, tmp_path):
    person.open_file(listings := CARS.with_name("listings.csv"))
    fit = xlreg.regress(person.control("Model").input_value(), listings)
    ours = libreoffice(person.download("Download calculator", tmp_path))
    native = stored(xlreg.write_calculator(fit, tmp_path / "native.xlsx"))
    assert ours.numbers("estimate") == pytest.approx(native.numbers("estimate"), rel=1e-9)


def test_the_checks_open_and_the_formula_is_copied(person):
    person.open_cars()
    person.press("Check the model")
    expect(person.page.get_by_role("img", name="Normal Q-Q")).to_be_visible()
    person.press("Copy the formula, command or Python")
    person.press("Copy: In a cell")
    expect(person.button("Copy: In a cell")).to_have_text("Copied")
    copied = person.page.evaluate("navigator.clipboard.readText()")
    assert copied == f'=REGRESS("{FIRST_MODEL}", A1:I805)'


def test_a_series_is_forecast_and_tested_on_its_last_year(person, tmp_path):
    person.open_file(path := written(tmp_path, monthly_sales()))
    person.type_model("Sales ~ Spend")
    person.press("Forecast it")
    person.tick_box("Spend").uncheck()
    person.wait()
    person.press("Hold out the last 12 months")
    fit = assert_shows(person, "Sales ~ trend() + month(Month)", path, holdout=12)
    expect(person.page.get_by_role("img", name="Over time")).to_be_visible()
    person.control("Months ahead").fill("2")
    expect(person.page.locator("#panel-forecast tbody tr")).to_have_count(2)
    shown = [float(row[1]) for row in person.table("Forecast with")]
    assert shown == pytest.approx(fit.forecast(2).typical, rel=1e-5)


def test_an_offer_changes_the_family_and_can_be_taken_back(person, tmp_path):
    person.open_file(path := written(tmp_path, customers()))
    person.type_model("Gone ~ Years")
    person.press("Fit it as yes or no")
    assert_shows(person, "Gone ~ Years", path, family="logistic")
    expect(person.page.get_by_role("img", name="ROC curve")).to_be_visible()
    expect(person.page.locator("#panel-predict")).to_contain_text("Chance")
    person.press("Reset")
    assert_shows(person, "Gone ~ Years", path)


def test_hits_and_misses_follow_the_cut_off(person, tmp_path):
    person.open_file(path := written(tmp_path, customers()))
    person.type_model("Left ~ Years")
    fit = xlreg.regress("Left ~ Years", path)
    for typed, cut_off in ("50%", 0.5), ("0.25", 0.25):
        person.control("Cut-off").fill(typed)
        expect(person.page.locator("#panel-hits")).to_contain_text(f"cut-off of {cut_off:.0%}")
        expected = pd.crosstab(fit.y == 0, fit.fitted < cut_off).astype(str).to_numpy().tolist()
        assert [row[1:3] for row in person.table("On the rows fitted")] == expected


def test_a_file_of_cases_is_predicted_and_follows_the_model(person, tmp_path):
    person.open_file(path := written(tmp_path, "y,day\n1,2024-01-01\n32,2024-02-01\n62,2024-03-01"))
    person.type_model("y ~ day")
    person.press("Predict a file")
    new = written(tmp_path, "id,day\n007,01/02/2024\n008,\n", "new.csv")
    with person.page.expect_file_chooser() as chooser:
        person.button("New cases: choose or drop a file").click()
    chooser.value.set_files(new)
    person.press("The day comes first")
    expect(person.page.locator("#panel-score")).to_contain_text("2 cases, 1 without a prediction")
    person.type_model("log(y) ~ day")
    expect(person.page.locator("#panel-score")).to_contain_text("Typical y")
    expected = xlreg.regress("log(y) ~ day", path).predict({"day": "2024-02-01"}).typical[0]
    for suffix, read in (".xlsx", partial(pd.read_excel, engine="openpyxl")), (".csv", pd.read_csv):
        found = read(
            person.download(f"Download predictions as {suffix}", tmp_path), dtype={"id": str}
        )
        assert found["id"].tolist() == ["007", "008"]
        assert found["Typical y"].tolist() == pytest.approx([expected, np.nan], nan_ok=True)


def test_a_file_dropped_on_its_panel_is_predicted_and_not_opened(person, tmp_path):
    person.open_cars()
    person.type_model("Price ~ Mileage")
    person.press("Predict a file")
    person.drop(written(tmp_path, "id,Mileage\na,1000\nb,2000\n"), "#panel-score .file")
    expect(person.page.locator("#panel-score")).to_contain_text("2 cases.")
    assert "804 rows" in person.text("#data h2")


def test_a_dropped_term_says_so_in_its_row(person):
    person.open_cars()
    person.type_model("Price ~ Type + Doors")
    assert person.table("Coefficients")[-1][:2] == ["Doors", "dropped"]


def test_predictors_are_chosen_by_a_search(person):
    person.open_cars()
    person.press("Choose predictors for me")
    person.press("Use this model")
    assert_shows(person, xlreg.select(f"{FIRST_MODEL} + .", CARS).model)
    assert person.button("Use this model").count() == 0


def test_cells_are_pasted(person):
    text = "".join(f"{x}\t{y}\r\n" for x, y in FOUR)
    person.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    person.control("Paste cells").press("ControlOrMeta+v")
    expect(person.page.locator("#data h2")).to_have_text("Your cells: 4 rows, 2 columns")
    person.wait()
    assert person.coefficients() == BY_HAND


def test_a_dropped_workbook_offers_its_sheets(person, tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in (book.active, FOUR), (book.create_sheet("Later"), [*FOUR, [4, 9]]):
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "two.xlsx")
    person.drop(path, "body")
    for sheet, rows in ("Later", 5), ("Sheet", 4):
        person.control("Sheet").select_option(sheet)
        expect(person.page.locator("#data h2")).to_contain_text(f"{rows} rows")
        assert_shows(person, "y ~ x", path, sheet=sheet)


def test_old_workbooks_and_code_pages_are_read(person, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Old")
    for (i, j), value in np.ndenumerate(np.array(FOUR, object)):
        sheet.write(i, j, value)
    book.save(tmp_path / "old.xls")
    person.open_file(tmp_path / "old.xls")
    assert person.coefficients() == BY_HAND
    text = "Größe der Fläche;Verkäufe\n0;1,0\n1;3,0\n2;4,0\n3;4,0\n"
    person.open_file(written(tmp_path, text, encoding="cp1252"))
    assert person.coefficients() == {"Intercept": 1.5, "Größe der Fläche": 1}


def test_a_question_is_a_row_of_buttons(person, tmp_path):
    path = written(tmp_path, "day,y\n01/02/2024,1\n02/03/2024,3\n04/03/2024,4\n05/06/2024,4\n")
    person.open_file(path)
    person.press("The day comes first")
    assert person.page.get_by_role("alert").count() == 0
    assert person.table("The first rows")[0][1] == "2024-02-01"


def test_a_bad_cell_is_shown_in_its_row_and_can_be_left_out(person, tmp_path):
    rows = "".join(f"{'12O' if i == 7 else i},{i * i}\n" for i in range(12))
    person.open_file(path := written(tmp_path, f"x,y\n{rows}"))
    assert person.text("mark") == "12O"
    assert person.table("The cell in its row")[1] == ["9", "12O", "49"]
    person.press("Leave out the rows with bad cells")
    assert_shows(person, "y ~ x", path, skip_bad=True)


def test_users_text_stays_text(person, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    rows = "".join(f"{i * i % 7},{['<b>a', '</script>'][i % 2]}\n" for i in range(12))
    person.open_file(written(tmp_path, f"y,{markup}\n{rows}", "&lt;.csv"))
    assert f"{markup}[<b>a]" in person.coefficients()
    assert person.text("#data h2").startswith("&lt;.csv")
    assert person.page.locator("img").count() == 0


def test_a_file_past_the_limit_or_damaged_is_refused(person, tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(101_000_000)
    person.control("File").set_input_files(path)
    expect(person.page.get_by_role("alert")).to_contain_text("reads up to 100 MB")
    person.open_file(written(tmp_path, "PK\x03\x04 and no more", "broken.xlsx"))
    assert "broken.xlsx is damaged" in person.text("#data")


def test_200000_rows_by_20_fit_and_long_work_can_be_cancelled(person, tmp_path):
    values = np.random.default_rng(0).integers(0, 1000, (200_000, 20))
    names = ["y", *(f"x{j}" for j in range(19))]
    np.savetxt(path := tmp_path / "big.csv", values, "%d", ",", header=",".join(names), comments="")
    person.open_file(path)
    person.button("Download workbook").click()
    expect(person.page.get_by_role("progressbar")).to_be_visible()
    person.press("Cancel")
    expect(person.page.get_by_role("alert")).to_have_text("Stopped.")
    model = f"y ~ {' + '.join(names[1:])}"
    person.type_model(model)
    assert_shows(person, model, path)


def test_every_lesson_is_downloaded(person, tmp_path):
    for name in EXAMPLES:
        path = person.download(name.replace("-", " ").capitalize(), tmp_path)
        assert path.name == f"{name}.xlsx"
        assert stored(path).cells()


def test_the_keyboard_alone_serves_and_every_control_has_a_name(person):
    keys = person.page.keyboard
    person.button("Choose a file").focus()
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    person.wait()
    for _ in range(12):
        if not person.tick_box("Make").evaluate("box => box === document.activeElement"):
            keys.press("Tab")
    keys.press("Space")
    assert_shows(person, "Price ~ Mileage + Type + Cylinder")
    expect(person.tick_box("Make")).to_be_focused()
    unnamed = person.page.locator("input, select, textarea, button, canvas").evaluate_all(
        "all => all.filter(e => !(e.ariaLabel || e.labels?.length))"
        ".filter(e => !e.matches('button:not(:empty)')).map(e => e.outerHTML)"
    )
    assert unnamed == []


def test_nothing_overflows_a_narrow_window(person):
    person.page.set_viewport_size({"width": 360, "height": 700})
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert person.page.evaluate(overflow) <= 0
    person.open_cars()
    person.press("Check the model")
    assert person.page.evaluate(overflow) <= 0


def test_neither_the_page_nor_its_worker_can_connect(chromium, built):
    """Online, and to a listener of the test's own, so that only the policy prevents it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        online = Person(chromium, built, offline=False)
        online.wait()
        attempt = """address => new Promise(done => {
            addEventListener("securitypolicyviolation", event => done(event.effectiveDirective));
            new EventSource(address);
            setTimeout(done, 20000);
        })"""
        for scope in (online.page, *online.page.workers):
            assert scope.evaluate(attempt, address) == "connect-src"
        assert len(online.page.workers) == 1
        online.page.close()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
