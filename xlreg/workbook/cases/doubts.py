"""The warning beside each case. It has the rules and the words of `stats.evidence`, in formulas."""

from collections.abc import Iterator
from typing import NamedTuple

from xlreg.stats import evidence
from xlreg.workbook.cases.faults import SEPARATOR, Faults
from xlreg.workbook.cases.lookups import Lookups, Spans, in_words
from xlreg.workbook.cases.reading import ReadCases
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import errors_in_rows, index
from xlreg.workbook.layout.table import SheetTable
from xlreg.workbook.layout.text import Branch, first_of, live, when
from xlreg.xlsx import Ref, quote

MOST_NAMED = 3  # of each kind of doubt
LONGEST_WARNING = 2000


class Rules(NamedTuple):
    """The dropped columns of X, each of which the others determine by some rule."""

    names: Ref
    gaps: str  # how far each case's value is from what the rule gives
    values: object  # the values themselves
    spans: str  # a row: the size of each column in the data

    @property
    def broken(self) -> str:
        share = f"{evidence.RULE_TOLERANCE:.0E}"
        room = f"{share}*({self.spans}+{share}*ABS({self.values}))"
        return f"IFERROR(1*(ABS({self.gaps})>{room}),1)"


class Placed(NamedTuple):
    """Where the cases lie, beside the data."""

    x: Ref
    line: Ref
    z: object
    leverage: Ref
    rules: Rules | None
    rows_used: object
    is_exact: object
    usual_estimates: Ref | None = None  # the lowest, above the highest


class Judged(NamedTuple):
    defined: Ref  # 1 for a case that has a prediction
    warning: str  # to be filled down


def write_doubts(
    table: SheetTable, lookups: Lookups, reading: ReadCases, placed: Placed, most: int = MOST_NAMED
) -> Judged:
    """A warning names at most so many doubts of each kind."""
    faultless = f"{reading.cases.ready}*({errors_in_rows(placed.x)}=0)"
    defined = table.formula("Defined?", f"IFERROR({faultless}+0*{placed.line},0)", "case_defined")
    said, foreign = list(reading.remarks), []
    cases = table.values("Case", range(1, table.rows + 1), style=theme.PLAIN)
    for spans, values in zip(lookups.spans, reading.blocks, strict=True):
        faults, texts = _outside(table, spans, values, cases, most)
        foreign.append(faults)
        said += texts
    said.append((f"{placed.is_exact}=1", quote(evidence.NO_RANGES)))
    if lookups.fit.is_straight_line_for_chances:
        said.append((f"ABS(@{placed.line}-0.5)>0.5", quote(evidence.NOT_A_CHANCE)))
    if rules := placed.rules:
        foreign.append(Faults.find(table, "Rule broken", rules.broken, rules.names, most))
        said += foreign[-1].listed(lambda name, _: live(evidence.BREAKS_RULE, term=name))
    if not lookups.fit.design.sample.timeline:
        said += _thin(table, lookups, reading, placed, foreign, most)
    if ends := placed.usual_estimates:
        said.append(
            _past_response(table, lookups, placed.line, ends, foreign[: len(lookups.spans)])
        )

    every = "&".join(when(test, f'"{SEPARATOR}"&{text}') for test, text in said)
    doubts = table.formula("Doubts", when(f"@{defined}=1", every), style=theme.REMARK)
    undefined = f"@{defined}=0", '"a term, such as a logarithm, is undefined here"'
    listed = f"MID(@{doubts},{len(SEPARATOR) + 1},{LONGEST_WARNING})"
    return Judged(defined, first_of(*reading.stops, undefined, otherwise=listed))


def _outside(
    table: SheetTable, spans: Spans, values: Ref, cases: Ref, most: int
) -> tuple[Faults, list[Branch]]:
    beyond = f"(1*{values}<TRANSPOSE({spans.lowest}))+(1*{values}>TRANSPOSE({spans.highest}))"
    flags = f"IFERROR({beyond},0)*TRANSPOSE({spans.wanted})"
    faults = Faults.find(table, "Outside the data", flags, spans.names, most)

    def words(name: str, place: str) -> str:
        value = index(values, f"@{cases}", place)
        shown = in_words(value, spans.is_date and index(spans.is_date, place), value)
        return live(evidence.OUTSIDE, name=name, value=shown, span=index(spans.in_words, place))

    return faults, faults.listed(words)


def _past_response(
    table: SheetTable, lookups: Lookups, line: Ref, ends: Ref, outside: list[Faults]
) -> Branch:
    estimate = lookups.fit.scale.typical.formula({"line": str(line)})
    signs = f"(({estimate}>{ends[1, 0]})-({estimate}<{ends[0, 0]}))"
    formula = "*".join([signs, *(faults.none for faults in outside)])
    side = table.formula("Past every y?", f"IFERROR({formula},0)", style=theme.PLAIN)
    label = lookups.fit.scale.quantity.label
    words = f'IF(@{side}>0,"above","below")', lookups.headers.label(label)
    return f"@{side}<>0", live(evidence.PAST_RESPONSE, side=words[0], quantity=words[1])


def _thin(
    table: SheetTable,
    lookups: Lookups,
    reading: ReadCases,
    placed: Placed,
    foreign: list[Faults],
    most: int,
) -> Iterator[Branch]:
    """A case that is `foreign` to the data in a plainer way is not also said to be unlike it."""
    groups, own = (
        lookups.groups,
        f"{reading.in_group}*({placed.rows_used}>={evidence.ROWS_TO_JUDGE})",
    )
    few = f"{own}*TRANSPOSE(1*({groups.sizes}<{evidence.FEW_ROWS}))"
    thin = Faults.find(table, "Few rows", few, groups.names, most)
    far = f"({groups.distances(placed.z, placed.leverage)}>TRANSPOSE({groups.reach}))"
    flags = "*".join([own, far, *(faults.none for faults in foreign)])
    unlike = Faults.find(table, "Unlike its group", f"IFERROR({flags},0)", groups.names)
    group = index(groups.names, f"@{unlike.places[0]}")
    among = f'" with "&{group}' if lookups.categories else '""'
    yield f"@{unlike.places[0]}<@{thin.places[0]}", live(evidence.UNLIKE, among=among)

    def words(name: str, place: str) -> str:
        size = index(groups.sizes, place)
        have = f'IF({size}=1,"row has","rows have")'
        return live(evidence.THIN, count=size, rows_have=have, group=name)

    yield from thin.listed(words)
