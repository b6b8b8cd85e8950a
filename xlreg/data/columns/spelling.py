"""What a text means, judged by its shape: the text with every digit turned to 0.

A million prices have a handful of shapes, so these rules run a handful of times.
"""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from xlreg.data.columns.dates import date_pattern

# What stands for a missing value, in upper or lower case. The workbook's formulas share the list.
GAP_MARKS = (
    *("na", "n/a", "#n/a", "n.a.", "<na>", "nan", "nat", "null"),
    *("-", "--", "–", "—", ".", "..", "...", "…", ":"),
)
TRUTH = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "истина"], 1.0),
    **dict.fromkeys(["false", "falsch", "faux", "falso", "ложь"], 0.0),
}
NO_RESULT = "#NO_RESULT!"  # stands in for a formula that was saved without its result
_ERROR = re.compile(r"#[^\W\d][\w/]*[!?]|#getting_data|#{3,}|err:000|[-+−]?(inf|infinity|∞)")
# Among numbers, any of these alone is a gap too. +, % and # say something, as a grade or a header.
_PUNCTUATION = re.compile(r"""[-‐-―−.…·•:;,*?!/\\|_~^=()\[\]'"†‡ ]*""")
_TO_SHAPE = str.maketrans("123456789", "0" * 9)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
# Full-width letters match plain ones. Turkish pairs İ with i and I with ı, so all four match.
_FOLDED = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)} | {ord("ı"): ord("i")}

_SIGN = "[-+−–]"
_SYMBOL = "[$£€¥₹₩₽₺₪₫₱฿₦₴¢]"
# A file of numbers gives no sign of its code page, and in two of them the byte for £ is Ł or Ј.
CURRENCY = (
    rf"[A-Z]{{0,2}}{_SYMBOL}|[ŁЈ]|(?:Rs|Rp|kr|Fr)\.?|RM"
    "|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
)
_WORD = r"(?:[^\W\d_]|[°/])(?:[^\W_]|[°/.]){0,11}"
_NUMBER = re.compile(
    rf"""[\s'\ufeff\u200b\u200e\u200f]*
    (?P<guard>=")?  # as in ="007", by which exports keep Excel from dropping zeros
    (?P<before>[(\s]*{_SIGN}?\s*(?P<currency>{CURRENCY}|%)?[(\s]*{_SIGN}?\s*)
    (?P<digits>[.,]?0(?:[0.,'’\s]*0)?(?:[.,](?![-–]))?)
    (?P<exponent>[eE]{_SIGN}?0{{1,3}})?
    (?P<no_cents>[,./][-–]{{1,2}})?  # 950,- and 950/- are whole amounts, and not negative
    (?P<after>(?:-(?![^\W\d]))?[)\s]*(?P<suffix>%|{_SYMBOL}(?:/{_WORD})?|{_WORD}(?:\s{_WORD})?)?[)\s]*)
    (?(guard)")[\u200b\u200e\u200f\x1a]*  # Ctrl-Z ends a file from DOS
    """,
    re.VERBOSE,
)
# Excel's Accounting format shows a zero so, and saves it so in a CSV file.
_ACCOUNTING_ZERO = re.compile(rf"\s*(?:({_SYMBOL})\s*-|-\s*({_SYMBOL}))\s*")
# Thousands come in threes, or in India's twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"(0*|0{{1,3}}([{other}'’\s]000)+|00?([{other}]00)+[{other}]000)([{mark}]0*)?"
    )
    for mark, other in ((".", ","), (",", "."))
}
_LONGEST_NUMBER = 400
# m is metres and t tonnes, unless they follow a currency.
_MULTIPLIER = re.compile(
    r"\b(?:[kKMB]|(?i:[bmt]n|ml[nd]|mio|mrd|tsd|(?:thousand|[bm]illion|trillion|lakh|lac|crore)s?"
    r"|millionen|cr))(?![\w/])|[万萬億亿]|^(?:" + CURRENCY + ") (?i:mm?|b|t|l|mil)$"
)
# Words that are units however few the numbers before them. A digit is 0, as in any shape.
_MEASURE = re.compile(
    rf"(?:{CURRENCY}|[gmlsthdLNVW]|(?i:[kcdmµμn][mgl]|[kmg]?(?:wh?|hz|pa)|[kmgt]b|m[sva]|mah|m[0²³]"
    "|cc|ccm|b?hp|ps|cv|rpm|mp[gh]|kmpl|k[mp]h|psi|bar|mmhg|k?cal|kj|db|ppm|oz|lb|ft|in|mi|yd|ha"
    "|sq|sqft|sqm|qm|sec|min|hr|wk|mo|yr|pc|pt|tl|zł|kč|руб|euro|dollar|pound|ounce|gram|ton|tonne"
    "|inch|inche|feet|mile|acre|met(?:er|re)|lit(?:er|re)|gallon|degree|second|minute|hour|day|week"
    r"|month|year|jahre?|monate?|tage?|an|año|point|unit|item|people|person)s?)(?!\w)|.*[°/]"
)
_SUMMARY_WORDS = re.compile(
    r"\b(?:(?P<sum>(?:grand |sub-? ?)?totals?|sum|totaal|totale|totalt|totaux|somme|soma|suma|summa"
    "|summe|gesamt|insgesamt|gesamtergebnis|razem|ogółem|celkem|összesen|toplam|итого|всего|сумма"
    "|合计|合計)"
    "|(?P<mean>averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|średnia"
    "|среднее|平均)"
    "|(?P<whole>all|overall|combined)"
    r"|(?P<other>m[eé]dia|median|min|max|minimum|maximum|count|^n$|variance|sd|std?\.? ?dev|std"
    r"|standard (?:deviation|error)))\b"
)


class Content(IntEnum):
    """What a cell holds. Those from NUMBER on can be read as a number."""

    BLANK = 0
    MARKER = 1
    ERROR = 2
    TEXT = 3
    NUMBER = 4
    SUFFIXED = 5  # "74 bhp" or "12O": only its column can tell which
    DATE = 6
    BOOLEAN = 7


class Spelling(NamedTuple):
    """How a number is written."""

    digits: tuple[int, int]  # the span of the digits and their marks
    exponent: str
    marks: str  # the decimal marks under which the digits make sense
    ambiguous: bool  # the two marks give different numbers
    negative: bool
    unit: str
    suffixed: bool


def trim(text: str) -> str:
    """Without outer spaces, and with single inner ones, as Excel's TRIM leaves it."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


@lru_cache(maxsize=1024)
def fold(text: str) -> str:
    """The key under which names and levels match."""
    key = trim(text).lower()
    return key if key.isascii() else key.translate(_FOLDED).replace("i\u0307", "i")


def unique_name(name: str, taken: set[str]) -> str:
    """`name`, numbered if its key is taken; its key is taken from then on."""
    candidate, count = name, 1
    while (key := fold(candidate)) in taken:
        count += 1
        candidate = f"{name} ({count})"
    taken.add(key)
    return candidate


def summary_word(label: str) -> re.Match[str] | None:
    """The word in a row's label that says "total", "average" or the like."""
    return _SUMMARY_WORDS.search(fold(label).strip(" :.=*"))


def has_currency(header: str) -> bool:
    return bool(re.search(rf"(?<![\w/])(?:{CURRENCY})(?![\w/])", header))


def is_multiplier(unit: str) -> bool:
    return bool(_MULTIPLIER.search(unit))


def is_measure(unit: str) -> bool:
    """Whether a word after a number is known as a unit. 1B, 2B and 3B are baseball's bases."""
    return bool(_MEASURE.match(unit)) or (is_multiplier(unit) and unit != "B")


def unit_key(unit: str) -> str:
    """1248 cc is 1248 CC and 1 year is like 2 years, but mW is not MW."""
    shape = shape_of(unit.strip())
    if shape[:1] in ("m", "M") and len(shape) < 3:
        return shape[0] + shape[1:].lower()
    return fold(shape).removesuffix("s") if len(shape) > 2 else fold(shape)


def shape_of(text: str) -> str:
    return text.translate(_TO_SHAPE)


@lru_cache(maxsize=4096)
def spelling(shape: str) -> Spelling | None:
    if zero := _ACCOUNTING_ZERO.fullmatch(shape):
        return Spelling((0, 0), "", ".,", False, False, zero[1] or zero[2], False)
    match = _NUMBER.fullmatch(shape) if len(shape) <= _LONGEST_NUMBER else None
    if not match:
        return None
    digits, suffix, currency = match["digits"], match["suffix"] or "", match["currency"] or ""
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    if match["exponent"] and len(marks) == 2 and digits.strip("0") in (".", ","):
        marks = digits.strip("0")
    if match["no_cents"] and match["no_cents"][0] in marks:
        marks = match["no_cents"][0]
    signs = re.findall(rf"{_SIGN}|\(", match["before"] + match["after"])
    if not marks or len(signs) > 1 or shape.count("(") != shape.count(")"):
        return None
    return Spelling(
        digits=match.span("digits"),
        exponent=match["exponent"] or "",
        marks=marks,
        ambiguous=len(marks) == 2 and ("." in digits or "," in digits),
        negative=signs not in ([], ["+"]),
        unit=f"{re.sub('[ŁЈ]', '£', currency)} {suffix}".strip(),
        suffixed=bool(suffix) and not re.fullmatch(f"%|{_SYMBOL}", suffix),
    )


@lru_cache(maxsize=4096)
def content_of_shape(shape: str) -> Content:
    key = fold(shape)
    if key in GAP_MARKS or _PUNCTUATION.fullmatch(key):
        return Content.MARKER if key else Content.BLANK
    if key in TRUTH:
        return Content.BOOLEAN
    if _ERROR.fullmatch(key):
        return Content.ERROR
    if date_pattern(shape, periods=True):
        return Content.TEXT
    if date_pattern(shape):
        return Content.DATE
    if number := spelling(shape):
        return Content.SUFFIXED if number.suffixed else Content.NUMBER
    return Content.TEXT
