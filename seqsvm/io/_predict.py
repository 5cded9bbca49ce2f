"""From a fitted model and a FASTA file to a table."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from seqsvm._runtime.extras import import_extra
from seqsvm._runtime.parameters import check_choice
from seqsvm._runtime.progress import progress_bar
from seqsvm._scoring import SCALES, Batcher, Scorer, iter_batches, log_odds, promises, unwrap
from seqsvm.io._read import Record, iter_records
from seqsvm.io._text import FilePath, create_text

_SHOWN_ROWS = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Predictions(dict[str, np.ndarray]):
    """A table, as a dict of columns; ``pandas.DataFrame(table)`` takes it as it is.

    Examples
    --------
    >>> import numpy as np
    >>> Predictions(header=np.array(["site1"]), label=np.array([1]), probability=np.array([0.9]))
    header  label  probability
    site1   1      0.9
    """

    def to_frame(self) -> Any:
        """Return a pandas data frame with these columns."""
        return import_extra("pandas", "genome").DataFrame(self)

    def write(self, path: FilePath) -> None:
        """Write CSV if the name ends in ``.csv`` or ``.csv.gz``, and TSV otherwise.

        The file appears whole or not at all. Text stays text: a tab or other control character
        becomes a space, and what a spreadsheet would take for a formula gets a leading ``'``.
        """
        name = Path(path).name.lower().removesuffix(".gz")
        if name.endswith((".xls", ".xlsx", ".ods")):
            raise ValueError(f"Cannot write {path} as a workbook. Spreadsheets open a .csv file.")
        is_csv = name.endswith(".csv")
        columns = [map(_inert, column.tolist()) for column in self.values()]
        with create_text(path) as file:
            writer = csv.writer(file, delimiter="," if is_csv else "\t", lineterminator="\n")
            writer.writerow(map(_inert, self))
            writer.writerows(zip(*columns, strict=True))

    def __repr__(self) -> str:
        columns = [[name, *map(_shown, self[name][:_SHOWN_ROWS].tolist())] for name in self]
        widths = [max(map(len, column)) for column in columns]
        lines = [
            "  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)
        ]
        if (n_rows := max(map(len, self.values()), default=0)) > _SHOWN_ROWS:
            lines.append(f"... {n_rows:,} rows")
        return "\n".join(lines)


def _inert(value: Any) -> Any:
    if not isinstance(value, str) or value in ("+", "-"):  # a strand is no formula
        return value
    text = _CONTROL.sub(" ", value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _shown(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else _CONTROL.sub(" ", str(value))[:40]


def predict_fasta(
    model: Any, path: FilePath, *, scale: str = "probability", progress: bool | None = None
) -> Predictions:
    """Predict for every record of a FASTA file, reading it in batches.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any model that takes sequences.
    path : str or path-like
        A plain, gzip or bgzip file.
    scale : {"probability", "log_odds"}, default="probability"
        Log-odds, which do not saturate, may take the place of a classifier's probabilities.
    progress : bool or None, default=None
        Whether to show a bar; None shows one on a terminal, for work that lasts.

    Returns
    -------
    Predictions
        One row for each record, in order: its whole ``header``, the predicted ``label``, the
        ``probability`` of that label, and ``probability_<class>`` for each class. A model
        without probabilities gives its decision value as ``score``, which favours
        ``classes_[1]`` when it is high, or ``score_<class>`` for more than two classes.
        ``log_odds`` is laid out in the same way. A regressor gives ``header`` and ``value``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder
    >>> from seqsvm.io import write_fasta
    >>> model = make_pipeline(KmerEncoder(1), LogisticRegression()).fit(["GC", "AT"], [1, 0])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_fasta({"rich": "GGCC", "poor": "ATTA"}, path := pathlib.Path(folder, "new.fa"))
    ...     predict_fasta(model, path)["label"]
    array([1, 0])
    """
    if not hasattr(model, "predict"):
        raise TypeError(
            "predict_fasta(model, path) needs a fitted classifier or regressor first; "
            f"got {type(model).__name__}. Open a saved one with seqsvm.persistence.load_model."
        )
    check_choice("scale", scale, SCALES)
    if hasattr(model, "fit") and not hasattr(model, "classes_"):
        check_is_fitted(model)
    batcher, parts, done = Batcher(), [], 0

    def predict(records: list[Record]) -> list[dict[str, np.ndarray]]:
        lengths = np.array([len(record.sequence) for record in records])
        return batcher.map(lambda rows: _columns(model, records[rows], scale), lengths)

    with progress_bar(progress, unit="record") as bar:
        for batch in iter_batches(iter_records(path), lambda record: len(record.sequence)):
            try:
                parts += predict(batch)
            except ValueError:
                _name_refused_record(predict, batch, done, path)
                raise
            done += len(batch)
            bar.update(len(batch))
    return Predictions({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _columns(model: Any, records: list[Record], scale: str) -> dict[str, np.ndarray]:
    X = [record.sequence for record in records]
    columns = {"header": np.array([record.header for record in records], dtype=object)}
    if not hasattr(model, "classes_") and hasattr(model, "fit"):
        return columns | {"value": Scorer(model)(X)}
    steps, model = unwrap(model)
    for step in steps:
        X = step.transform(X)
    classes = np.asarray(getattr(model, "classes_", ()))
    if hasattr(model, "predict_proba") and scale == "log_odds":
        each = [1] if len(classes) == 2 else range(len(classes))
        kind, values = scale, np.column_stack([log_odds(model, X, column) for column in each])
        values = values[:, 0] if len(classes) == 2 else values
    elif hasattr(model, "predict_proba"):
        kind, values = scale, np.asarray(model.predict_proba(X))
    elif hasattr(model, "decision_function"):
        kind, values = "score", np.asarray(model.decision_function(X))
    else:
        return columns | {"label": np.asarray(model.predict(X))}
    if promises(model, "predicts_top_score"):
        columns["label"] = classes[values.argmax(axis=1) if values.ndim == 2 else 1 * (values > 0)]
    elif promises(model, "predicts_by_threshold") and kind == "probability" and len(classes) == 2:
        columns["label"] = classes[1 * (values[:, 1] >= model.threshold_)]
    else:  # it may have a threshold of its own
        columns["label"] = np.asarray(model.predict(X))
    if values.ndim == 1:
        return columns | {kind: values}
    if kind == "probability":
        columns[kind] = values[columns["label"][:, None] == classes]
    return columns | {f"{kind}_{c}": v for c, v in zip(classes, values.T, strict=True)}


def _name_refused_record(
    predict: Callable[[list[Record]], object], batch: list[Record], first: int, path: FilePath
) -> None:
    """Name the first record that the model refuses; the model knows it only by its row."""
    try:
        predict(batch)
    except ValueError as error:
        if len(batch) == 1:
            raise ValueError(
                f"{path}: the model refuses {batch[0].header[:80]!r}, record {first} of the file "
                f"(counted from 0). Given that record alone, it says: {error}"
            ) from None
        half = len(batch) // 2
        _name_refused_record(predict, batch[:half], first, path)
        _name_refused_record(predict, batch[half:], first + half, path)
