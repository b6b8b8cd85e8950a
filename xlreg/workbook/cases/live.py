"""What a worked workbook's data says of new cases. It follows every edit on the Data sheet."""

from xlreg.stats.evidence import BEYOND, MOST_ROWS, ROOM_FOR_ROUNDING, ROUNDING, usual_estimates
from xlreg.workbook.cases.doubts import Placed, Rules
from xlreg.workbook.cases.lookups import Groups, Headers, Lookups, write_lookups
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.stages.design import CaseCells, data_cases
from xlreg.workbook.stages.line import LineAtCases
from xlreg.workbook.stages.solving import Solved
from xlreg.xlsx import Ref


def write_live_lookups(model: Solved) -> Lookups:
    inputs, page, rows = model.inputs, model.at.page, model.inputs.rows
    places = {header: place for place, header in enumerate(inputs.data.columns)}
    headers = Headers(
        inputs.data.label_formula, lambda column: rows.columns.is_read[places[column], 0]
    )
    z = model.columns.z_labels
    lookups = write_lookups(page, model.fit, inputs.plan.by_header, rows.levels, headers, z)
    data = data_cases(inputs)
    for spans in lookups.spans:
        for k, each in enumerate(spans.inputs):
            _put(model, spans.lowest[k, 0], rows.extreme("MIN", data.numbers[each.key]))
            _put(model, spans.highest[k, 0], rows.extreme("MAX", data.numbers[each.key]))
    for label in lookups.groups.rows_of:
        _fill_groups(model, lookups.groups, label, data.level_numbers.get(label, rows.used))
    return lookups


def _put(model: Solved, cells: Ref, formula: str) -> Ref:
    return model.at.page.put(cells.top, cells.left, formula, cells.shape)


def _fill_groups(model: Solved, groups: Groups, label: str, level_numbers: Ref) -> None:
    """As `stats.evidence.groups`, for one category."""
    rows, gram, own = model.inputs.rows, model.gram, groups.rows_of[label]
    numbers, z = groups.numbers[own, :], gram.basis.z
    members = f"({numbers}=TRANSPOSE({level_numbers}))"
    sizes = _put(model, groups.sizes[own, :], f"MMULT(1*{members},{rows.used})")
    centres = f"(MMULT(1*{members},{z})/({sizes}+({sizes}=0)))"
    pulls = _put(model, groups.pulls[own, :], f"MMULT({centres},{gram.inverse})")
    squared = model.columns.sandwich_diagonal(pulls, gram.matrix)
    squares = _put(model, groups.centre_squares[own, :], squared)

    # A row's place is judged without its weight, which its leverage includes.
    leverage = f"{model.leverage}/({gram.weights.column}+1-{rows.used})"
    to_centres = f"{groups.distances(z, leverage, label)}*({level_numbers}=TRANSPOSE({numbers}))"
    formula = f"ABS(MMULT({to_centres},{numbers}^0))*{rows.used}"
    distances = model.at.table.formula(f"Distance² within {label or 'the data'}", formula)
    # The quantile is counted from the top, since the rows that are left out hold 0.
    above = f"(1-{MOST_ROWS})*({rows.count}-1)"
    upper, lower = (f"LARGE({distances},INT({above})+{k})" for k in (1, 2))
    quantile = f"IFERROR({upper}-MOD({above},1)*({upper}-{lower}),0)+{ROUNDING:.0E}*MAX({squares})"
    usual = model.at.page.fact(f"Most distances² within {label or 'the data'}", quantile)
    for k in range(numbers.rows):
        furthest = f"MAX({distances}*({level_numbers}={k + 1}))"
        _put(model, groups.reach[own, :][k, 0], f"MAX({BEYOND}*{furthest},{usual})")


def write_placed(table: SheetTable, line: LineAtCases, cases: CaseCells) -> Placed:
    model = line.model
    factor, scaling = model.factor, model.factor.scaling
    squared = model.columns.sandwich_diagonal(line.z, model.gram.inverse)
    leverage = table.formula("Leverage", squared, "case_leverage", theme.FIXED)
    by_rule = f"MMULT({line.z},{factor.in_z})*TRANSPOSE({scaling.scales})"
    rules = Rules(
        model.columns.names,
        f"({scaling.centred(line.x, cases.ready)}-{by_rule})*(1-{factor.in_use})",
        line.x,
        f"TRANSPOSE({scaling.lengths})/SQRT({model.inputs.rows.weights.total})",
    )
    is_exact = model.squares.is_exact if model.fit.family.is_least_squares else 0
    ends = _write_usual_estimates(model) if usual_estimates(model.fit) else None
    count = model.inputs.rows.count
    return Placed(line.x, line.line, line.z, leverage, rules, count, is_exact, ends)


def _write_usual_estimates(model: Solved) -> Ref:
    actual = model.columns.value(model.fit.scale.quantity, data_cases(model.inputs))
    table = model.at.page.table(["Lowest", "Highest"])
    seen = table.cells("y", [model.inputs.rows.extreme(end, actual) for end in ("MIN", "MAX")])
    room = f"{ROOM_FOR_ROUNDING:.0E}*SUM(ABS({seen}))"
    return table.cells("Usual estimate", [f"{seen[0, 0]}-{room}", f"{seen[1, 0]}+{room}"])
