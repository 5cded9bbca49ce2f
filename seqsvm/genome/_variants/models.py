"""Choose how effects are measured, from what the model knows of its windows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from seqsvm._runtime.parameters import check_choice, check_integer
from seqsvm._scoring import Scorer, geometry_of
from seqsvm.genome._candidates import resolve_window
from seqsvm.genome._variants.effects import WindowEffects
from seqsvm.genome._variants.splice import SITES, SiteEffects, SiteModel

Effects = WindowEffects | SiteEffects

_STRANDS = {"+": (True, False), "-": (False, True), "both": (True, True)}


def site_models(model: Any) -> Mapping[str, Any]:
    """Return the models of sites by name: none if `model` needs no motif."""
    if isinstance(model, list | tuple) or (isinstance(model, Mapping) and not model):
        raise TypeError("Give two splice models as {'donor': model, 'acceptor': model}.")
    if isinstance(model, Mapping):
        return {check_choice("A key of model", site, SITES): model[site] for site in model}
    motifs = geometry_of(model).motifs
    if not motifs or not hasattr(model, "classes_"):
        return {}
    # The commonest motif decides: a few mislabelled acceptors may well have GT.
    return {next((site for site in SITES if SITES[site] == motifs[0]), "site"): model}


def effects_for(
    model: Any, window: Any, motif_offset: Any, distance: int, pos_label: Any
) -> Effects:
    """Return the measure of effects for one model, or for a mapping of splice models."""
    distance = check_integer("distance", distance, 0)
    if sites := site_models(model):

        def settings(site: str) -> list[Any]:
            given = (window, motif_offset, pos_label)
            return [each.get(site) if isinstance(each, Mapping) else each for each in given]

        models = {site: SiteModel(site, sites[site], *settings(site)) for site in sites}
        return SiteEffects(models, distance)
    if motif_offset is not None:
        raise ValueError("motif_offset is for splice models: give model as {'donor': model}.")
    scorer = Scorer(model, pos_label=pos_label, scale="log_odds")
    return WindowEffects(scorer, resolve_window(geometry_of(model), window))


def check_strand(strand: Any) -> str:
    """Return `strand` if it names one strand or both."""
    return check_choice("strand", strand, _STRANDS)


def strand_mask(strand: str, n_rows: int) -> np.ndarray:
    """Return whether to read the plus strand and the minus strand, as two columns."""
    return np.tile(_STRANDS[strand], (n_rows, 1))
