"""Which rows belong together, and in which fold: copies, groups, and outer and inner folds."""

from seqsvm._folds.copies import (
    check_groups,
    components,
    copy_numbers,
    first_rows,
    join,
    number_by_appearance,
)
from seqsvm._folds.drawn import InnerFolds, draw_folds
from seqsvm._folds.groups import fit_with_groups, heeds_groups, inner_groups
from seqsvm._folds.hashed import (
    N_FOLDS,
    assign_folds,
    deciding_keys,
    fold_counts,
    fold_keys,
    inner_splits,
    kernel_keys,
)
from seqsvm._folds.rows import as_rows, count_rows, row_keys, text_keys

__all__ = [
    "N_FOLDS",
    "InnerFolds",
    "as_rows",
    "assign_folds",
    "check_groups",
    "components",
    "copy_numbers",
    "count_rows",
    "deciding_keys",
    "draw_folds",
    "first_rows",
    "fit_with_groups",
    "fold_counts",
    "fold_keys",
    "heeds_groups",
    "inner_groups",
    "inner_splits",
    "join",
    "kernel_keys",
    "number_by_appearance",
    "row_keys",
    "text_keys",
]
