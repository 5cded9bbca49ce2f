"""Kernels as objects, on numeric features or on raw sequences."""

# A name that is imported as itself serves seqsvm's other packages, and is not public.
from seqsvm.kernels._adapters import CallableKernel as CallableKernel
from seqsvm.kernels._adapters import EncodedKernel
from seqsvm.kernels._adapters import PrecomputedKernel as PrecomputedKernel
from seqsvm.kernels._base import Cost, Kernel, ScaledKernel, SequenceKernel, SumKernel
from seqsvm.kernels._expansion import Expansion
from seqsvm.kernels._expansion import FunctionExpansion as FunctionExpansion
from seqsvm.kernels._expansion import SumExpansion as SumExpansion
from seqsvm.kernels._features import Gamma as Gamma
from seqsvm.kernels._features import LinearExpansion as LinearExpansion
from seqsvm.kernels._features import LinearKernel, RBFKernel
from seqsvm.kernels._features import has_feature_terms as has_feature_terms
from seqsvm.kernels._gapped.expansion import GappedExpansion as GappedExpansion
from seqsvm.kernels._gapped.expansion import WordExpansion as WordExpansion
from seqsvm.kernels._gapped.kernel import GappedKmerKernel
from seqsvm.kernels._rows import FEATURE_DTYPES as FEATURE_DTYPES
from seqsvm.kernels._weighted_degree import WeightedDegreeKernel

__all__ = [
    "Cost",
    "EncodedKernel",
    "Expansion",
    "GappedKmerKernel",
    "Kernel",
    "LinearKernel",
    "RBFKernel",
    "ScaledKernel",
    "SequenceKernel",
    "SumKernel",
    "WeightedDegreeKernel",
]
