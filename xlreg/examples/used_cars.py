"""The used-car analysis: from 804 listings to a price that can be defended."""

from xlreg.api import Fit, compare, regress
from xlreg.data import read_table
from xlreg.examples import DATA
from xlreg.report.notes import model_notes
from xlreg.workbook.assembly import work
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.document import Document
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import when
from xlreg.workbook.plan import Plan
from xlreg.workbook.sheets.predict import write_predict
from xlreg.workbook.sheets.summary import write_contents
from xlreg.workbook.stages.data import LONGEST_MESSAGE
from xlreg.workbook.stages.inputs import Inputs
from xlreg.workbook.stages.points import dots, guide, straight_line
from xlreg.workbook.worked import Worked
from xlreg.xlsx import Book, Scatter

TITLE = "What is a used car worth?"
CARS = DATA / "cars.csv"
MODELS = [
    "Price ~ Mileage",
    "Price ~ Mileage + Cylinder + Doors + Cruise + Sound + Leather",
    "Price ~ Mileage + Cylinder + Cruise + Sound + Leather + Make + Type",
    "log(Price) ~ Mileage + Cylinder + Make + Type",
]
A_CAR = {"Mileage": 20_000, "Cylinder": 6, "Make": "Chevy", "Type": "Sedan"}
MONEY = theme.PLAIN.but(number_format='"$"#,##0', bold=True)
CREDIT = (
    'Data: Shonda Kuiper, "Introduction to Multiple Regression: How Much Is Your Car Worth?", '
    "Journal of Statistics Education 16, 2008, by way of R's modeldata package (MIT licence)."
)


def build() -> Book:
    cars = read_table(CARS)
    comparison = compare(MODELS, cars)
    plan = Plan((comparison.fits[-1],), comparison, first_case=A_CAR)
    document = Document(TITLE)
    page = Page(document, "Story", TITLE)
    worked = work(document, plan)
    mileage, numbers, categories, logged = comparison.fits

    page.note(
        "The Data sheet lists 804 General Motors cars of model year 2005, with their Kelley Blue "
        "Book retail prices. This page builds a model of the price in six steps. Every figure is "
        "a live formula; the prose describes the data as it came."
    )
    page.live_note(worked.model.verdict.problem, LONGEST_MESSAGE, theme.ALERT)
    _mileage_alone(page, worked, mileage)

    page.heading("2. Six numeric predictors")
    page.note(
        "Engine size and equipment explain much more. Some signs make no sense, though: a better "
        "sound system seems to lower the price. It is standing in for something that is missing."
    )
    _show_model(page, worked, numbers, coefficients=True)

    page.heading("3. Make and Type")
    page.note(
        "What was missing is the kind of car. A category enters as a column of ones and zeros for "
        "each level but the first. Doors is set aside here, and step 5 says why."
    )
    _show_model(page, worked, categories)

    _take_logs(page, worked, categories, logged)
    _doors(page, worked.inputs, regress(f"{MODELS[-1]} + Doors", cars))
    _price_a_car(page, worked)
    write_contents(page, document.contents())
    page.gap()
    page.note(CREDIT, theme.ASIDE)
    return document.finish()


def _show_model(page: Page, worked: Worked, fit: Fit, coefficients: bool = False) -> None:
    page.note(fit.design.model.text, theme.CODE)
    model = worked.models[fit]
    page, shown = page.suffixed(model.at.page.suffix), model.verdict.shown
    if coefficients:
        table = page.table(fit.terms, "Term")
        table.formula(
            "Coefficient", shown(model.projection.coefficients), "story_coefficients", theme.RESULT
        )
        table.formula("Standard error", shown(model.uncertainty.std_errors))
        page.gap()
    explained = f"The share of the variation in {fit.response.label} that is explained."
    page.fact("R²", shown(model.statistics.r2), "story_r2", theme.FIXED, explained)
    miss = "For a car that the fit has not seen (leave-one-out RMSE)."
    page.fact("Typical miss", shown(f"loo_rmse{page.suffix}"), "story_miss", MONEY, miss)


def _mileage_alone(page: Page, worked: Worked, fit: Fit) -> None:
    page.heading("1. Mileage alone")
    page.note(
        "Each mile takes about 17 cents off the price. That is real, but it is almost no help in "
        "pricing a car: cars with the same mileage differ by tens of thousands of dollars."
    )
    _show_model(page, worked, fit, coefficients=True)
    points, model = worked.responses[0].points, worked.models[fit]
    mileage = points.pick("Mileage", worked.inputs.data.columns["Mileage"])
    price = points.pick("Price", model.projection.y)
    ends, line = straight_line(worked.chart_data, mileage, model.projection.coefficients)
    series = [dots(mileage, price), guide("Fit", ends, line)]
    scatter = Scatter(None, "Mileage", "Price ($)", series, x_format="#,##0", y_format="#,##0")
    page.gap()
    page.plots([Plot(scatter, "The line slopes down, but the cars lie far from it.")], across=1)


def _take_logs(page: Page, worked: Worked, plain: Fit, logged: Fit) -> None:
    page.heading("4. The residuals call for a logarithm")
    page.note(
        "That model misses dear cars by more than cheap ones, so one range cannot suit both. "
        "Prices work in percentages: wear takes a share of a car's value, not a fixed sum. Taking "
        "the logarithm of the price says so. The equipment then adds little, and is left out."
    )
    plots = []
    for fit, caption in (
        (plain, "In dollars, the misses fan out as the price rises."),
        (logged, "In logarithms they form a far more even band."),
    ):
        label, line, points = (
            fit.response.label,
            worked.models[fit].projection,
            worked.responses[0].points,
        )
        fitted = points.pick(f"Fitted {label}", line.y, line.residuals, formula="{}-{}")
        residuals = points.pick(f"Residual of {label}", line.residuals)
        scatter = Scatter(f"Residuals of {label}", "Fitted", "Residual", [dots(fitted, residuals)])
        plots.append(Plot(scatter, caption))
    page.plots(plots)
    _show_model(page, worked, logged)
    page.note(
        "This is the model that the other sheets work in full, from X to the standard errors."
    )


def _doors(page: Page, inputs: Inputs, with_doors: Fit) -> None:
    page.heading("5. Why Doors drops out")
    page.note(
        "Each type of car always has the same number of doors, as the counts below show. So the "
        "Doors column is a sum of columns that X already has. XᵀX would have no inverse, and no "
        "data could tell the effect of doors from that of type. With Doors added last, xlreg says:"
    )
    for note in model_notes(with_doors):
        page.note(note, theme.EQUATION)
    types, rows = inputs.plan.by_header["Type"].levels, inputs.rows
    given, kind = inputs.data.columns["Doors"], rows.level_numbers["Type"]
    table = page.table(types, "Type")
    page.name("doors_by_type", table.ahead(2))
    for doors in (2, 4):
        cars = f"SUMPRODUCT({rows.used}*({given}={doors})*({kind}={{}}))"
        counts = [cars.format(number) for number in range(1, len(types) + 1)]
        table.cells(f"{doors} doors", counts, style=theme.COUNT)


def _price_a_car(page: Page, worked: Worked) -> None:
    page.heading("6. Price a car")
    page.note("This is the first case on the Predict sheet. Change it there, or add your own.")
    ((inputs, results),) = worked.cells_of(write_predict)
    for header in worked.model.fit.case_columns:
        cell = inputs[header][0, 0]
        page.fact(header, when(f'{cell}<>""', str(cell)), style=theme.COUNT)
    for key, label, remark in (
        ("typical", "Typical price", "Half of such cars cost more."),
        ("mean", "Average price", "A little higher, as prices stretch upwards."),
        ("lower", "Low end", "19 in 20 such cars lie between this"),
        ("upper", "High end", "and this."),
    ):
        page.fact(label, results[key][0, 0], f"story_{key}", MONEY, remark)
    page.live_note(results["warnings"][0, 0], "x", theme.ALERT)
