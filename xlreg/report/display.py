"""A report as a terminal and a notebook show it."""

import html
import math
import textwrap
from collections.abc import Sequence

from xlreg.report.sections import Cell, Grid, Kind, Remarks, Section
from xlreg.report.wording import number, percent

WIDTH = 100


def as_text(sections: Sequence[Section]) -> str:
    return "\n\n".join("\n".join(_text_lines(section)) for section in filled(sections))


def as_html(sections: Sequence[Section]) -> str:
    return "\n".join(map(_html, filled(sections)))


def filled(sections: Sequence[Section]) -> list[Section]:
    return [s for s in sections if (s.rows if isinstance(s, Grid) else s.lines)]


def shown(cell: Cell, kind: Kind) -> str:
    """A cell as text, with the digits that its kind calls for."""
    if isinstance(cell, str):
        return cell
    if math.isnan(cell):
        return ""
    if kind == "p":
        return "<0.0001" if cell < 0.0001 else f"{cell:.4f}"
    if kind == "percent":
        return percent(cell, 3)
    return f"{cell:,.0f}" if kind == "count" else number(cell, 4 if kind == "statistic" else 6)


def laid_out(grid: Grid) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header, which a turned grid lacks, the rows as text, and which columns are words."""
    kinds = [column.kind for column in grid.columns]
    rows = [list(map(shown, row, kinds)) for row in grid.rows]
    if grid.turned:
        lines = list(map(list, zip(grid.header, *rows, strict=True)))
        return [], lines, [True, *[False] * len(rows)]
    return list(grid.header), rows, [kind in ("text", "date") for kind in kinds]


def _text_lines(section: Section) -> list[str]:
    if isinstance(section, Remarks):
        wrapper = textwrap.TextWrapper(WIDTH, "  ", "    ", break_on_hyphens=False)
        return [_plain(section.title), *(wrapper.fill(_plain(line)) for line in section.lines)]
    header, body, are_words = laid_out(section)
    rows = [row for row in (header, *body) if row]
    columns = []
    for place, is_words in enumerate(are_words):
        cells = [row[place] for row in rows]
        # One look at a whole column spares most tables a call for each cell.
        if _plain(whole := "".join(cells)) != whole:
            cells = list(map(_plain, cells))
        width, padded = max(map(len, cells)), str.ljust if is_words else str.rjust
        columns.append([padded(cell, width) for cell in cells])
    lines = map("  ".join, zip(*columns, strict=True))
    return [_plain(section.title), *(f"  {line}".rstrip() for line in lines)]


def _plain(text: str) -> str:
    """Our own signs in ASCII, which every Windows code page has, and no terminal controls."""
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("R²", "R-squared").replace("−", "-").replace("·", "*")
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _html(section: Section) -> str:
    title = f"<p><b>{html.escape(section.title)}</b></p>"
    if isinstance(section, Remarks):
        return f"{title}<ul>{''.join(f'<li>{html.escape(x)}</li>' for x in section.lines)}</ul>"
    header, rows, are_words = laid_out(section)
    aligns = ["left" if is_words else "right" for is_words in are_words]

    def row(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(aligns, map(html.escape, cells), strict=False)
        return f"<tr>{''.join(f'<{tag} style=text-align:{a}>{c}</{tag}>' for a, c in pairs)}</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f"{title}<table><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>"
