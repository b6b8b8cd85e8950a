"""A column of dates or times: one order of day and month, and no plain numbers among them."""

import numpy as np
from numpy.typing import NDArray

from xlreg.data.columns.cells import Kind
from xlreg.data.columns.census import Census
from xlreg.data.columns.dates import FIRST_YEAR, Dates, date_text
from xlreg.data.columns.gaps import reject
from xlreg.data.columns.texts import Bools, Floats
from xlreg.data.columns.typed import Conventions, Numbers
from xlreg.data.places import quoted
from xlreg.errors import Choice, Question

_NEAR_IN_DAYS = 20_000
_NEAR_IN_YEARS = 5
_ORDERS = {None: "", True: " with the day first", False: " with the month first"}


class Moments:
    """Reads the dates and times in a column."""

    def __init__(self, census: Census, like: Numbers | None, notes: list[str]) -> None:
        self.census, self.name, self.like, self.notes = census, census.name, like, notes
        self.dates = [some for some in census.dates if not some.is_time]
        self.times = [some for some in census.dates if some.is_time]
        self.day_first: bool | None = None
        self.minutes_first = like.minutes_first if like and like.kind == "time" else None
        self.period = min((some.period for some in self.dates), default="")  # the shortest
        if short := [some for some in self.dates if some.short_year]:
            first_year = _first_year(np.concatenate([some.part("year") for some in short]), like)
            for some in short:
                some.first_year = first_year

    def _rows(self, dates: list[Dates]) -> Bools:
        return self.census.rows(some.members for some in dates)

    def _serials(self, dates: list[Dates], day_first: bool, swapped: bool = False) -> Floats:
        """For each row; NaN where it holds none of these."""
        values = np.full(len(self.census.counts) + 1, np.nan)
        for some in dates:
            values[some.members] = some.serials(day_first, swapped)
        return values[self.census.ids]

    def read(self, values: Floats, given: Conventions) -> Kind:
        """Adds them to the `values` of the column's other cells."""
        dated, timed, plain = self._rows(self.dates), self._rows(self.times), ~np.isnan(values)
        expected = self.like and self.like.kind in ("date", "time")
        outnumbered = plain.sum() >= max(dated.sum(), timed.sum())
        if not expected and (outnumbered or self.census.dates_are_codes()):
            reject(dated | timed, f"but {self.name} is a column of numbers")
        if dated.sum() < timed.sum():
            # A time whose cell has lost its format is a stored fraction of a day.
            serial = (values == 0) | (np.abs(self.census.cells.numbers) < 1)
            values[timed] = self._times(given.minutes_first)[timed]
            wrong = dated | (plain & ~serial) | (timed & np.isnan(values))
            reject(wrong, f"but {self.name} is a column of times")
            return "time"
        values[dated] = self._dates(given.day_first)[dated]
        wrong = timed | (dated & np.isnan(values))
        reject(wrong, f"but {self.name} is a column of dates{_ORDERS[self.day_first]}")
        if plain.any():  # a date whose cell has lost its format is a serial number near the rest
            far = plain & (np.abs(values - np.median(values[dated])) > _NEAR_IN_DAYS)
            reject(far, f"but {self.name} is a column of dates")
        if self.period != "quarter":
            quarters = self._rows([some for some in self.dates if some.period == "quarter"])
            reject(quarters, f"but {self.name} also has periods shorter than a quarter")
        self._note_readings(values)
        return "date"

    def _note_readings(self, values: Floats) -> None:
        # Where the year has two digits, it may have been meant as another part.
        if terse := [d for d in self.dates if d.short_year and "day" not in d.parts]:
            row = int(self._rows(terse).argmax())
            text = quoted(self.census.cells.text(row))
            self.notes.append(f"{self.name}: {text} was read as {date_text(values[row])}.")
        if any("zone" in some.parts for some in self.dates):
            self.notes.append(f"{self.name}: times with a zone were read in UTC.")

    def _dates(self, given: bool | None) -> Floats:
        ordered = [some for some in self.dates if some.needs_order]
        if not ordered:
            self.day_first = given
            return self._serials(self.dates, False)
        by_day, by_month = (self._serials(ordered, order) for order in (True, False))
        only_day = (np.isnan(by_month) & ~np.isnan(by_day)).sum()
        only_month = (np.isnan(by_day) & ~np.isnan(by_month)).sum()
        shown = bool(only_day >= only_month) if only_day or only_month else None
        one_way = np.isnan(by_month + by_day).all() and not (only_day and only_month)
        if one_way and (values := self._half_converted(bool(shown), given)) is not None:
            return values
        known = (given, shown, self.like.day_first if self.like else None)
        self.day_first = next((order for order in known if order is not None), None)
        if self.day_first is None and (differing := np.abs(by_day - by_month) > 0).any():
            raise self._question(
                differing,
                f"and no date in {self.name} shows whether the day or the month comes first",
                {True: "The day comes first", False: "The month comes first"},
            )
        return self._serials(self.dates, bool(self.day_first))

    def _half_converted(self, shown: bool, given: bool | None) -> Floats | None:
        """The dates of a column that Excel has read in the wrong order; None for any other.

        Expecting the month first, Excel makes 2 January of 01/02 and leaves 15/02 as text. So
        every date that it stores could be swapped, and no text can be read in its order.
        """
        if not all(some.needs_order or {"month", "day"} <= set(some.parts) for some in self.dates):
            return None
        stored, swapped = (self._serials(self.dates, shown, swap) for swap in (False, True))
        filled, differing = np.isfinite(stored), np.abs(stored - swapped) > 0
        if np.isnan(swapped[filled]).any() or not differing.any():
            return None
        if _is_in_order(stored[filled]) and not _is_in_order(swapped[filled]):
            return None
        if given is None:
            raise self._question(
                differing,
                f"but the dates in {self.name} that Excel left as text are written"
                f"{_ORDERS[shown]}, so it may have swapped the day and month of the rest",
                {shown: "Swap them back", not shown: "Keep them as Excel read them"},
            )
        self.day_first = shown
        if given != shown:
            return stored
        self.notes.append(f"{self.name}: the days and months that Excel swapped were put back.")
        return swapped

    def _question(
        self, rows: Bools, doubt: str, labels: dict[bool, str], option: str = "day_first"
    ) -> Question:
        row, field = int(rows.argmax()), self.census.field
        choices = [Choice(label, {option: order}) for order, label in labels.items()]
        return field.question(row, f"{field.holds(row)}, {doubt}.", choices)

    def _times(self, given: bool | None) -> Floats:
        values = self._serials(self.times, False)
        sizes, valid = np.abs(values), np.isfinite(values)
        in_two_parts = [some for some in self.times if {"second", "half"}.isdisjoint(some.parts)]
        short = valid & self._rows(in_two_parts)
        full = valid & ~short
        if given is not None:
            self.minutes_first = given
        elif short.any() and self.minutes_first is None:
            self.minutes_first = self._are_minutes(sizes, short, full)
        if self.minutes_first:
            values[short] /= 60
        if (exact := full & (np.round(sizes * 86_400) % 60 > 0)).any():
            # Excel stores a typed 58:30 as 58:30:00.
            as_minutes = min(1, 60 * np.median(sizes[exact]) / 4)
            long = full & ~exact & (sizes >= max(as_minutes, 8 * sizes[exact].max()))
            remedy = "Write hours, minutes and seconds in full, as in 0:58:30"
            reject(long, "which Excel may have made of minutes and seconds", remedy)
        reading = "[hours:]minutes:seconds" if self.minutes_first else "hours:minutes"
        self.notes.append(f"{self.name}: times were read as {reading}, in days.")
        return values

    def _are_minutes(self, sizes: Floats, short: Bools, full: Bools) -> bool:
        """Times with seconds show what 58:30 means. Without any, times within a day are hours."""
        longest = sizes[short].max()
        may_be_minutes = 4 * longest / 60 >= np.median(sizes[full]) if full.any() else False
        may_be_hours = longest <= (4 * sizes[full].max() if full.any() else 1)
        if may_be_minutes == may_be_hours:
            doubt = "which may be hours and minutes, or minutes and seconds"
            labels = {True: "Minutes and seconds", False: "Hours and minutes"}
            raise self._question(short & (sizes == longest), doubt, labels, "minutes_first")
        return bool(may_be_minutes)


def _first_year(years: NDArray[np.int64], like: Numbers | None) -> int:
    """Where the hundred years start that two digits mean, so that 29 and 30 stay neighbours."""
    if like and like.kind == "date":
        middle = (np.nanmin(like.values) + np.nanmax(like.values)) / 2
        return round(1900 + middle / 365.25) - 50
    offsets = (years - FIRST_YEAR) % 100
    used = np.unique(offsets)
    if used[0] + 100 - used[-1] > _NEAR_IN_YEARS:
        return FIRST_YEAR
    start = int(used[np.diff(used).argmax() + 1])  # after the longest run of years without a date
    # Most of the dates stay in the century that Excel gives them.
    return FIRST_YEAR + start - (100 if np.median(offsets) < start else 0)


def _is_in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
