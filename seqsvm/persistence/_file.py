"""The model file: a skops archive with one more member, which records versions."""

import io
import json
import platform
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import sklearn

import seqsvm
from seqsvm._runtime.atomic import atomic_write
from seqsvm._runtime.extras import import_extra
from seqsvm.io._text import FilePath
from seqsvm.persistence._allowed import full_name, unknown_names
from seqsvm.persistence._recipes import UnknownNameError, from_recipes, to_recipes

FORMAT_VERSION = 2
_VERSIONS = "seqsvm.json"


def save_model(model: Any, path: FilePath) -> None:
    """Save an estimator, a pipeline or a search. The file appears whole or not at all.

    Parameters
    ----------
    model : estimator
        Fitted or not.
    path : str or path-like
        The file, by convention with the suffix ``.skops``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from seqsvm import KmerEncoder
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(KmerEncoder(k=3), path := pathlib.Path(folder, "model.skops"))
    ...     load_model(path)
    KmerEncoder(k=3)
    """
    if not hasattr(model, "get_params") or isinstance(model, type):
        raise TypeError(
            f"save_model(model, path) needs an estimator first; got {type(model).__name__}."
        )
    skops = import_extra("skops.io", "persistence")
    content = io.BytesIO()
    try:
        skops.dump(to_recipes(model), content, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    except (TypeError, RecursionError) as error:
        raise ValueError(
            f"Cannot save this {type(model).__name__}: it holds something that cannot be stored, "
            f"such as a generator of folds, an open file or itself ({error})."
        ) from error
    versions = {
        "format": FORMAT_VERSION,
        "seqsvm": seqsvm.__version__,
        "scikit-learn": sklearn.__version__,
        "numpy": np.__version__,
        "scipy": scipy.__version__,
        "skops": import_extra("skops", "persistence").__version__,
        "python": platform.python_version(),
    }
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(_VERSIONS, json.dumps(versions))
    with atomic_write(Path(path).expanduser()) as file:
        file.write(content.getbuffer())


def load_model(path: FilePath, *, trusted: Iterable[Any] = ()) -> Any:
    """Open a file from `save_model`, without running any code from it.

    Parameters
    ----------
    path : str or path-like
        The file.
    trusted : iterable of classes, functions or their full names, default=()
        Types to accept beyond the known ones, such as an estimator of your own. The file may
        call them with arguments of its choice.

    Returns
    -------
    estimator
        The model as it was saved.

    Raises
    ------
    ValueError
        If the file is damaged, has a newer format, or holds a type that is not known.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from seqsvm import KmerEncoder
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(KmerEncoder(k=1).fit(["ACGT"]), path := pathlib.Path(folder, "model.skops"))
    ...     load_model(path).transform(["AAAC"])
    array([[0.75, 0.25, 0.  , 0.  ]])
    """
    skops = import_extra("skops.io", "persistence")
    if isinstance(trusted, str) or not isinstance(trusted, Iterable):
        raise TypeError(f"trusted must be a list of classes, functions or names; got {trusted!r}.")
    trusted_names = {x if isinstance(x, str) else full_name(x) for x in trusted}
    content = Path(path).expanduser().read_bytes()  # once: what is checked is what is loaded
    versions = _versions(content, path)
    origin = f"seqsvm {versions.get('seqsvm')} with skops {versions.get('skops')}"
    if versions["format"] > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format {versions['format']}, from {origin}, but this seqsvm "
            f"({seqsvm.__version__}) reads formats up to {FORMAT_VERSION}. Upgrade seqsvm."
        )
    with _reading(path, origin):
        named = skops.get_untrusted_types(data=content)
    if unknown := unknown_names(set(named) - trusted_names):
        raise ValueError(
            f"{path} was not loaded: it holds types that seqsvm does not know: "
            f"{', '.join(unknown)}. If you trust both them and the file, pass them as `trusted`."
        )
    with _reading(path, origin):
        return from_recipes(skops.loads(content, trusted=named), versions["format"])


def read_versions(path: FilePath) -> dict[str, Any]:
    """Return the format of a model file and the versions of the libraries that wrote it.

    Parameters
    ----------
    path : str or path-like
        A file that `save_model` wrote. The model in it is not loaded.

    Returns
    -------
    dict
        The ``"format"``, and a version for each library.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from seqsvm import KmerEncoder
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(KmerEncoder(), path := pathlib.Path(folder, "model.skops"))
    ...     read_versions(path)
    {'format': 2, 'seqsvm': '...', 'scikit-learn': '...', ...}
    """
    return _versions(Path(path).expanduser().read_bytes(), path)


def _versions(content: bytes, path: FilePath) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            versions = json.loads(archive.read(_VERSIONS))
        return {**versions, "format": int(versions["format"])}
    except Exception as error:  # damaged zip files raise errors of a dozen types
        raise ValueError(
            f"{path} is truncated or damaged, or was not written by save_model ({error}). "
            "Pickle, joblib and plain skops files are never opened. "
            "For a model of LS-GKM, use load_lsgkm_model."
        ) from None


@contextmanager
def _reading(path: FilePath, origin: str) -> Iterator[None]:
    try:
        yield
    except UnknownNameError as error:
        raise ValueError(
            f"{path} was not loaded: it holds {error}, which seqsvm {seqsvm.__version__} does not "
            f"know. It was saved by {origin}."
        ) from None
    except (MemoryError, Warning):
        raise
    except Exception as error:
        raise ValueError(
            f"{path} is damaged, or needs libraries or definitions that are not here "
            f"({type(error).__name__}: {error}). It was saved by {origin}."
        ) from error
