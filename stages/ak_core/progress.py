"""One progress bar on standard error, for a person who is watching."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ak_core.terminal import is_live, printable


class Step(Protocol):
    def __call__(self, label: str, advance: float = 1) -> None:
        """Count `advance` more units as done, and show `label` beside the bar."""


@contextmanager
def progress(title: str, total: float, quiet: bool) -> Iterator[Step]:
    """Drawn only on a terminal, and only by a step: no thread competes with what is being timed.

    The bar is erased at the end. Write nothing else to standard error inside the block.
    """
    if quiet or not is_live():
        yield lambda label, advance=1: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = [TextColumn(title, markup=False), BarColumn(20), TaskProgressColumn(), TimeElapsedColumn()]
    with Progress(
        *columns,
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda label, advance=1: bar.update(task, advance=advance, description=printable(label), refresh=True)
