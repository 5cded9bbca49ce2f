import pytest

from seqsvm.genome import Genome, interval_windows, matched_negatives, splice_windows
from tests.genome.naive import write_fasta
from tests.genome.test_genome import SAVED_FORMS

ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI"
ALIAS_FILES = {
    "columns": b"# ucsc\tensembl\tgenbank\trefseq\nchrI\tI\t\tNC_1.9\nchrM\tMito\tKP2.1\tNC_2.1\n",
    "table": b"I\tchrI\tensembl\nNC_1.9\tchrI\trefseq\nMito\tchrM\tensembl,genbank\n"
    b"NC_2.1\tchrM\trefseq\nNC_3.1\tchrUn\trefseq\n",
    "pairs": b"NC_1.9,I\nNC_2.1,Mito\nchrM,Mito\n",
}


def genome_of(folder, names, **options):
    return Genome(
        write_fasta(folder / "genome.fa", dict.fromkeys(names.split(), "ACGT")), **options
    )


@pytest.mark.parametrize(
    ("names", "answers"),
    [
        ("chr1 chrX chrM", {"1": "chr1", "Chr1": "chr1", "X": "chrX", "MT": "chrM", "M": "chrM"}),
        ("1 MT", {"chr1": "1", "chrM": "MT", "M": "MT", "chrMT": "MT", "11": None, "I": None}),
        ("I X Mito", {"chrI": "I", "chr1": None, "1": None, "chr10": None, "chrM": "Mito"}),
        ("chrI chrM", {"Mito": "chrM", "chrmt": "chrM", "Mitochondrion": None}),
        ("chrM MT 1 chr1", {"M": None, "MT": "MT", "1": "1", "chr1": "chr1", "CHR1": None}),
    ],
)
def test_spellings_match_where_one_contig_fits(tmp_path, names, answers):
    genome = genome_of(tmp_path, names)
    assert {name: genome.resolve(name) for name in answers} == answers


def test_the_mitochondrion_of_hg19_is_not_that_of_grch37(tmp_path):
    for length, answer in [(16_571, None), (16_569, "chrM")]:
        genome = Genome(write_fasta(tmp_path / "genome.fa", {"chrM": "A" * length}))
        assert (genome.resolve("MT"), genome.resolve("M")) == (answer, "chrM")


def test_a_mapping_may_cover_more_than_the_genome(tmp_path):
    genome = genome_of(tmp_path, "I 2 Mito", aliases={1: "I", "chr2": "II", "chrM": "Mito"})
    assert [genome.resolve(name) for name in ("1", "chr1", "chr2", "MT")] == [
        "I",
        "I",
        None,
        "Mito",
    ]


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("layout", ALIAS_FILES)
def test_chrom_alias_files(tmp_path, layout, form):
    (path := tmp_path / "chromAlias.txt").write_bytes(SAVED_FORMS[form](ALIAS_FILES[layout]))
    genome = genome_of(tmp_path, "I Mito", aliases=path)
    names = "NC_1.9", "chrI", "NC_2.1", "chrM", "NC_3.1", "refseq"
    assert [genome.resolve(name) for name in names] == ["I", "I", "Mito", "Mito", None, None]


def test_aliases_that_cannot_serve_are_refused(tmp_path):
    (path := tmp_path / "other.txt").write_text("chr7\tNC_7\n")
    with pytest.raises(ValueError, match=r"other\.txt names no contig"):
        genome_of(tmp_path, "I II", aliases=path)
    with pytest.raises(ValueError, match="maps to 'chr1', and the genome has 'I', 'II'"):
        genome_of(tmp_path, "I II", aliases={"I": "chr1"})
    with pytest.raises(ValueError, match="has both"):
        genome_of(tmp_path, "I II", aliases={"I": "II"})
    with pytest.raises(TypeError, match="must be a mapping"):
        genome_of(tmp_path, "I II", aliases=["chr1", "chr2"])


def test_yeast_files_that_name_a_chromosome_in_three_ways(data_home):
    folder = data_home / "yeast_genome"
    aliases = {f"chr{n}": name for n, name in enumerate(ROMAN.split(), 1)} | {"chrM": "Mito"}
    genome = Genome(folder / "genome.fa.gz", aliases=aliases)
    peaks = interval_windows(genome, folder / "peaks" / "Cbf1.bed", window=60)
    others = matched_negatives(genome, peaks)
    assert sum("CACGTG" in text for text in peaks.sequence) > 0.4 * len(peaks)
    assert sum("CACGTG" in text for text in others.sequence) < 0.05 * len(peaks)
    donors = splice_windows(genome, folder / "genes.gtf.gz")
    assert sum(text[70:76] == "GTATGT" for text in donors.sequence) > 0.6 * len(donors) > 150
