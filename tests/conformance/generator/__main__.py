"""Writes cases.jsonl. It needs NumPy, SciPy and JAX; `./dev cases` fetches them and runs it."""

from pathlib import Path

import algebra
import arrays
import elementwise
import large
import loops
import spectra
from table import Table


def main() -> None:
    table = Table()
    for module in (elementwise, arrays, algebra, spectra, loops, large):
        for add_topic in module.TOPICS:
            add_topic(table)
    path = Path(__file__).resolve().parent.parent / "cases.jsonl"
    path.write_text("".join(line + "\n" for line in table.lines))
    print(f"{len(table.lines)} cases in {path}")


main()
