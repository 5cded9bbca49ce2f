import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from seqsvm.datasets import fetch_hs3d
from seqsvm.genome import Genome, score_pairs, score_variants, splice_windows
from seqsvm.presets import make_splice_classifier
from tests.genome.variants.by_hand import (
    Checksum,
    Sites,
    as_table,
    mutate,
    other_strand,
    random_dna,
    random_records,
    write_genome,
)

CONTIG = random_dna(400, 7)
MODELS = {"donor": Sites(("GT", "GC"), 4, 12), "acceptor": Sites(("AG",), 9, 14)}
EVENTS = [f"{site}_{event}" for site in MODELS for event in ("gain", "loss")]


def sites_of(model, contig):
    """Return the log-odds of each site, by the leftmost base of its motif and its strand."""
    sites, offset = {}, model.motif_offset_
    for strand, text in (("+", contig), ("-", other_strand(contig))):
        for at in range(20, len(text) - 20):
            if text[at : at + 2] in model.motifs_:
                window = text[at - offset : at - offset + model.window_length_]
                sites[at if strand == "+" else len(text) - 2 - at, strand] = model.log_odds(window)
    return sites


def largest_rise(model, before, after, distance, strands, scale):
    """Return the most by which a site of `after` exceeds its match in `before`, and the site."""
    prefix = next(i for i in range(len(after)) if before[i] != after[i])
    suffix = next(i for i in range(len(after)) if before[-1 - i] != after[-1 - i])
    shorter, growth = min(len(before), len(after)), len(after) - len(before)
    start = min(prefix, shorter - suffix)
    end = len(after) - min(suffix, shorter - prefix)
    old, best = sites_of(model, before), (0, None)
    for (at, strand), score in sites_of(model, after).items():
        if strand in strands and start - distance - 1 <= at < end + distance:
            matches = [at] if at + 2 <= max(prefix, shorter - suffix) or not growth else []
            matches += [at - growth] if at >= start + max(growth, 0) else []
            match = max([-np.inf, *(old.get((i, strand), -np.inf) for i in matches)])
            best = max(best, (scale(score) - scale(match), (at, strand)), key=lambda each: each[0])
    return best


@pytest.mark.parametrize(("strand", "distance"), [(None, 15), ("+", 0), ("-", 3)])
def test_gains_and_losses_equal_a_plain_search(tmp_path, strand, distance):
    records = random_records(CONTIG, 60, 8, margin=70)
    genome = write_genome(tmp_path, chr1=CONTIG)
    found = score_variants(MODELS, genome, as_table(records), strand=strand, distance=distance)
    for (_, pos, ref, alt), row in zip(records, found.to_frame().to_dict("records"), strict=True):
        mutant, effects = mutate(CONTIG, pos, ref, alt), []
        for site, model in MODELS.items():
            for event, pair, sign in (
                ("gain", (CONTIG, mutant), 1),
                ("loss", (mutant, CONTIG), -1),
            ):
                search = (model, *pair, distance, strand or "+-")
                effects.append(sign * largest_rise(*search, lambda x: np.logaddexp(0, x))[0])
                size, place = largest_rise(*search, expit)
                name = f"{site}_{event}"
                assert row[name] == pytest.approx(size)
                assert row[f"{name}_strand"] == (place[1] if place else "")
                first_base = place[0] + 1 + (place[1] == "-") if place else 0
                if event == "loss" or first_base < pos:
                    assert row[f"{name}_pos"] == first_base
                elif first_base >= pos + len(alt) + 8:
                    assert row[f"{name}_pos"] == first_base - len(alt) + len(ref)
        assert row["effect"] == pytest.approx(max(effects, key=abs))


def test_the_other_strand_of_the_genome_gives_the_same_gains_and_losses(tmp_path):
    contig = random_dna(400, 9, "AGTGT")
    records = random_records(contig, 300, 10, margin=70)
    mirrored = [
        ("chr2", len(contig) - pos - len(ref) + 2, other_strand(ref), other_strand(alt))
        for _, pos, ref, alt in records
    ]
    genome = write_genome(tmp_path, chr1=contig, chr2=other_strand(contig))
    plus, minus = (
        score_variants(MODELS, genome, as_table(r), distance=9) for r in (records, mirrored)
    )
    assert not plus.skipped
    for name in EVENTS:
        assert_array_equal(plus[name], minus[name])


class Consensus(Sites):
    def log_odds(self, text):
        return 5.0 if text == "CAGGTAAGT" else -9.0


def test_an_indel_in_a_repeat_that_leaves_a_site_whole_is_no_loss(tmp_path):
    contig = "C" * 70 + "CAGGTAAGTAAGT" + "C" * 70
    records = [("chr1", 73, "GGTAA", "G"), ("chr1", 78, "GTAAG", "G"), ("chr1", 75, "T", "A")]
    model, genome = Consensus(("GT",), 3, 9), write_genome(tmp_path, chr1=contig)
    found = score_variants(model, genome, as_table(records))
    assert_allclose(found["donor_loss"], [0, 0, expit(5)], atol=1e-3)
    assert_allclose(found["donor_gain"], 0, atol=1e-3)
    assert_allclose(found.effect, [0, 0, -5], atol=0.01)
    assert (found["donor_loss_pos"][2], found["donor_loss_strand"][2]) == (74, "+")
    assert "acceptor_loss" not in found.columns


@pytest.mark.parametrize("site", ["donor", "acceptor"])
def test_the_preset_finds_the_loss_of_annotated_human_sites(data_home, site):
    X, y = fetch_hs3d(site, subset="test", return_X_y=True)
    model, genes = make_splice_classifier(site).fit(X, y), data_home / "human_regions/regions.gtf"
    with Genome(data_home / "human_regions/regions.fasta") as genome:
        known = splice_windows(genome, genes, site)
        places = zip(known.seqid, known.site.tolist(), strict=True)
        refs = [(name, at + 1, genome.fetch(name, at, at + 1)) for name, at in places]
        table = as_table([(*ref, other_strand(ref[2])) for ref in refs])
        found = score_variants(model, genome, table, annotation=genes)
    is_right = (found[f"{site}_loss_pos"] == found["POS"]) & (
        found[f"{site}_loss_strand"] == known.strand
    )
    assert set(known.strand[is_right]) == {"+", "-"}
    assert is_right.mean() > 0.95
    chances = model.predict_proba(known.sequence)[:, 1]
    assert_allclose(found[f"{site}_loss"][is_right], chances[is_right], atol=1e-4)
    assert np.median(found.effect) < -2


def test_a_site_among_unknown_bases_leaves_its_variant_without_a_score(tmp_path):
    genome = write_genome(tmp_path, chr1="C" * 100 + "NNNNGTNNNN" + "C" * 200)
    found = score_variants(MODELS, genome, as_table([("chr1", p, "C", "A") for p in (20, 99, 200)]))
    assert found["cause"].tolist() == ["window_off_contig", "unknown_bases", ""]
    assert np.isnan(found["acceptor_gain"][1])


def test_pairs_get_the_gains_and_losses_of_variants(tmp_path):
    records = random_records(CONTIG, 40, 11, margin=110)
    expected = score_variants(
        MODELS, write_genome(tmp_path, chr1=CONTIG), as_table(records), strand="+"
    )
    found = score_pairs(MODELS, [CONTIG], [mutate(CONTIG, *record[1:]) for record in records])
    assert found.to_frame().equals(expected.to_frame()[list(found.columns)])


def test_pairs_of_a_splice_models_own_windows_are_scored_as_they_are():
    model, ref, alt = MODELS["donor"], "ACAGGTAAGTCC", "ACAGGTAAATCC"
    assert_allclose(
        score_pairs(model, ref, [alt]).effect, model.log_odds(alt) - model.log_odds(ref)
    )


def test_a_model_that_records_no_motif_needs_its_geometry(tmp_path):
    genome, table = write_genome(tmp_path, chr1=CONTIG), as_table(random_records(CONTIG, 9, 1, 110))
    model = {"acceptor": Sites(None, None, None)}
    with pytest.raises(ValueError, match="Pass motif_offset"):
        score_variants(model, genome, table, window=14)
    found = score_variants(model, genome, table, window=14, motif_offset={"acceptor": 9})
    assert_array_equal(found.effect, score_variants(MODELS["acceptor"], genome, table).effect)


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        ({"donor": MODELS["acceptor"]}, {}, ValueError, "trained on AG, not on GT"),
        ({"donors": MODELS["donor"]}, {}, ValueError, "'donor', 'acceptor'"),
        ({"donor": Checksum()}, {}, TypeError, "must be a classifier"),
        (MODELS, {"motif_offset": 4}, ValueError, "acceptor model's is 9"),
        (MODELS, {"distance": -1}, ValueError, "distance"),
    ],
)
def test_geometry_that_contradicts_a_model_is_an_error(model, options, error, message):
    with pytest.raises(error, match=message):
        score_pairs(model, [CONTIG], [CONTIG], **options)


def test_an_acceptor_model_that_also_saw_gt_is_no_donor_model(tmp_path):
    model, genome = Sites(("AG", "GT"), 9, 14), write_genome(tmp_path, chr1=CONTIG)
    table = as_table(random_records(CONTIG, 3, 8, margin=70))
    assert "acceptor_gain" in score_variants(model, genome, table).columns
    with pytest.raises(ValueError, match="trained on AG, not on GT"):
        score_variants({"donor": model}, genome, table)
