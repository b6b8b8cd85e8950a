"""The files that a command is asked to write."""

from dataclasses import dataclass
from pathlib import Path

from xlreg.api import Comparison, Fit, Fits
from xlreg.cli import terminal
from xlreg.errors import OutputError
from xlreg.workbook import check_destination, write_calculator, write_workbook


@dataclass(frozen=True)
class Outputs:
    """Making one checks its paths, so that no work is done for a file that cannot be written."""

    source: Path
    force: bool
    workbook: Path | None
    calculator: Path | None = None
    spare_rows: int = 0
    steps: int | None = None

    def __post_init__(self) -> None:
        paths = list(filter(None, (self.workbook, self.calculator)))
        for path in paths:
            check_destination(path, self.force, self.source)
        # Windows and macOS take names that differ only in case for one file.
        if len({str(path.resolve()).lower() for path in paths}) < len(paths):
            raise OutputError("The workbook and the calculator need different names.")

    def write(self, result: Fit | Fits | Comparison) -> None:
        if self.calculator:
            with terminal.progress("Writing the calculator"):
                write_calculator(result, self.calculator, self.force)
            terminal.say(f"\nWrote {self.calculator}", err=True)
        if self.workbook:
            with terminal.progress("Writing the workbook") as advance:
                write_workbook(
                    result,
                    self.workbook,
                    self.force,
                    spare_rows=self.spare_rows,
                    steps=self.steps,
                    progress=advance,
                )
            terminal.say(f"\nWrote {self.workbook}", err=True)
