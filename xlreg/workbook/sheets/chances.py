"""The Chances sheet: how well a logistic model tells yes from no, in charts and at a cut-off."""

import numpy as np

from xlreg.report.captions import CAPTIONS, TITLES
from xlreg.report.charts import calibration_groups
from xlreg.report.hits import BAD_CUT_OFF, CALLED, CUT_OFF, SHARES, TITLE, WAS, how_called
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.page import Page, Plot
from xlreg.workbook.layout.text import when
from xlreg.workbook.sheets.plots import BAND_POINTS, band_plot, only_number
from xlreg.workbook.stages.likelihood import Maximum
from xlreg.workbook.stages.points import dots, guide
from xlreg.workbook.stages.ranking import Ranking, reaching
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Response, Worked
from xlreg.xlsx import Ref, Scatter, Series, quote

PERCENT = theme.BY_KIND["percent"]


def write_chances(worked: Worked) -> None:
    response = worked.responses[0]
    model, ranking = response.model, response.ranking
    if not (ranking and model.likelihood):
        return
    description = "Hits and misses at a cut-off, the S-curve, the ROC curve and calibration."
    page = worked.page("Chances", "Chances, hits and misses", description)
    catches = _write_hits(page, model)

    page.heading("At every cut-off")
    area, remark = model.verdict.shown(ranking.auc), "0.5 is guessing, and 1 is perfect."
    page.fact("Area under the ROC curve", area, None, theme.FIXED, remark)
    page.note(ranking.caveat, theme.ASIDE)
    points, data = response.points, worked.chart_data
    actual = points.pick("Actual", model.actual)
    plots = [
        _s_curve(data, response, model.likelihood, actual),
        _roc(data, model, ranking, catches),
        _calibration(data, model, ranking),
    ]
    if source := only_number(model):
        x = points.pick(source.header, worked.inputs.data.columns[source.header], formula="1*{}")
        plots.insert(0, band_plot(data, model, source, x, actual))
    page.plots(plots)


def _write_hits(page: Page, model: Solved) -> tuple[Ref, Ref]:
    """Gives the shares of the noes, and of the yeses, that are called yes."""
    page.heading(TITLE)
    page.note(how_called(model.fit))
    style = theme.INPUT.but(number_format="0%")
    cut = page.input("Cut-off", CUT_OFF, "cut_off", "Type another, and the table follows.", style)
    is_chance = f"IF(ISNUMBER({cut}),({cut}>=0)*({cut}<=1),0)"
    is_ready = model.at.page.fact("Is the cut-off a chance?", is_chance, style=theme.PLAIN)
    page.live_note(when(f"{is_ready}=0", quote(BAD_CUT_OFF)), "x", theme.ALERT, "cut_off_problem")

    def shown(value: str) -> str:
        return when(f"{model.verdict.all_well}*{is_ready}=1", value)

    y, weights = model.actual, model.inputs.rows.weights
    table = page.table(WAS)
    hits = page.name("hits_and_misses", table.ahead(2))
    for header, test in zip(CALLED, (">=", "<"), strict=True):
        called = f"{weights.column},({model.fitted}{test}{cut})"
        counts = [shown(f"SUMPRODUCT({called}*{was})") for was in (y, f"(1-{y})")]
        table.cells(header, counts, style=theme.COUNT if weights.are_equal else theme.NUMBER)
    table.cells("All", [shown(f"SUM({hits[k, :]})") for k in range(2)], style=theme.COUNT)
    page.gap()

    shares = {}
    for share in SHARES:
        part, rest = ("+".join(str(hits[at]) for at in cells) for cells in (share.part, share.rest))
        formula = shown(when(f"{part}+{rest}>0", f"({part})/({part}+{rest})"))
        shares[share.name] = page.fact(share.label, formula, share.name, PERCENT, share.remark)
    return shares["false_alarms"], shares["sensitivity"]


def _drawn(model: Solved, values: object) -> str:
    return f"IF({model.verdict.all_well}=1,{values},NA())"


def _in_percent(key: str, series: list[Series]) -> Scatter:
    whole = (0.0, 1.0)
    return Scatter(*TITLES[key], series, x_range=whole, y_range=whole, x_format="0%", y_format="0%")


def _s_curve(page: Page, response: Response, maximum: Maximum, actual: Ref) -> Plot:
    line = response.points.pick("Log odds", maximum.line)
    page.heading("The S-curve")
    table = page.table(BAND_POINTS)
    share = table.values("Share of the way", np.linspace(0, 1, BAND_POINTS), style=theme.LABEL)
    low, high = f"MIN({line},-4)", f"MAX({line},4)"  # wide enough to show both bends
    along = table.formula("Log odds", f"{low}+{share}*({high}-{low})")
    curve = table.formula("Chance", _drawn(response.model, maximum.outcomes.mean(along)))
    series = [dots(line, actual), guide("Chance", along, curve)]
    scatter = Scatter(*TITLES["s_curve"], series, y_range=(0, 1), y_format="0%")
    return Plot(scatter, CAPTIONS["s_curve"])


def _roc(page: Page, model: Solved, ranking: Ranking, catches: tuple[Ref, Ref]) -> Plot:
    page.heading("The ROC curve")
    table, titles = page.table(ranking.cuts.rows), TITLES["roc"][1:]
    x, y = (
        table.formula(title, _drawn(model, f"{each}/{each[-1, 0]}"))
        for title, each in zip(titles, (ranking.no, ranking.yes), strict=True)
    )
    ends = page.table(["Lowest", "Highest"]).values("Guessing", [0, 1])
    chosen = [f"IF(ISNUMBER({share}),{share},NA())" for share in catches]
    here = page.table(titles).cells("At the cut-off", chosen)
    series = [
        Series("Model", x, y, line=True, markers=False),
        guide("Guessing", ends, ends, dashed=True),
        Series("Your cut-off", here[0, 0], here[1, 0], color=theme.CONTRAST, size=9),
    ]
    return Plot(_in_percent("roc", series), f"{CAPTIONS['roc']} The dot is yours.")


def _calibration(page: Page, model: Solved, ranking: Ranking) -> Plot:
    page.heading("Calibration")
    count = calibration_groups(model.fit)
    edges = np.linspace(0, ranking.cuts.rows - 1, count + 1).round().astype(int).tolist()
    table, weights = page.table(len(edges)), model.inputs.rows.weights.column
    rows, yes, expected = (
        table.cells(label, [formula(k) for k in edges])
        for label, formula in (
            ("Rows so far", lambda k: f"{ranking.yes[k, 0]}+{ranking.no[k, 0]}"),
            ("Yes", lambda k: ranking.yes[k, 0]),
            (
                "Expected",
                lambda k: reaching(weights, ranking.key, ranking.cuts[k, 0], model.fitted),
            ),
        )
    )
    table, size = page.table(count), f"({rows[1:, :]}-{rows[:-1, :]})"

    def average(label: str, name: str, sums: Ref) -> Ref:
        """Rows that tie stay together, which can empty a group. Its place repeats the first."""
        own = f"IF({size}>0,({sums[1:, :]}-{sums[:-1, :]})/{size},{sums[1, 0]}/{rows[1, 0]})"
        return table.formula(label, _drawn(model, own), f"calibration_{name}")

    ends = page.table(["Lowest", "Highest"]).values("Equal", [0, 1])
    said, seen = average("Said", "said", expected), average("Seen", "seen", yes)
    series = [dots(said, seen), guide("Equal", ends, ends)]
    scatter = _in_percent("calibration", series)
    return Plot(scatter, CAPTIONS["calibration"])
