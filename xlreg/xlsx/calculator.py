"""Calculating the results that a workbook stores beside its formulas."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from xlreg.xlsx.blocks import Block, Entry, Layout, overlap
from xlreg.xlsx.functions import FUNCTIONS, as_condition
from xlreg.xlsx.ref import Ref
from xlreg.xlsx.syntax import Call, Cells, Node, Resolver
from xlreg.xlsx.values import Values, as_values, is_error, narrowed, single

# These ask where cells are, and so do not depend on what the cells hold.
_PLACES: dict[str, Callable[[Ref], Values]] = {
    "ROW": lambda ref: np.arange(ref.top, ref.bottom + 1.0).reshape(-1, 1),
    "COLUMN": lambda ref: np.arange(ref.left, ref.right + 1.0).reshape(1, -1),
    "ROWS": lambda ref: single(float(ref.rows)),
    "COLUMNS": lambda ref: single(float(ref.columns)),
}
_TAKE_ARRAYS = {"MDETERM", "MINVERSE", "MMULT", "SUMPRODUCT", "SUMXMY2"}
_NEED_ARRAY_ENTRY = {"IF", "IFERROR", "TRANSPOSE"}


class Calculator:
    """Calculates each block once, after those that it refers to."""

    def __init__(self, layouts: Mapping[str, Layout], resolve: Resolver) -> None:
        self._layouts = layouts
        self.resolve = resolve
        self._known: dict[Ref, Values] = {}
        self._read_with_gaps: list[Ref] = []

    def read(self, ref: Ref) -> Values:
        """What the cells hold, calculated if need be."""
        for block in self._blocks(ref):
            self.results(block)
        return self._gather(ref)

    def results(self, wanted: Block) -> Values:
        # A stack, since a chain of blocks can be far longer than Python's recursion allows.
        stack = [wanted]
        waiting: dict[Block, Node] = {}
        while wanted.values is None:
            block = stack[-1]
            if block.values is not None:
                stack.pop()
                continue
            assert block.formula
            with _blamed_on(block):
                if block in waiting:
                    block.values = self._calculate(waiting.pop(block), block)
                    continue
                tree = waiting[block] = block.formula.tree(self.resolve)
                refs = _cells_read(tree, block)
                if block.entry is Entry.FILL:
                    _check_plain(tree)
                needed = [b for ref in refs for b in self._uncalculated(ref)]
                if any(other in waiting for other in needed):
                    raise ValueError("the formula depends on itself")
                stack += reversed(needed)
        return wanted.values

    def check_unread(self, ref: Ref) -> None:
        """Refuse to fill cells that an earlier calculation took for blank."""
        for read in self._read_with_gaps:
            rows, columns = overlap(read, ref)[0]
            if read.sheet == ref.sheet and rows.start < rows.stop and columns.start < columns.stop:
                raise ValueError(f"{ref} is placed after {read} was read as partly blank")

    def _blocks(self, ref: Ref) -> list[Block]:
        if ref.sheet not in self._layouts:
            raise ValueError(f"there is no sheet {ref.sheet}")
        return self._layouts[ref.sheet].within(ref)

    def _uncalculated(self, ref: Ref) -> list[Block]:
        if ref in self._known:
            return []
        return [block for block in self._blocks(ref) if block.values is None]

    def _gather(self, ref: Ref) -> Values:
        if ref in self._known:
            return self._known[ref]
        parts = []
        for block in self._blocks(ref):
            here, there = overlap(ref, block.ref)
            parts.append((here, narrowed(self.results(block)[there])))
        covered = sum(part.size for _, part in parts) == ref.rows * ref.columns
        if covered and len(parts) == 1:
            cells = parts[0][1]
        else:
            kinds = {part.dtype for _, part in parts}
            cells = np.empty(ref.shape, kinds.pop() if covered and len(kinds) == 1 else object)
            for here, part in parts:
                cells[here] = part
        if not covered:
            self._read_with_gaps.append(ref)
        self._known[ref] = cells
        return cells

    def _calculate(self, tree: Node, block: Block) -> Values:
        with np.errstate(all="ignore"):
            cells = _Evaluation(block.ref, self._gather).of(tree)
        if cells.dtype == object:
            cells = narrowed(np.where(np.equal(cells, single(None)), 0.0, cells))
        return _broadcast(cells, block.ref)


class _Evaluation:
    """One formula's working. What the formula repeats is worked out once."""

    def __init__(self, place: Ref, gather: Callable[[Ref], Values]) -> None:
        self._place = place
        self._gather = gather
        self._repeated: dict[Call, Values] = {}

    def of(self, node: Node) -> Values:
        if isinstance(node, Cells):
            return self._gather(node.ref)
        if not isinstance(node, Call):
            return node
        if node.uses < 2:
            return self._call(node)
        if node not in self._repeated:
            self._repeated[node] = self._call(node)
        return self._repeated[node]

    def _call(self, call: Call) -> Values:
        if call.function == "IF":
            return self._if(*call.arguments)
        if call.function not in _PLACES:
            return FUNCTIONS[call.function].apply(*map(self.of, call.arguments))
        (place,) = call.arguments or [Cells(self._place, in_step=False)]
        assert isinstance(place, Cells)
        return _PLACES[call.function](place.ref)

    def _if(self, test: Node, yes: Node, no: Node | None = None) -> Values:
        condition = as_condition(self.of(test))
        no = single(False) if no is None else no
        if condition.size > 1:
            return FUNCTIONS["IF"].apply(condition, self.of(yes), self.of(no))
        if is_error(condition.item()):
            return condition
        return self.of(yes if condition.item() else no)


def given(result: object, ref: Ref) -> Values | None:
    """Results that the caller has worked out for a block, if any."""
    return None if result is None else _broadcast(as_values(result, nan_is_blank=False), ref)


def _broadcast(cells: Values, ref: Ref) -> Values:
    if cells.shape == ref.shape:
        return cells
    if cells.size > 1:
        raise ValueError(f"a result of shape {cells.shape} does not fit {ref}, of {ref.shape}")
    return np.broadcast_to(cells, ref.shape)


def _cells_read(tree: Node, block: Block) -> Iterable[Ref]:
    """The cells whose values a formula needs. It is checked on the way."""
    refs: dict[Ref, None] = {}
    seen: set[tuple[int, bool]] = set()
    # Each node comes with whether a function above reads it as one, and not cell by cell.
    ahead = [(tree, False)]
    while ahead:
        node, whole = ahead.pop()
        if isinstance(node, np.ndarray) or (id(node), whole) in seen:
            continue
        seen.add((id(node), whole))
        if isinstance(node, Cells):
            if node.in_step and (block.entry is not Entry.FILL or whole):
                raise ValueError("@ belongs in a fill, under functions that work cell by cell")
            if node.in_step and node.ref.shape != block.ref.shape:
                raise ValueError(f"@{node.ref} is not a column of {block.ref.rows} cells")
            refs[node.ref] = None
        elif node.function in FUNCTIONS:
            read_whole = FUNCTIONS[node.function].whole
            ahead += [(part, whole or k in read_whole) for k, part in enumerate(node.arguments)]
        elif node.function not in _PLACES:
            raise ValueError(f"{node.function} is not in the table of functions")
        elif [type(argument) for argument in node.arguments] not in ([], [Cells]):
            raise ValueError(f"{node.function} takes a reference")
    return refs


def _check_plain(node: Node, arrays: bool = False) -> None:
    """Refuse a range of which Excel, in a plain formula, would silently take one cell."""
    if isinstance(node, Cells) and not (arrays or node.in_step or node.ref.shape == (1, 1)):
        raise ValueError(f"{node.ref} needs an @ or an array formula")
    if not isinstance(node, Call) or node.function in ("ROWS", "COLUMNS"):
        return
    arrays = node.function in _TAKE_ARRAYS or (arrays and node.function not in _NEED_ARRAY_ENTRY)
    takes_ranges = node.function not in _NEED_ARRAY_ENTRY and node.function not in _PLACES
    read_whole = FUNCTIONS[node.function].whole if takes_ranges else ()
    for position, argument in enumerate(node.arguments):
        _check_plain(argument, arrays or (position in read_whole and isinstance(argument, Cells)))


@contextmanager
def _blamed_on(block: Block) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        assert block.formula
        raise ValueError(f"{block.ref} ={block.formula.text}: {error}") from error
