import functools
import os
from pathlib import Path

import numpy as np
import pytest
from Bio import motifs as bio_motifs
from Bio.Data.IUPACData import ambiguous_dna_values as IUPAC
from Bio.Seq import reverse_complement
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from seqsvm import KernelSVC, KernelSVR, KmerEncoder, OneHotEncoder
from seqsvm.datasets import load_splice_junctions
from seqsvm.explain import Motif, Motifs, find_motifs
from seqsvm.genome import Genome, interval_windows, matched_negatives, shuffled_negatives
from seqsvm.kernels import GappedKmerKernel, WeightedDegreeKernel
from seqsvm.presets import make_sequence_classifier, make_sequence_regressor
from tests.explain.models import Rule, random_sequences

KERNEL = GappedKmerKernel(8, 6, 2)
YEAST = Path(os.environ.get("SEQSVM_DATA", "missing"), "yeast_genome")


def plant(patterns, n=600, length=80, share=0.9, seed=0):
    """Return sequences, labels and the (row, start) of each site, which may be on either strand."""
    random, X = np.random.default_rng(seed), random_sequences(n, length, seed + 1)
    sites, room = set(), length // max(len(patterns), 1)
    for row in range(1, n, 2):
        for i, pattern in enumerate(patterns):
            if random.random() < share:
                word = "".join(
                    random.choice(list(IUPAC[c if random.random() > 0.03 else "N"]))
                    for c in pattern
                )
                word = reverse_complement(word) if random.random() < 0.5 else word
                at = i * room + int(random.integers(room - len(word) + 1))
                X[row] = X[row][:at] + word + X[row][at + len(word) :]
                sites.add((row, at))
    return X, np.arange(n) % 2, sites


def agreement(motif, pattern):
    """Return the mean share of the pattern's bases, at the best offset and strand."""
    allowed = np.array([[base in IUPAC[letter] for base in "ACGT"] for letter in pattern])
    padded = np.pad(motif.matrix, ((len(pattern),) * 2, (0, 0)), constant_values=0.25)
    return max(
        (strand[at : at + len(pattern)] * allowed).sum(axis=1)[~allowed.all(axis=1)].mean()
        for strand in (padded, padded[::-1, ::-1])
        for at in range(len(padded) - len(pattern))
    )


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("GATAA", {}),
        ("TGGCCACCAGGGGGCGCTA", {}),
        ("TGACNNNNNNGGAT", {}),
        ("CGGANNNNNNNNNTCCG", {}),
        ("AGGTCANNNNAGGTCA", {}),
        ("TGACGTCA", {}),
        ("RRRCWWGYYY", {}),
        ("CTAGCGTACA", {"share": 0.06, "n": 1200}),
        ("TGACTCA", {"length": 12}),
    ],
)
def test_a_planted_motif_is_the_only_one(pattern, options):
    X, y, planted = plant([pattern], **options)
    (motif,) = find_motifs(KernelSVC(kernel=KERNEL).fit(X, y), X)
    assert agreement(motif, pattern) > 0.9
    assert len(pattern) - 1 <= len(motif.matrix) <= len(pattern) + 1
    assert motif.strength > 0 < motif.effect
    near = {(row, start + shift) for row, start, *_ in motif.sites.tolist() for shift in (-1, 0, 1)}
    assert len(planted & near) > 0.75 * len(planted)


def test_the_matrix_is_that_of_the_sites_among_unequal_lengths_and_unknown_bases():
    X, y, _ = plant(["TGACTCAGC", "GGGCATTA"], share=0.6)
    X = [x[: 60 + i % 21].lower() for i, x in enumerate(X)]
    X = [x[: i % 50] + "N" * (i % 3) + x[i % 50 :] for i, x in enumerate(X)]
    model = KernelSVC(kernel=KERNEL).fit(X, y)
    motifs = find_motifs(model, X)
    assert [motif.name for motif in motifs] == ["motif_1", "motif_2"]
    assert motifs[0].strength > motifs[1].strength
    for pattern in ("TGACTCAGC", "GGGCATTA"):
        assert max(agreement(motif, pattern) for motif in motifs) > 0.9
    for motif in (*motifs, motifs[0].reverse_complement()):
        words = [
            (str if strand == "+" else reverse_complement)(X[row][start:end].upper())
            for row, start, end, strand in motif.sites
        ]
        letters = np.array([list(word) for word in words])
        np.testing.assert_allclose(motif.matrix, (letters[..., None] == list("ACGT")).mean(axis=0))
    with threadpool_limits(2):
        (first,) = find_motifs(model, X, max_motifs=1)
    np.testing.assert_array_equal(first.sites, motifs[0].sites)


def test_a_regressor_has_motifs_of_both_signs():
    X, _, _ = plant(["TGACTCAG", "GGCATTAC"], share=0.6)

    def count(word):
        return np.array([x.count(word) + x.count(reverse_complement(word)) for x in X])

    model = KernelSVR(kernel=KERNEL).fit(X, count("TGACTCAG") - 2.0 * count("GGCATTAC"))
    down, up = find_motifs(model, X)
    assert min(agreement(down, "GGCATTAC"), agreement(up, "TGACTCAG")) > 0.9
    assert (down.effect, up.effect) == pytest.approx((-2, 1), rel=0.4)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(KmerEncoder(5, normalize=False), LogisticRegression()),
        KernelSVC(kernel=KERNEL + WeightedDegreeKernel(3)),
        make_sequence_classifier(),
    ],
)
def test_other_models_and_either_class(model):
    X, y, _ = plant(["TGACTCAG"], n=300, length=40)
    model.fit(X, np.array(["free", "bound"])[y])
    for label, sign in (("bound", 1), ("free", -1)):
        motif = find_motifs(model, X[:80], pos_label=label)[0]
        assert agreement(motif, "TGACTCAG") > 0.9
        assert np.sign(motif.effect) == sign


def test_a_stacked_model_gives_its_motifs_without_scoring_mutants(monkeypatch):
    X, _, _ = plant(["TGACTCAG"], n=600, length=40)
    has_site = np.array(["TGACTCAG" in x or "CTGAGTCA" in x for x in X])
    balance = np.exp(-np.square([(x.count("G") + x.count("C") - 20) / 3 for x in X]))
    model = make_sequence_regressor().fit(X, 100 * (has_site + balance))
    assert "non-linear stage: yes" in model.summary()
    monkeypatch.setattr(model.expansion_, "substitutions", None)
    motif = find_motifs(model, X)[0]
    assert agreement(motif, "TGACTCAG") > 0.9
    assert motif.effect == pytest.approx(100, rel=0.3)


def test_a_motif_that_the_model_ignores_is_not_found_and_the_strand_is_the_models():
    X, _, _ = plant(["TGACTCAG", "GGCATTAC"], n=120, length=30)
    (motif,) = find_motifs(Rule(lambda x: 3 * x.count("GTAATGCC")), X)
    assert motif.consensus == "GTAATGCC"
    assert set(motif.sites["strand"]) == {"+"}
    assert len(motif.sites) == sum(x.count("GTAATGCC") for x in X)
    assert motif.effect == pytest.approx(3)


@pytest.mark.parametrize(("n", "half_life"), [(300, None), (900, None), (600, 16)])
def test_a_model_of_random_labels_has_no_motifs(n, half_life):
    X, y, _ = plant([], n=n, length=150, seed=n)
    model = KernelSVC(kernel=GappedKmerKernel(8, 6, 2, half_life=half_life))
    assert find_motifs(model.fit(X, y), X) == []


def test_a_constant_model_or_a_single_sequence_gives_none():
    assert repr(find_motifs(Rule(len), random_sequences(6, 10))) == "No motifs"
    assert find_motifs(Rule(lambda x: x.count("GATTACA")), ["CCGATTACACC"]) == []


def test_the_constant_flanks_of_a_library_are_no_motifs():
    X, _, _ = plant(["TGACTCAG"], n=100, length=20)
    X = ["N" * (i % 3) + "TGCATCGGATCCA" + x for i, x in enumerate(X)]
    model = Rule(lambda x: 5 * x.count("CATCGGAT") + x.count("TGACTCAG"))
    assert [motif.consensus for motif in find_motifs(model, X)] == ["TGACTCAG"]


@functools.cache
def yeast():
    names = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
    names += ["X" + name for name in names[:6]]
    return Genome(YEAST / "genome.fa.gz", aliases={f"chr{i}": n for i, n in enumerate(names, 1)})


@pytest.mark.skipif(not YEAST.exists(), reason="needs yeast_genome in SEQSVM_DATA")
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("factor", "pattern"),
    {"Reb1": "TTACCCG", "Abf1": "RTCRYNNNNNACG", "Rap1": "CACCCANACA", "Cbf1": "CACGTG"}.items(),
)
def test_yeast_factors_come_first(factor, pattern, shuffled):
    peaks = interval_windows(yeast(), YEAST / f"peaks/{factor}.bed", window=100)
    data = peaks + (shuffled_negatives(peaks) if shuffled else matched_negatives(yeast(), peaks))
    model = KernelSVC(kernel=GappedKmerKernel(9, 6, 3)).fit(data.sequence, data.label)
    assert agreement(find_motifs(model, data.sequence)[0], pattern) > 0.8


def test_biopython_reads_the_meme_file_and_names_stay_text(tmp_path):
    X, y, _ = plant(["TGACTCAGC", "GGGCATTA"], share=0.6)
    motifs = find_motifs(KernelSVC(kernel=KERNEL).fit(X, y), X)
    motifs[1].name = "AP-1 site\nMOTIF $x$"
    motifs.to_meme(path := tmp_path / "motifs.meme")
    with path.open() as file:
        parsed = bio_motifs.parse(file, "minimal")
    assert [motif.name for motif in parsed] == ["motif_1", "AP-1_site_MOTIF_$x$"]
    for ours, theirs in zip(motifs, parsed, strict=True):
        assert theirs.num_occurrences == len(ours.sites)
        shares = np.array([theirs.pwm[base] for base in "ACGT"]).T
        np.testing.assert_allclose(shares, ours.matrix, atol=1e-5)
    assert len(repr(motifs).splitlines()) == 3

    before = path.read_bytes()
    with pytest.raises(ValueError, match="a name of its own"):
        (motifs + motifs[:1]).to_meme(path)
    with pytest.raises(TypeError):
        Motifs([motifs[0], Motif("broken", None)]).to_meme(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_splice_sites_under_votes_between_three_classes():
    X, kinds = load_splice_junctions(return_X_y=True)
    model = KernelSVC(kernel=WeightedDegreeKernel(3)).fit(X[::4], kinds[::4])
    assert "GGTRAG" in find_motifs(model, X[::20], pos_label="EI")[0].consensus


def test_a_few_heavy_bases_do_not_hide_the_rest_of_a_motif():
    X, kinds = load_splice_junctions(return_X_y=True)
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(X, kinds == "IE")
    assert "YYYYNCAG" in find_motifs(model, X[kinds == "IE"][::8])[0].consensus
