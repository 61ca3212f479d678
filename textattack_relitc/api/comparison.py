"""`compare`: one table of how far each explainer can be trusted."""

import html
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_relitc.core.comparison.figures import Figures, figures_of, read_figures
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.core.text.display import printable
from textattack_relitc.report import comparison_tables
from textattack_relitc.report.exports import to_csv
from textattack_relitc.runs.comparison_files import ComparisonFiles
from textattack_relitc.runs.output import check_output, input_files
from textattack_relitc.runs.rows import Row, rows_of
from textattack_relitc.runs.workers import Workers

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
            InputError: The suffix is none of these, or the file cannot be written.
        """
        path = Path(path)
        _check_name(path)
        check_output(path, may_exist=True, inputs=[])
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


def compare(
    model: Any,
    texts: Any,
    *,
    text_column: str | Sequence[str] = (),
    explainers: Sequence[Any] | Mapping[str, Any] | str | None = None,
    attacks: Sequence[str] | str = "misspelling",
    quick: bool = False,
    output: str | Path | Sequence[str | Path] = (),
    resume: bool = False,
    overwrite: bool = False,
    search: str = "best",
    measure: str | None = None,
    threshold: float = 0.5,
    max_changed: float = 0.3,
    min_similarity: float | None = None,
    misspellings: str | Path | None = None,
    synonyms: str | Path = "counter-fitted",
    labels: Sequence[str] | None = None,
    seed: int = DEFAULT_SEED,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Comparison:
    """Measure how robust and how faithful each of several explainers is, on the same texts.

    Args:
        model: The classifier, in any form that `audit` takes.
        texts: Strings, pairs as tuples or dicts, a DataFrame or a Hugging Face data set.
        text_column: The column of a table that holds the texts, or the two of a pair.
        explainers: Names, `Explainer` objects or functions, or a dict that gives each a name. By
            default Integrated Gradients, saliency, occlusion and LIME; for a model without
            gradients occlusion, SHAP and LIME.
        attacks: One or more of "misspelling", "synonym", "inflection", "deletion" and "combined".
        quick: Skip the search, so that robustness is measured under random edits alone.
        output: One file or several, as `Comparison.save` takes them. Beside the first are written
            NAME.json with every figure, and NAME.rows.jsonl with each row as it ends.
        resume: Carry on from the rows that are stored beside `output`.
        overwrite: Replace files that exist.
        search: "best" for the worst case, or "paper".
        measure: How two explanations are compared, as in `audit`.
        threshold: The value of the measure that counts as a shift.
        max_changed: The share of the words that may change.
        min_similarity: The least cosine of the two texts' embeddings; 0.7 for "best".
        misspellings: A corpus in Birkbeck's format, or "qwerty"; by default Birkbeck's.
        synonyms: "counter-fitted", "wordnet", "masked-lm", or a path to WordNet.
        labels: Names for the classes.
        seed: With a row's text, it decides all of that row's random choices.
        device: "cpu", "cuda" and so on; by default a GPU if there is one.
        workers: The number of Ray workers to spread the rows over.
        ray_address: A Ray cluster to use in place of a local one.
        options: Any other options of `ExplanationCombined.build`, such as `protect`.

    Returns:
        The figures, with their intervals and paired tests.

    Raises:
        InputError: An option, the model or an output cannot be used, or there is no usable text.
        RunError: Rows keep ending in error.
        KeyboardInterrupt: Without an `output`, its `records` are the rows so far.

    Example:
        `compare(model, texts, explainers=["saliency", "occlusion"]).save("table.tex")`
    """
    paths = list(map(Path, [output] if isinstance(output, str | Path) else output))
    given = {
        "search": search,
        "measure": measure,
        "threshold": threshold,
        "max_changed": max_changed,
        "min_similarity": min_similarity,
        "misspellings": misspellings,
        "synonyms": synonyms,
        "labels": labels,
        "seed": seed,
        **(options or {}),
    }
    files = planned_files(paths, resume, overwrite, input_files([model, *given.values()]))
    rows, pool = rows_of(texts, text_column), Workers(workers, ray_address, device)
    stored = files.rows if files else None
    found = run_comparison(model, rows, explainers, attacks, quick, given, pool, stored, resume)
    if files:
        files.write(found, found._render)
    return found


def _check_name(path: Path) -> None:
    if path.suffix.lower() not in (*_TEXTS, *_PICTURES):
        raise InputError(
            f"The output's name must end in one of {', '.join([*_TEXTS, *_PICTURES])}: {path}"
        )


def planned_files(
    outputs: Sequence[Path], resume: bool, overwrite: bool, inputs: list[Path]
) -> ComparisonFiles | None:
    if resume and not outputs:
        raise InputError("There is nothing to resume from without an output.")
    for path in outputs:
        _check_name(path)
    return ComparisonFiles(outputs, resume, overwrite, inputs) if outputs else None


def run_comparison(
    model: Any,
    rows: Iterable[Row],
    explainers: Any,
    attacks: Any,
    quick: bool,
    options: dict[str, Any],
    workers: Workers,
    stored: Path | None,
    resume: bool,
    progress: Callable[[int], object] = lambda done: None,
) -> Comparison:
    with workers:
        from textattack_relitc.core.backends.compute import exclusive
        from textattack_relitc.host.devices import on_device
        from textattack_relitc.runs.comparing import Study, run_study

        with exclusive(), on_device(workers.device) as device:
            study = Study(model, explainers, attacks, quick, options)
            if workers.device is not None:
                study.to(device)
        with on_device(workers.device):
            records = run_study(study, rows, workers, stored, resume, progress)
    return Comparison(**vars(figures_of(records, study.signature, study.settings)))
