"""Writes cases.jsonl and distributions.json. It needs NumPy, SciPy and JAX; `./dev cases` fetches them and runs it."""

from pathlib import Path

import algebra
import arrays
import elementwise
import indexing
import large
import loops
import samplers
import signal_processing
import special
import spectra
import spectral
import systems
import vocabulary
from distributions import write_distributions
from table import Table


MODULES = (
    elementwise,
    special,
    arrays,
    vocabulary,
    indexing,
    algebra,
    systems,
    spectral,
    samplers,
    spectra,
    signal_processing,
    loops,
    large,
)


def main() -> None:
    table = Table()
    for module in MODULES:
        for add_topic in module.TOPICS:
            add_topic(table)
    path = Path(__file__).resolve().parent.parent / "cases.jsonl"
    path.write_text("".join(line + "\n" for line in table.lines))
    write_distributions(path.with_name("distributions.json"))
    print(f"{len(table.lines)} cases in {path}")


main()
