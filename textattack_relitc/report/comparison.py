"""A comparison of explainers, for Python, a notebook and its files."""

import html
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from textattack_relitc.core.comparison.figures import Figures, read_figures
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.core.text.display import printable
from textattack_relitc.report import comparison_tables
from textattack_relitc.report.exports import to_csv

if TYPE_CHECKING:
    import pandas

_TEXTS: dict[str, Callable[[Figures], str]] = {
    ".csv": lambda figures: to_csv(figures.table),
    ".md": comparison_tables.as_markdown,
    ".tex": comparison_tables.as_latex,
    ".json": lambda figures: json.dumps(figures.to_dict(), indent=2) + "\n",
}
_PICTURES = (".png", ".svg", ".pdf")


class Comparison(Figures):
    """What `compare` returns. `print` shows its tables, and so does a notebook.

    Attributes:
        table: A dict for each explainer and attack, with the columns of docs/comparing.md.
        agreement: A dict for each pair of explainers, with their rank correlation.
        tests: A dict for each metric and pair of explainers, with a paired test.
        rows: How many rows were compared, skipped and in error.
        settings: The model, the explainers, the attacks and what counts as a shift.
        signature: The versions and all settings, in one string.
        config: The options that rebuild the run.
    """

    @classmethod
    def load(cls, path: str | Path) -> "Comparison":
        """Read a comparison that was saved as .json.

        Args:
            path: The file.

        Returns:
            The comparison.

        Raises:
            InputError: The file cannot be read, or holds something else.
        """
        return cls(**vars(read_figures(path)))

    def save(self, path: str | Path) -> None:
        """Write the tables or the figure, replacing any file of that name.

        Args:
            path: Its suffix picks the format: .csv, .md, .tex or .json, or for the figure .png,
                .svg or .pdf.

        Raises:
            InputError: The suffix is none of these.
        """
        path = Path(path)
        check_name(path)
        write_whole(path, self._render(path))

    def _render(self, path: Path) -> bytes:
        if write := _TEXTS.get(path.suffix.lower()):
            return write(self).encode("utf-8", "backslashreplace")
        from textattack_relitc.report.comparison_figure import draw

        return draw(self, path.suffix.lower()[1:])

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a DataFrame.

        Returns:
            A row for each explainer and attack.
        """
        import pandas

        return pandas.DataFrame(self.table)

    def __str__(self) -> str:
        return comparison_tables.as_markdown(self)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "".join(f"<{tag}>{html.escape(printable(cell))}</{tag}>" for cell in cells)

        return "".join(
            f"{line('p', [sheet.caption])}<table><tr>{line('th', sheet.header)}</tr>"
            + "".join(f"<tr>{line('td', cells)}</tr>" for cells in sheet.rows)
            + "</table>"
            for sheet in comparison_tables.sheets(self)
        )


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (*_TEXTS, *_PICTURES):
        raise InputError(
            f"The output's name must end in one of {', '.join([*_TEXTS, *_PICTURES])}: {path}"
        )
