"""The reference page. Rebuild it with: python -m xlreg.addin.reference docs/functions.md"""

import sys
from pathlib import Path

from xlreg.addin.functions import FUNCTIONS
from xlreg.addin.registry import REPEATS, Function, Parameter
from xlreg.addin.spill import MAX_CELLS, MAX_TEXT

_INTRODUCTION = f"""\
<!-- Generated from xlreg/addin/functions.py. {__doc__} -->

# Worksheet functions

These come with the [add-in](addin.md). Each regression function takes either y and x, as LINEST
does, or model text and a table. Brackets mark the arguments that can be left out.

```text
=REGRESS(B1:B99, C1:F99)
=REGRESS("log(Price) ~ Mileage + Make", A1:I805, , , "HC3")
=MAT_MULT(MAT_INVERSE(MAT_GRAM(X)), MAT_TRANSPOSE(X), y)
```

## Ranges and results

- A range can have headers or none, and run down or across. It can be whole columns, several areas
  in parentheses such as `(C1:C99,F1:F99)`, an array constant or another function's result.
- A blank or `#N/A` leaves its row out of a regression, with a note. Any other error cell is an
  error that names the cell. The matrix functions need a number in every cell.
- Several y columns, or `y1 + y2 ~ ...`, are several responses. Their tables come one under another
  unless the function says otherwise.
- A number that is undefined, such as t in an exact fit, is `#N/A`. An infinite one is `#NUM!`.
- A function that fails gives `#VALUE!` (`#NUM!` for a singular matrix), with the cause in the cell
  to the right. Where the arguments show the result's shape, the errors fill it.
- A note has the word Note in the first column and its text in the last, from where a long one runs
  on to the right.
- `options` takes any of the [options](python.md#options): names and values in two columns, or text
  such as `"family=logistic; holdout=0.2"`. A value that holds a semicolon goes in quotation marks.
- A matrix function gives at most {MAX_CELLS:,} cells. In a sheet, `MAT_MULT` takes up to
  {REPEATS + 2} matrices. In Excel a label is cut at {MAX_TEXT} characters.

The same functions run in Python, on lists of rows:

```python
from xlreg.addin.functions import MAT_SOLVE, REG_COEF

print(REG_COEF([[1], [3], [4], [4]], [[0], [1], [2], [3]]))
print(MAT_SOLVE([[2, 0], [0, 4]], [[1], [1]]))
```
"""


def page() -> str:
    families = {"Regression": "REG", "Matrices": "MAT"}
    parts = [_INTRODUCTION]
    for title, prefix in families.items():
        functions = [function for name, function in FUNCTIONS.items() if name.startswith(prefix)]
        parts += [f"## {title}\n", _arguments(functions), *map(_entry, functions)]
    return "\n".join(parts)


def _arguments(functions: list[Function]) -> str:
    rows = (f"| `{p.name}` | {p.help} |\n" for function in functions for p in function.parameters)
    return "| Argument | Meaning |\n|---|---|\n" + "".join(dict.fromkeys(rows))


def _entry(function: Function) -> str:
    call = f"{function.name}({', '.join(map(_spelled, function.parameters))})"
    text = f"{function.summary}\n{function.details}".strip()
    return f"### {function.name}\n\n`{call}`\n\n{text}\n"


def _spelled(parameter: Parameter) -> str:
    name = parameter.name + ", ..." * parameter.repeats
    return f"[{name}]" if parameter.optional else name


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page(), "utf-8", newline="\n")
