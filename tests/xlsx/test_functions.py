"""Stored results against what LibreOffice and IronCalc calculate from the same file."""

import re
from itertools import chain
from math import isclose

import numpy as np
import pytest

from tests.engines import ENGINES, ironcalc, libreoffice, stored
from xlreg.model import expressions
from xlreg.xlsx import NOT_AVAILABLE, Book
from xlreg.xlsx.functions import FUNCTIONS

INPUTS = {
    "square": [[4, 1, 2], [1, 3, 0], [2, 0.5, 5]],
    "down": [3, -1.5, 0],
    "across": [[2, 5, 7]],
    "mixed": [2.5, "Diesel", None],
    "labels": ["  two   words ", "diesel", "Petrol"],
    "blank": None,
    "days": [45352, 45350, 45352],
}
SINGLE = [
    *["1+2*3-4/8", "-2^2", "2^3^2", "2^-1", "1-2-3", "--+3", "1+2&3+4", "1+1=2", "1E3+.5"],
    *["1/0", "0^-1", "SQRT(-1)", "LN(0)", "EXP(1000)", "(-8)^0.5", "NA()^0", "1^NA()"],
    *["NA()+1", "NA()>1", 'NA()&"a"', "IF(NA(),1,2)", '"a"+1', "-NA()", "#N/A", "NA()+1/0"],
    *["blank", "blank+1", 'blank&"a"', 'blank=""', "blank=0", "ISNUMBER(blank)", "TRUE+TRUE"],
    *['"a"="A"', '"a"<"B"', '1<"a"', '"1"=1', "1<>2", "2<=2", "1>=2", '"say ""hi"""'],
    *['0.25&""', '100000&""', '-1.5&""', "IF(1,2,1/0)", "IF(0,1)", "IF(blank,1,2)"],
    *["SUM(square,1)", "SUM(mixed)", "SUM(1/down)", "SUMSQ(down,mixed)", "AVERAGE(mixed)"],
    *["AVERAGE(labels)", "MIN(square,down)", "MAX(down)", "MAX(labels)", "MAX(1/down)"],
    *["COUNT(mixed,square)", "COUNTA(mixed)", "COUNT(1/down)", "SUMXMY2(down,down*3)"],
    *["SUMPRODUCT(down,mixed)", "SUMPRODUCT((down>0)*down)", "SUMPRODUCT(--(square>1))"],
    *["SMALL(square,2)", "LARGE(square,2)", "SMALL(mixed,2)", "MDETERM(square)"],
    *["INDEX(square,3,2)", "INDEX(down,2)", "INDEX(across,3)", "INDEX(mixed,2)"],
    *["INDEX(mixed,3)", "INDEX(down,4)", 'MATCH("DIESEL",labels,0)', "MATCH(5,across,0)"],
    *["MATCH(9,across,0)", "MATCH(TRUE,down<0,0)", "ROWS(down)*10+COLUMNS(down)"],
    *["ROW()", "COLUMN()", "AND(down<5,1)", "AND(down)", "OR(down>5,0)", "OR(1,NA())"],
    *["NOT(0)", "NOT(1<2)", 'IFERROR(1/0,"none")', "IFERROR(2,3)", "ISNA(1/0)", "ISNA(NA())"],
    *["ISERROR(1/0)", 'ISERROR("a")', "ISNUMBER(1/0)", 'ISNUMBER("1")', "ABS(-2)", "SIGN(-2)"],
    *["LOG10(1000)", "INT(-2.5)", "MOD(-7,3)", "MOD(1,0)", "SIN(PI()/6)", "COS(RADIANS(60))"],
    *["ROUND(2.5,0)", "ROUND(-2.5,0)", "ROUND(1250,-2)", "ROUND(1/3,4)", "FIXED(1234.567,1)"],
    *["FIXED(-1234.567,2,TRUE)", "FIXED(1234.567)", "FIXED(1234.567,-2)", "FIXED(NA(),1)"],
    *['LEN("abc")', 'LEFT("abc",2)', 'LEFT("abc")', 'MID("abcdef",2,3)', "LEN(CHAR(10))"],
    *['RIGHT("abc",2)', 'RIGHT("abc",5)', 'FIND("b","abc")', 'FIND("B","abc")'],
    *["T.DIST.2T(2.1,7)", "T.DIST.2T(-1,7)", "T.DIST.2T(1,0)", "T.INV.2T(0.05,12)"],
    *["T.INV.2T(0.05,0)", "F.DIST.RT(3.2,2,9)", "F.DIST.RT(3.2,0,9)", "CHISQ.DIST.RT(4.4,3)"],
    *[
        'EXACT("a","A")',
        'EXACT("1",1)',
        'LOWER("ÄB")',
        'SUBSTITUTE("aAa","a","b")',
        "MATCH(NA(),across,0)",
    ],
    *["NORM.S.INV(0.975)", "NORM.S.INV(1)", "SUM(Inputs!A1:C2)", "SUM(Inputs!$A$1:$A$30)"],
    *["TAN(1)", "ASIN(0.5)", "ACOS(0.5)", "ATAN(2)", "SINH(1)", "COSH(1)", "TANH(1)", "ACOS(2)"],
    *["GAMMALN(4.5)", "GAMMALN(0)", "YEAR(45351.7)", "MONTH(45351)", "DAY(45351)", 'YEAR("a")'],
    *["WEEKDAY(45351)", "WEEKDAY(45354,2)", "WEEKDAY(45354,3)", "DATE(2023,14,31)"],
    *["DATE(2024,3,0)", "DATE(2024,-1,1)", 'WORKDAY.INTL(45351,3,"0000011",days)'],
    *['WORKDAY.INTL(45351,-3,"1000001",days)'],
    *["MATCH(6,across,1)", "MATCH(7,across,1)", "MATCH(1,across,1)", "SUMIF(days,45352,down)"],
]
ARRAYS = {
    "MMULT(square,MINVERSE(square)+1)": (3, 3),
    "MMULT(TRANSPOSE(down),square)": (1, 3),
    "MMULT(across,mixed)": (1, 1),
    "MINVERSE({1,2;2,4})": (2, 2),
    "down*across-square": (3, 3),
    "1/down": (3, 1),
    "IF(down>0,across,-square)": (3, 3),
    'IF(down>0,"up",down)': (3, 1),
    "IF(1/down>0,1,2)": (3, 1),
    "IFERROR(1/down,0)": (3, 1),
    'labels="DIESEL"': (3, 1),
    'mixed&"!"': (3, 1),
    "mixed": (3, 1),
    "TRANSPOSE(labels)": (1, 3),
    "INDEX(square,0,2)": (3, 1),
    "INDEX(square,2,0)": (1, 3),
    "--(ROW(square)=COLUMN(square))": (3, 3),
    '{1,-2;"a",TRUE}': (2, 2),
    "7": (2, 2),
}
FILLS = [
    "@down*2+SUM(down)",
    "IF(ISNUMBER(@mixed),@mixed,NA())",
    'IF(TRIM(@labels)="two words",1,0)',
    "TRIM(@labels)",
    "INDEX(labels,4-@Inputs!$K$1:$K$3)",
    "INDEX(square,@Inputs!$K$1:$K$3,@Inputs!$K$1:$K$3)",
    "SMALL(square,@Inputs!$K$1:$K$3)",
    "MATCH(@mixed,labels,0)",
    "T.DIST.2T(ABS(@down),5)",
    "FIXED(@down,1)",
    "ROW()",
]
# Where an engine departs from Excel. The other engine still checks each of these.
QUIRKS = {
    ironcalc: {"COUNT(1/down)", "OR(1,NA())"},
    libreoffice: {"0^-1", "SMALL(mixed,2)", "INDEX(down,4)", "NORM.S.INV(1)"},
}


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    book = Book()
    inputs, sheet = book.sheet("Inputs"), book.sheet("All cases")
    for place, (name, data) in enumerate(INPUTS.items()):
        book.name(name, inputs.values(1 + 4 * place, 1, data))
    inputs.values(1, 11, [1, 2, 3])
    places = {}
    for place, text in enumerate([*SINGLE, *ARRAYS, *FILLS]):
        if text in FILLS:
            places[text] = sheet.fill(1 + 4 * place, 2, text, 3)
        else:
            places[text] = sheet.formula(1 + 4 * place, 2, text, ARRAYS.get(text, (1, 1)))
    return book.save(tmp_path_factory.mktemp("functions") / "cases.xlsx"), places


def agree(ours, theirs, ref):
    pairs = zip(chain(*ours[ref]), chain(*theirs[ref]), strict=True)
    return all(a == b or (type(a) is type(b) is float and isclose(a, b)) for a, b in pairs)


@pytest.mark.parametrize("engine", ENGINES)
def test_stored_results_are_what_an_engine_calculates(workbook, engine):
    path, places = workbook
    ours, theirs = stored(path), engine(path)
    differences = {
        text: (ours[ref], theirs[ref])
        for text, ref in places.items()
        if text not in QUIRKS[engine] and not agree(ours, theirs, ref)
    }
    assert differences == {}


@pytest.mark.parametrize(
    "cells",
    [
        [2.5, 1e-9, 40.0, -0.0],
        [2.5, None, 1e21, 3.0],
        [" Ab ", "3", "c", "ab"],
        ["x", True, None, 2.0],
        [1.0, NOT_AVAILABLE, "2", "b"],
    ],
)
@pytest.mark.parametrize(
    "text",
    ['"|"&LOWER(TRIM(x))', "LEFT(x,x)", 'FIND("b",x)', "x+1", "ROUND(x,1)", "SUMPRODUCT(x)>0", "x"],
)
def test_a_long_column_gives_what_its_cells_give_in_a_short_one(tmp_path, cells, text):
    """Long columns take a quicker route. Short ones are held to the engines above."""

    def results(times):
        book = Book()
        sheet, column = book.sheet("A"), np.array(cells * times, object)
        book.name("x", sheet.formula(1, 1, "0", (len(column), 1), result=column))
        ref = sheet.formula(1, 2, text, (len(column), 1))
        return stored(book.save(tmp_path / f"{times}.xlsx"))[ref]

    assert repr(results(30)) == repr(results(1) * 30)


def test_every_case_is_checked_by_some_engine():
    assert not QUIRKS[ironcalc] & QUIRKS[libreoffice]


def test_every_function_of_model_text_is_calculated():
    assert {name.upper() for name in expressions.FUNCTIONS} <= FUNCTIONS.keys()


def test_every_function_has_a_case():
    called = set(re.findall(r"([A-Z][A-Z0-9.]*)\(", " ".join([*SINGLE, *ARRAYS, *FILLS])))
    assert {name for name in FUNCTIONS if name.isupper()} <= called
