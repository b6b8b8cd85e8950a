"""Charts in openpyxl's terms. Whatever it would leave to a reader's defaults is set here."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumFmt,
    NumRef,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.xml.functions import tostring

from xlreg.xlsx.cells import spell_numbers
from xlreg.xlsx.charts import Scatter, Series
from xlreg.xlsx.ref import Ref
from xlreg.xlsx.text import printable
from xlreg.xlsx.values import Values, as_text, only_numbers

_EMU_PER_POINT = 12_700
_MAX_TITLE_LENGTH = 255
_TEXT, _AXIS, _GRID = "404040", "A6A6A6", "E8E8E8"
_END_OF_CACHE = b"</numCache>"


Reader: TypeAlias = Callable[[Ref], Values]


def scatter_chart(scatter: Scatter, over: Ref, read: Reader) -> ScatterChart:
    chart = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    chart.anchor = TwoCellAnchor(
        _from=AnchorMarker(col=over.left - 1, row=over.top - 1),
        to=AnchorMarker(col=over.right, row=over.bottom),
    )
    chart.roundedCorners = False
    # Helper columns may be hidden, and their points should still be drawn.
    chart.visible_cells_only = False
    chart.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_line(_GRID))
    chart.title = _title(scatter.title, _font(12, bold=True), read)
    unnamed = [
        LegendEntry(k, delete=True) for k, each in enumerate(scatter.series) if not each.name
    ]
    chart.legend = Legend("b", unnamed, overlay=False, txPr=_font(9)) if scatter.legend else None
    chart.series = [_series(series, place) for place, series in enumerate(scatter.series)]
    chart.x_axis.axPos = "b"
    if scatter.axes:
        chart.x_axis.title = _title(scatter.x_title, _font(10), read)
        chart.y_axis.title = _title(scatter.y_title, _font(10, angle=90), read)
    _dress(chart.x_axis, scatter.x_range, scatter.x_format, scatter.axes, scatter.x_step)
    _dress(chart.y_axis, scatter.y_range, scatter.y_format, scatter.axes)
    return chart


def chart_xml(chart: Any, read: Reader) -> bytes:
    """A chart's part, with its points spliced in: openpyxl is slow over thousands of them."""
    xml = tostring(chart._write())
    if chart.title is None:
        # Excel would make a title of a lone series' name.
        xml = xml.replace(b"<plotArea>", b'<autoTitleDeleted val="1"/><plotArea>')
    *openings, rest = xml.split(_END_OF_CACHE)
    sources = [side.numRef.f for series in chart.series for side in (series.xVal, series.yVal)]
    caches = [
        opening + _points(read(Ref.parse(source)))
        for opening, source in zip(openings, sources, strict=True)
    ]
    return _END_OF_CACHE.join([*caches, rest])


def _title(title: str | Ref | None, font: RichText, read: Reader) -> Title | None:
    if isinstance(title, Ref):
        shown = StrVal(idx=0, v=_label(as_text(read(title).item())))
        source = StrRef(str(title[:, :]), StrData(ptCount=1, pt=[shown]))
        return Title(Text(strRef=source), overlay=False, txPr=font)
    if not title or not _label(title):
        return None
    paragraph = Paragraph(pPr=font.p[0].pPr, r=[RegularTextRun(t=_label(title))])
    return Title(Text(rich=RichText(font.bodyPr, p=[paragraph])), overlay=False)


def _label(text: str) -> str:
    # Outer spaces would be marked with xml:space, which a chart's schema does not allow.
    return printable(text)[:_MAX_TITLE_LENGTH].strip()


@cache
def _font(size: int, bold: bool = False, angle: int = 0) -> RichText:
    letters = CharacterProperties(sz=size * 100, b=bold, solidFill=_TEXT)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=letters))
    paragraph.r = []
    body = RichTextProperties(rot=-angle * 60_000, vert="horz") if angle else RichTextProperties()
    return RichText(bodyPr=body, p=[paragraph])


@cache
def _line(color: str, points: float = 0.75, dashed: bool = False) -> LineProperties:
    width = round(points * _EMU_PER_POINT)
    return LineProperties(w=width, solidFill=color, prstDash="dash" if dashed else "solid")


def _dress(
    axis: Any,
    limits: tuple[float | None, float | None] | None,
    number_format: str | None,
    shown: bool,
    step: float | None = None,
) -> None:
    axis.majorUnit = step
    axis.delete = not shown
    axis.scaling.orientation = "minMax"
    axis.scaling.min, axis.scaling.max = limits or (None, None)
    axis.numFmt = NumFmt(number_format or "General", sourceLinked=False)
    axis.majorGridlines = ChartLines(GraphicalProperties(ln=_line(_GRID))) if shown else None
    axis.majorTickMark = axis.minorTickMark = "none"
    axis.tickLblPos = "low"
    axis.crosses = "autoZero"
    axis.crossBetween = "midCat"
    axis.spPr = GraphicalProperties(ln=_line(_AXIS))
    axis.txPr = _font(9)


def _series(series: Series, place: int) -> XYSeries:
    no_line = LineProperties(noFill=True)
    line = _line(series.color, series.width, series.dashed) if series.line else no_line
    dot = GraphicalProperties(solidFill=series.color, ln=no_line)
    return XYSeries(
        idx=place,
        order=place,
        tx=SeriesLabel(v=_label(series.name) or "Series"),
        spPr=GraphicalProperties(ln=line),
        marker=Marker("circle", series.size, dot) if series.markers else Marker("none"),
        xVal=AxDataSource(numRef=_source(series.x)),
        yVal=NumDataSource(numRef=_source(series.y)),
        smooth=False,
        dLbls=None if series.label_angle is None else _name_labels(series.label_angle),
    )


def _name_labels(angle: int) -> DataLabelList:
    return DataLabelList(
        txPr=_font(9, angle=angle),
        dLblPos="b",
        showSerName=True,
        showLegendKey=False,
        showVal=False,
        showCatName=False,
        showPercent=False,
        showBubbleSize=False,
    )


def _source(ref: Ref) -> NumRef:
    return NumRef(str(ref[:, :]), NumData(formatCode="General", ptCount=ref.rows * ref.columns))


def _points(cells: Values) -> bytes:
    """Only for a viewer that does not calculate, so with no more digits than a picture needs."""
    numbers = only_numbers(cells, np.nan).ravel()
    drawn = np.flatnonzero(~np.isnan(numbers))
    span = np.ptp(numbers[drawn]) if len(drawn) else 0
    points = (
        numbers[drawn].round(4 - math.floor(math.log10(span))) if span > 1e-99 else numbers[drawn]
    )
    pairs = zip(drawn.tolist(), spell_numbers(points).split(","), strict=False)
    return "".join([f'<pt idx="{place}"><v>{number}</v></pt>' for place, number in pairs]).encode()
