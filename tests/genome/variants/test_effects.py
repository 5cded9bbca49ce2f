import subprocess
import tracemalloc
from shutil import which

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from seqsvm import KernelSVC, KmerEncoder, OneHotEncoder
from seqsvm.exceptions import MemoryLimitError
from seqsvm.genome import Genome, score_pairs, score_variants
from seqsvm.genome._variants.effects import WindowEffects
from seqsvm.kernels import GappedKmerKernel
from tests.conftest import skip_outside_ci
from tests.genome.variants.by_hand import (
    Checksum,
    as_table,
    checksum,
    mutate,
    other_strand,
    random_dna,
    random_records,
    windows,
    write_genome,
    write_records,
)

CONTIG = random_dna(400)
TRAINING = [random_dna(20, seed) for seed in range(40)]
LABELS = np.arange(40) % 2


@pytest.fixture
def genome(tmp_path):
    return write_genome(tmp_path, chr1=CONTIG)


def expected_effects(contig, records, window, read=str):
    pairs = (windows(contig, mutate(contig, *record[1:]), window) for record in records)
    return np.array([checksum(read(p[1])) - checksum(read(p[0])) if p else np.nan for p in pairs])


@pytest.mark.parametrize("window", [1, 20, 21])
@pytest.mark.parametrize("letters", ["ACGT", "AT"])
def test_effects_equal_those_of_haplotypes_built_by_hand(tmp_path, window, letters):
    contig = random_dna(150, 1, letters)
    genome, records = write_genome(tmp_path, chr1=contig), random_records(contig, 600, 2)
    vcf = write_records(tmp_path, records)
    plus = expected_effects(contig, records, window)
    minus = expected_effects(contig, records, window, other_strand)
    both = np.where(np.abs(minus) > np.abs(plus), minus, plus)
    for strand, expected in ((None, plus), ("-", minus), ("both", both)):
        found = score_variants(Checksum(), genome, vcf, window=window, strand=strand)
        assert_array_equal(found.effect, expected)
        assert_array_equal(found["cause"], np.where(np.isnan(expected), "window_off_contig", ""))


@pytest.mark.parametrize("is_sorted", [True, False])
def test_dense_and_scattered_variants_on_several_contigs(tmp_path, is_sorted):
    contigs = {"chr1": random_dna(3000, 1), "chr2": random_dna(3000, 2)}
    places = [(name, pos) for name in contigs for pos in [*range(1, 200), *range(2800, 3001)]]
    if not is_sorted:
        np.random.default_rng(0).shuffle(places)
    records = [
        (c, pos, contigs[c][pos - 1], other_strand(contigs[c][pos - 1])) for c, pos in places
    ]
    expected = []
    for name, pos, _, alt in records:
        ref = contigs[name][max(pos - 5, 0) : pos + 4]
        expected.append(
            checksum(ref[:4] + alt + ref[5:]) - checksum(ref) if len(ref) == 9 else np.nan
        )
    found = score_variants(
        Checksum(), write_genome(tmp_path, **contigs), as_table(records), window=9
    )
    assert_array_equal(found.effect, expected)


def test_a_gapped_model_gives_the_effects_of_its_own_decision_function(genome):
    model = KernelSVC(kernel=GappedKmerKernel(6, 4, 2)).fit(TRAINING, LABELS)
    records = random_records(CONTIG, 300, 12, margin=60)
    ref, alt = zip(*(windows(CONTIG, mutate(CONTIG, *r[1:]), 20) for r in records), strict=True)
    expected = model.decision_function(list(alt)) - model.decision_function(list(ref))
    for strand in "+-":
        found = score_variants(model, genome, as_table(records), strand=strand)
        assert_allclose(found.effect, expected, atol=1e-9)


def test_haplotypes_equal_those_of_bcftools(tmp_path, genome):
    if not which("bcftools"):
        skip_outside_ci("needs bcftools")
    header = (
        "##fileformat=VCFv4.3\n##contig=<ID=chr1>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    )
    for record in random_records(CONTIG, 25, 3, margin=60):
        found = score_variants(
            Checksum(), genome, write_records(tmp_path, [record], header), window=30
        )
        found.to_vcf(scored := tmp_path / "scored.vcf.gz")
        subprocess.run(["bcftools", "index", "-f", scored], check=True)
        fasta = subprocess.run(
            ["bcftools", "consensus", "-f", genome, scored],
            check=True,
            capture_output=True,
            text=True,
        )
        ref, alt = windows(CONTIG, "".join(fasta.stdout.split()[1:]), 30)
        assert (found["ref_score"][0], found["alt_score"][0]) == (checksum(ref), checksum(alt))


@pytest.mark.parametrize("unit", ["A", "CA", "CAG"])
@pytest.mark.parametrize("copies", [4, 700])
def test_every_spelling_of_an_indel_in_a_repeat_gets_one_score(tmp_path, unit, copies):
    contig = CONTIG[:50] + "T" + unit * copies + "T" + CONTIG[50:100]
    genome, size = write_genome(tmp_path, chr1=contig), len(unit)
    deletions, insertions = [], []
    for at in range(51, 52 + size * (copies - 1), 1 + copies // 20):
        for left, right in ((1, 0), (0, 1), (3, 7)):
            padded = contig[at - left : at + size + right]
            without = padded[:left] + padded[left + size :]
            deletions.append(("chr1", at - left + 1, padded, without))
            insertions.append(
                ("chr1", at - left + 1, padded, padded[: left + size] + padded[left:])
            )
    for records in (deletions, insertions):
        found = score_variants(Checksum(), genome, as_table(records), window=40)
        ref, alt = contig[31:71], mutate(contig, *records[-1][1:])[31:71]
        assert set(found["ref_score"]) == {checksum(ref)}
        assert set(found["alt_score"]) == {checksum(alt)}


def test_padding_with_unknown_bases_changes_no_score(tmp_path):
    genome = write_genome(tmp_path, chr1="ACGTACGNAACGTTGCATGC")
    spellings = [("chr1", 9, "AA", "A"), ("chr1", 7, "GNAAC", "gnac"), ("chr1", 8, "NA", "N")]
    found = score_variants(Checksum(), genome, as_table(spellings), window=8)
    assert_array_equal(found.effect, [checksum("ACGNACGT") - checksum("ACGNAACG")] * 3)


def test_alleles_without_a_score_keep_their_rows(tmp_path):
    genome = write_genome(tmp_path, chr1="ACGTACGTACGTNNNNANNNNCGTACGT")
    rows = [
        (
            "chr1",
            5,
            "A",
            "<DEL:ME>,c,*,<*>",
            "symbolic_allele,,overlapping_deletion,symbolic_allele",
        ),
        ("chr1", 5, "A", "A]chr2:9],[<c>:1[A,.A,A.", "breakend,breakend,breakend,breakend"),
        ("chr1", 0, "N", ".[chr1:5[", "breakend"),
        ("chr1", 5, "A", "A<ctg1>", "symbolic_allele"),
        ("chr1", 5, "A", ".", "no_alt_allele"),
        ("chr1", 5, "A", "A", ""),
        ("chr1", 5, "G", "A", "ref_differs_from_genome"),
        ("chr1", 5, "ACGA", "TCGA", "ref_differs_from_genome"),
        ("chr1", 1, "A", "G", "window_off_contig"),
        ("chr1", 2_000_000_000, "A", "G", "window_off_contig"),
        ("chr1", 5, "A", "N,ARG", "unknown_bases,unknown_bases"),
        ("chr1", 13, "A", "G", "unknown_bases"),
        ("chr1", 17, "A", "G", "unknown_bases"),
        ("decoy", 5, "A", "G", "contig_not_in_genome"),
        ("1", 6, "C", "G", ""),
    ]
    vcf = write_records(tmp_path, [row[:4] for row in rows])
    frame = score_variants(Checksum(), genome, vcf, window=6).to_frame()
    expected = [
        (chrom, pos, ref, *pair)
        for chrom, pos, ref, alts, causes in rows
        for pair in zip(alts.split(","), causes.split(","), strict=True)
    ]
    assert list(frame[["CHROM", "POS", "REF", "ALT", "cause"]].itertuples(index=False)) == expected
    assert_array_equal(frame["effect"].isna(), frame["cause"] != "")
    assert frame["effect"][frame["ALT"] == frame["REF"]].tolist() == [0]


def test_a_window_that_the_model_refuses_for_its_unknown_bases_has_a_cause(tmp_path):
    genome = write_genome(tmp_path, chr1="ACNACNACNACGTACGTACGT")
    model = make_pipeline(KmerEncoder(4), Ridge()).fit([t[:8] for t in TRAINING], LABELS)
    found = score_variants(model, genome, as_table([("chr1", 5, "C", "G"), ("chr1", 15, "C", "G")]))
    assert found["cause"].tolist() == ["unknown_bases", ""]


def test_many_wrong_refs_are_an_error_and_a_few_are_not(genome):
    records = [("chr1", pos, CONTIG[pos - 1], "AC") for pos in range(50, 150)]
    shifted = [(chrom, pos - 1, ref, alt) for chrom, pos, ref, alt in records]
    with pytest.raises(ValueError, match=r"REF differs.*assembly is probably wrong"):
        score_variants(Checksum(), genome, as_table(shifted), window=9)
    found = score_variants(Checksum(), genome, as_table(shifted[:10] + records[10:]), window=9)
    n_wrong = sum(CONTIG[pos - 1] != ref for _, pos, ref, _ in shifted[:10])
    assert found.skipped == {"ref_differs_from_genome": n_wrong}


def test_a_wrong_origin_is_noticed_where_all_variants_have_one_position(tmp_path):
    oligos = {f"oligo{i}": random_dna(30, i) for i in range(40)}
    table = as_table([(name, 15, bases[15], "ACGT") for name, bases in oligos.items()])
    with pytest.raises(ValueError, match="of the first 40 positions"):
        score_variants(Checksum(), write_genome(tmp_path, **oligos), table, window=9)


def test_most_alleles_on_missing_contigs_are_an_error_unless_that_is_meant(genome):
    table = as_table([(name, 50, CONTIG[49], "AC") for name in ("chr1", "II", "III")])
    with pytest.raises(ValueError, match=r"'II', 'III'.*ignore_missing"):
        score_variants(Checksum(), genome, table, window=9)
    found = score_variants(Checksum(), genome, table, window=9, ignore_missing=True)
    assert found.skipped == {"contig_not_in_genome": 2}


def test_contig_names_that_never_match_are_an_error_that_shows_aliases(genome):
    table = as_table([("I", 50, CONTIG[49], "AC")])
    with pytest.raises(ValueError, match="aliases="):
        score_variants(Checksum(), genome, table, window=9)
    found = score_variants(Checksum(), Genome(genome, aliases={"I": "chr1"}), table, window=9)
    assert (found["CHROM"].tolist(), found.skipped) == (["I"], {})


@pytest.mark.parametrize(
    ("last", "method"),
    [
        (LogisticRegression(), "decision_function"),
        (LinearSVC(), "decision_function"),
        (Ridge(), "predict"),
    ],
)
def test_effects_are_in_log_odds_or_the_models_units_on_its_own_windows(genome, last, method):
    model = make_pipeline(OneHotEncoder(), last).fit(TRAINING, LABELS)
    records = random_records(CONTIG, 30, 4, margin=60)
    ref, alt = zip(*(windows(CONTIG, mutate(CONTIG, *r[1:]), 20) for r in records), strict=True)
    expected = getattr(model, method)(list(alt)) - getattr(model, method)(list(ref))
    assert_allclose(score_variants(model, genome, as_table(records)).effect, expected, atol=1e-5)
    assert_allclose(score_pairs(model, ref, alt).effect, expected, atol=1e-5)
    if method != "predict":
        flipped = score_variants(model, genome, as_table(records), pos_label=0)
        assert_allclose(flipped.effect, -expected, atol=1e-5)


def test_an_annotation_chooses_the_strand(tmp_path, genome):
    exon = 'chr1\t.\texon\t{}\t{}\t.\t{}\t.\tgene_id "{g}"; transcript_id "{g}";\n'
    exons = [(51, 60, "+"), (140, 150, "+"), (121, 200, "-")]
    (gtf := tmp_path / "genes.gtf").write_text("".join(exon.format(*e, g=e[2]) for e in exons))
    places = [50, 51, 100, 130, 151, 200, 201]
    records = [("chr1", pos, CONTIG[pos - 1], other_strand(CONTIG[pos - 1])) for pos in places]
    plus, minus = (expected_effects(CONTIG, records, 9, read) for read in (str, other_strand))
    found = score_variants(Checksum(), genome, as_table(records), window=9, annotation=gtf)
    both = max(plus[3], minus[3], key=abs)
    assert_array_equal(found.effect, [np.nan, *plus[1:3], both, *minus[4:6], np.nan])
    assert found.skipped == {"outside_genes": 2}


def test_processes_and_a_cluster_give_the_same_table(genome, dask_client, monkeypatch):
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(TRAINING, LABELS)
    table = as_table(random_records(CONTIG, 300, 5))
    whole = score_variants(model, genome, table).to_frame()
    monkeypatch.setattr(WindowEffects, "max_batch", 7)
    alone = score_variants(model, genome, table).to_frame()
    pd.testing.assert_frame_equal(alone, whole, atol=1e-5)
    assert score_variants(model, genome, table, n_jobs=2).to_frame().equals(alone)
    with joblib.parallel_config(backend="dask"):
        assert score_variants(model, genome, table).to_frame().equals(alone)


def test_memory_holds_the_table_and_not_the_windows(tmp_path, genome, monkeypatch):
    monkeypatch.setattr(WindowEffects, "max_batch", 100)
    vcf = write_records(tmp_path, [("chr1", 200, CONTIG[199], "AC")] * 5000)
    score_variants(Checksum(), genome, vcf, window=300)
    with Genome(genome) as opened:
        tracemalloc.start()
        score_variants(Checksum(), opened, vcf, window=300)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 5000 * 2 * 300  # the bytes of the windows alone


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"window": None}, ValueError, "does not know the length"),
        ({"window": 0}, ValueError, "window must be"),
        ({"strand": "plus"}, ValueError, "strand must be"),
        ({"strand": "+", "annotation": "genes.gtf"}, ValueError, "not both"),
        ({"motif_offset": 3}, ValueError, "for splice models"),
        ({"vcf": [("chr1", 1, "A", "C")]}, TypeError, "a path or a data frame"),
        ({"vcf": "missing.vcf"}, FileNotFoundError, "missing.vcf"),
        ({"model": Ridge()}, NotFittedError, "not fitted"),
        ({"model": [Checksum(), Checksum()]}, TypeError, "'donor'"),
        ({"model": make_pipeline(KmerEncoder(), Ridge()).fit(TRAINING, LABELS)}, ValueError, "20"),
    ],
)
def test_bad_arguments_are_named(genome, options, error, message):
    usual = {"model": Checksum(), "vcf": as_table([("chr1", 50, CONTIG[49], "AC")]), "window": 9}
    with pytest.raises(error, match=message):
        score_variants(genome=genome, **usual | options)


def test_pairs_are_scored_whole_on_either_strand():
    ref, alt = ["ACGTAC", "acguu"], ["ACGAC", "ACGTTTT"]
    for strand, read in (("+", str), ("-", other_strand)):
        found = score_pairs(Checksum(), ref, alt, strand=strand)
        assert found["ref_score"].tolist() == [checksum(read(t)) for t in ("ACGTAC", "ACGTT")]
        assert found["alt_score"].tolist() == [checksum(read(t)) for t in alt]


def test_pairs_with_a_window_are_scored_as_variants_of_their_reference():
    records = random_records(CONTIG, 100, 6, margin=60)
    mutants = [mutate(CONTIG, *record[1:]) for record in records]
    found = score_pairs(Checksum(), CONTIG, mutants, window=21)
    assert_array_equal(found.effect, expected_effects(CONTIG, records, 21))


def test_an_insert_that_was_refilled_to_its_length_has_the_change_of_its_indel():
    for record in (
        ("chr1", 200, CONTIG[199:203], CONTIG[199]),
        ("chr1", 200, CONTIG[199], CONTIG[199] + "GA"),
    ):
        mutant = mutate(CONTIG, *record[1:])
        refilled = [mutant[100:300], mutant[-300:-100]]
        found = score_pairs(Checksum(), CONTIG[100:300], refilled, window=21)
        assert_array_equal(found.effect, expected_effects(CONTIG, [record] * 2, 21))


@pytest.mark.parametrize("n_changed", [2, 3, 6, 10, 16])
def test_bases_substituted_at_an_end_of_an_insert_are_a_change(n_changed):
    window = n_changed + 1
    pad = "N" * (window // 2)
    for start in range(0, 300, 20):
        ref = CONTIG[start : start + 80]
        other = ref.translate(str.maketrans("ACGT", "CATG"))
        alts = [other[:n_changed] + ref[n_changed:], ref[:-n_changed] + other[-n_changed:]]
        found = score_pairs(Checksum(), ref, alts, window=window)
        for effect, alt, at in zip(found.effect, alts, (0, 80 - n_changed), strict=True):
            before, after = (checksum((pad + s)[at : at + window]) for s in (ref, alt))
            assert effect == after - before


def test_bad_pairs_are_named():
    model = make_pipeline(OneHotEncoder(), Ridge()).fit(TRAINING, LABELS)
    with pytest.raises(ValueError, match=r"alt 2, of 19 bases. Pass window"):
        score_pairs(model, TRAINING[:3], [*TRAINING[:2], TRAINING[2][1:]])
    with pytest.raises(ValueError, match="2 ref and 1 alt"):
        score_pairs(Checksum(), ["AC", "AC"], ["AG"])
    with pytest.raises(ValueError, match=r"In alt: .*1"):
        score_pairs(Checksum(), ["AC", "AC"], ["AG", "A-"])


def test_indels_in_a_repeat_too_long_for_the_memory_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm._runtime.memory.available_memory", lambda: 10**8)
    genome = write_genome(tmp_path, chr1=CONTIG + "CA" * 20_000 + CONTIG)
    table = as_table([("chr1", 401 + 2 * i, "CAC", "C") for i in range(300)])
    with pytest.raises(MemoryLimitError, match="indels in a long repeat"):
        score_variants(Checksum(), genome, table, window=9)
