"""The Summary's equation and sentences, as live text."""

from xlreg.model import Category, Indicator
from xlreg.report.certainty import RELATED, UNSURE, is_overconfident, sentences_title
from xlreg.report.effect import INCLUDES, Blank, Effect, Piece
from xlreg.report.equation import NOISE, left_side, product_text
from xlreg.workbook.layout import theme
from xlreg.workbook.layout.arrays import index, joined
from xlreg.workbook.layout.page import Page
from xlreg.workbook.layout.text import first_of, grouped, live, or_blank, short, significant, when
from xlreg.workbook.sheets.cautions import doubt_from_related_errors
from xlreg.workbook.stages.design import level_number
from xlreg.workbook.stages.effects import Changes, write_changes
from xlreg.workbook.stages.solving import Solved
from xlreg.workbook.worked import Response
from xlreg.xlsx import Ref, quote

TERMS_PER_LINE = 30


def write_equation(page: Page, model: Solved) -> None:
    workings, columns, coefficients = model.at.page, model.columns, model.projection.coefficients
    workings.heading("The equation")
    table = workings.table(columns.labels)
    size = f"ABS({coefficients})*{model.factor.scaling.sizes}"
    # An exact fit leaves rounding noise in a coefficient that should be 0.
    noise = f"{model.squares.is_exact}*({size}<{NOISE:.0E}*MAX({size}))"
    value = table.formula("As shown", f"IF({noise}=1,0,{coefficients})")
    # Where large terms cancel, as with years, typing the equation back in takes more digits.
    cancelling = f"IFERROR(MAX(0,INT(LOG10(SUM({size})/{model.squares.spread}))),0)"
    digits = workings.fact("Digits", f"MIN(15,6+{cancelling})", style=theme.COUNT)
    products = [""] * model.fit.intercept + [product_text(f)[:200] for f in columns.coding.features]
    factors, _ = model.inputs.data.write_labels(table, "Multiplies", products, style=theme.TEXT)
    name = f'"·"&@{factors}'
    name = f'IF(ROW()={table.top},"",{name})' if model.fit.intercept else name
    part = f'IF(@{value}<0," − "," + ")&{significant(f"ABS(@{value})", digits)}&{name}'
    parts = table.formula("Term", when(f'@{model.dropped.kinds}=""', part), style=theme.REMARK)

    label, style = left_side(model.fit), theme.PROSE.but(color=theme.ACCENT)
    for first in range(0, parts.rows, TERMS_PER_LINE):
        line = slice(first, first + TERMS_PER_LINE)
        right = workings.text("Joined", joined(parts[line, :]))
        text, offset = str(right), model.fit.design.model.offset
        if not first:
            left = model.inputs.data.label_formula(label)
            text = f'{left}&" ="&IF(LEFT({right},2)=" +",MID({right},3,9999),{right})'
        if offset and line.stop >= parts.rows:
            text += f"&{short(f' + {offset.text}', 200)}"
        like = label + "".join(
            f" + 0.123456789·{term[:120]}" for term in columns.coding.column_labels[line]
        )
        page.live_note(model.verdict.shown(text), like, style, None if first else "equation")


def write_sentences(page: Page, response: Response) -> None:
    """A sentence for each effect, which is blank while the data cannot show that effect."""
    model, fit = response.model, response.model.fit
    if not (found := model.inputs.plan.as_written.effects.get(fit)):
        return
    changes = write_changes(model, found)
    otherwise = doubt_from_related_errors(response)
    page.heading(sentences_title(fit))
    is_seen = page.document.values(changes.is_seen)[:, 0]
    # Those that start out blank go last, so that they leave no gaps among the others.
    for k, effect in sorted(enumerate(found), key=lambda each: is_seen[each[0]] != 1):
        change, reach = changes.size[k, 0], f"{model.counts.t_multiplier}*{changes.error[k, 0]}"
        blanks = _blanks(effect, changes, k)
        texts = [_piece(model, effect, piece, change, blanks) for piece in effect.pieces if piece]
        texts.append(_caveat(model, changes, k))
        doubt = f"IF(ABS({change})<{reach},{quote(UNSURE)},{otherwise})"
        texts.append(quote(UNSURE) if fit.design.untestable[[*effect.weights]].any() else doubt)
        tests = [f"{changes.is_seen[k, 0]}=1", *_levels_have_rows(model, effect)]
        sentence = when(f"AND({','.join(tests)})", "&".join(texts))
        like = effect.sentence(fit) + (RELATED if is_overconfident(fit) else UNSURE)
        if page.document.values(changes.included[k, 0]).item():
            like += INCLUDES.format(
                terms=max((fit.terms[j] for j in fit.determined_by), key=len, default="")
            )
        page.live_note(model.verdict.shown(or_blank(sentence)), like)


def _is_base(effect: Effect, level: Indicator) -> bool:
    """Whether the effect compares other levels with this one."""
    about = effect.about
    return isinstance(about, Category) and (level.column, level.code) == (about.label, 0)


def _blanks(effect: Effect, changes: Changes, k: int) -> dict[Blank, str]:
    if changes.chances:
        return {Blank.BEFORE: str(changes.chances[k, 0]), Blank.AFTER: str(changes.chances[k, 1])}
    change = changes.size[k, 0]
    size = f"100*(EXP({change})-1)" if effect.is_percentage else change
    return {Blank.AMOUNT: grouped(f"ABS({size})", effect.digits)}


def _piece(
    model: Solved, effect: Effect, piece: Piece, change: Ref, blanks: dict[Blank, str]
) -> str:
    if isinstance(piece, tuple):
        return f"IF({change}<0,{quote(piece[1])},{quote(piece[0])})"
    if isinstance(piece, Blank):
        return blanks[piece]
    if isinstance(piece, Indicator) and _is_base(effect, piece):
        return index(
            model.inputs.rows.levels[piece.column].texts, model.columns.bases[piece.column]
        )
    return short(piece if isinstance(piece, str) else piece.level, 800)


def _levels_have_rows(model: Solved, effect: Effect) -> list[str]:
    inputs = model.inputs
    return [
        f"{inputs.rows.levels[p.column].counts[level_number(inputs, p.column, p.level) - 1, 0]}>0"
        for p in effect.pieces
        if isinstance(p, Indicator) and not _is_base(effect, p)
    ]


def _caveat(model: Solved, changes: Changes, k: int) -> str:
    count, name = changes.included[k, 0], index(model.columns.names, changes.included_place[k, 0])
    return first_of(
        (f"{count}=1", live(INCLUDES, terms=name)),
        (f"{count}>1", quote(" This includes the effects of dropped columns.")),
    )
