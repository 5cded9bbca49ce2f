import gzip
import tracemalloc

import pytest
from Bio import SeqIO, bgzf
from hypothesis import example, given
from hypothesis import strategies as st

from seqsvm.io import Record, _syntax, iter_fasta_chunks, load_fasta, open_text, read_fasta

CLEAN = ">a first; #1 > all\nACGTAC\nGTNR\n>b β-globin\nTTGA\n>a again\nC\n"
RECORDS = [
    Record("a first; #1 > all", "ACGTACGTNR"),
    Record("b β-globin", "TTGA"),
    Record("a again", "C"),
]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasta") / "sample.fasta"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=[1, 7, 2**18])
def any_block(request, monkeypatch):
    monkeypatch.setattr(_syntax, "_BLOCK", request.param)


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN, id="byte order mark"),
        pytest.param("\ufeff" + CLEAN.replace(">b", "\ufeff>b"), id="joined byte order marks"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r"), id="CR"),
        pytest.param(CLEAN.rstrip(), id="no last newline"),
        pytest.param("\n \n" + CLEAN.replace("\n", "\n\n"), id="blank lines"),
        pytest.param(CLEAN.replace("\n", " \t\n"), id="trailing spaces"),
        pytest.param("  " + CLEAN.replace("\n", "\n  "), id="indented"),
        pytest.param(CLEAN.replace("ACGTAC", "acg tac"), id="lower case"),
        pytest.param(CLEAN.replace("ACGTAC", "acg\xa0tac"), id="no-break space"),
        pytest.param(CLEAN.replace(">b", "> b"), id="space after the mark"),
        pytest.param("# a title\n" + CLEAN.replace("GTNR", ";see > 1\nGTNR"), id="comments"),
        pytest.param(gzip.compress(CLEAN.encode()), id="gzip"),
        pytest.param(b"".join(gzip.compress(bytes([b])) for b in CLEAN.encode()), id="members"),
    ],
)
def test_saved_forms_give_the_clean_records(save, content):
    assert read_fasta(save(content)) == RECORDS


def test_id_is_the_first_word(save):
    assert [r.id for r in read_fasta(save(">a\tb c\nA\n>\nC\n"))] == ["a", ""]


def test_bgzip_is_read_and_a_cut_between_its_blocks_is_noticed(tmp_path):
    path = tmp_path / "sample.fa.bgz"
    with bgzf.BgzfWriter(path) as file:
        file.write(CLEAN.encode())
    assert read_fasta(path) == RECORDS
    path.write_bytes(path.read_bytes()[:-28])
    assert gzip.decompress(path.read_bytes()) == CLEAN.encode()
    with pytest.raises(ValueError, match=r"sample\.fa\.bgz is a truncated"):
        read_fasta(path)


@pytest.mark.usefixtures("any_block")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n# only a comment\n", "is empty"),
        ("@read\nACGT\n+\nIIII\n", "line 1: .*FASTQ"),
        ("\n\nLOCUS       X 4 bp\nORIGIN\n", "line 3: .*GenBank"),
        ("ACGT\n>a\nACGT\n", "line 1: expected a FASTA header.*'ACGT'"),
        (">a\nACGT\n\n>b\nAC\nA-GT\n", "line 6: record 'b' holds '-'.*alignment"),
        (">a\r\nAC\r\n;note\r\n61 acgt\r\n", "line 4: record 'a' holds '6'"),
        (">a\nACGT>b\nACGT\n", "line 2: .*joined"),
        (">a\nMKV*\n", "line 2: .*protein"),
        (">a\nAC\u0410GT\n", "line 2: .*not a base"),
        (">a\nAC\n>b\n\n>c\nAC\n", "line 3: record 'b' has no sequence"),
        (">a\nAC\n>b", "line 3: record 'b' has no sequence"),
        (CLEAN.encode("utf-16"), "not UTF-8.*UTF-16"),
        (">a\nAC\n".encode("utf-16-le"), "UTF-16"),
        (">a\nAC\n".encode("utf-16-be"), "UTF-16"),
        (">café\nAC\n".encode("cp1252"), "not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "truncated or damaged gzip"),
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "truncated or damaged gzip"),
        (gzip.compress(CLEAN.encode())[:10] + b"\xff" * 20, "truncated or damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isprintable() else "",
)
def test_faults_name_the_file_the_line_and_the_cause(save, content, message):
    with pytest.raises(ValueError, match=rf"sample\.fasta.*{message}"):
        read_fasta(save(content))


def test_a_missing_file_and_a_non_path(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read_fasta(tmp_path / "absent.fa")
    with pytest.raises(TypeError, match="path of a file; got int"), open_text(0):
        pass


def test_an_endless_header_is_refused(save):
    with pytest.raises(ValueError, match="line 3: a header or comment must be under"):
        read_fasta(save(">a\nA\n>b " + "ACGT" * 400_000 + "\nA\n"))


def naive_records(text):
    """The rules, a line at a time; None where the text must be refused."""
    records = []
    for line in text.replace("\r", "\n").split("\n"):
        line = line.strip()
        if line.startswith(">"):
            records.append(Record(line[1:].strip(), ""))
        elif line and line[0] not in ";#":
            bases = "".join(line.split())
            if not (records and bases.isalpha() and bases.isascii()):
                return None
            records[-1].sequence += bases.upper()
    return records if records and all(r.sequence for r in records) else None


PIECES = ["\n>a\n", "\n", "\r", "\r\n", ">", ";", "#", " ", "\t", "AC", "gt", "N\n", "-", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.integers(1, 9))
@example("A\n\x0c>b\nA", 9)
def test_any_text_is_read_as_a_line_by_line_parser_reads_it(save, text, block):
    text = ">first\n" + text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_syntax, "_BLOCK", block)
        if (expected := naive_records(text)) is None:
            with pytest.raises(ValueError, match=r"sample\.fasta"):
                read_fasta(save(text))
        else:
            assert read_fasta(save(text)) == expected


@given(
    st.lists(st.text("ACGTN", min_size=1, max_size=90), min_size=1, max_size=4),
    *[st.integers(1, 60)] * 3,
)
def test_chunks_are_slices_of_the_records(save, sequences, width, size, block):
    lines = [[">same id", *(s[i : i + width] for i in range(0, len(s), width))] for s in sequences]
    path = save("\n".join(line for record in lines for line in record))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_syntax, "_BLOCK", block)
        patch.setattr(_syntax, "LONGEST_HEADER", 10)  # so that long lines are cut
        chunks = list(iter_fasta_chunks(path, size))
    assert chunks == [
        ("same", i, s[i : i + size]) for s in sequences for i in range(0, len(s), size)
    ]


def test_a_mark_where_a_long_line_is_cut_starts_no_record(save, monkeypatch):
    monkeypatch.setattr(_syntax, "_BLOCK", 4)
    monkeypatch.setattr(_syntax, "LONGEST_HEADER", 10)
    with pytest.raises(ValueError, match="line 2: record 'a' holds '>'"):
        read_fasta(save(">a\n" + "A" * 11 + ">b\nAC\n"))


def test_a_line_that_just_fits_is_not_taken_for_a_cut_one(save, monkeypatch):
    monkeypatch.setattr(_syntax, "_BLOCK", 4)
    monkeypatch.setattr(_syntax, "LONGEST_HEADER", 10)
    assert [r.id for r in read_fasta(save(">a\n" + "A" * 10 + "\n>b\nAC\n"))] == ["a", "b"]


def test_a_chromosome_on_one_line_streams_in_constant_memory(save):
    path = save(b">chr1\n" + b"ACGT" * 10_000_000)
    tracemalloc.start()
    try:
        total = sum(len(text) for _, _, text in iter_fasta_chunks(path, 100_000))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert total == 40_000_000
    assert peak < 15_000_000


def test_chunk_size_is_checked(save):
    with pytest.raises(ValueError, match="size must be an integer"):
        list(iter_fasta_chunks(save(CLEAN), 0))


def test_real_files_agree_with_biopython(data_home):
    for path in [*data_home.glob("yeast_*/*.fasta"), data_home / "human_regions/regions.fasta"]:
        with path.open() as file:
            expected = [(r.id, r.description, r.seq.upper()) for r in SeqIO.parse(file, "fasta")]
        assert [(r.id, r.header, r.sequence) for r in read_fasta(path)] == expected


def test_load_fasta_labels_each_file(save, tmp_path):
    other = tmp_path / "other.fa"
    other.write_text(">z\nGG\n")
    X, y = load_fasta({"hot": save(CLEAN), "cold": str(other)})
    assert X.tolist() == ["ACGTACGTNR", "TTGA", "C", "GG"]
    assert y.tolist() == ["hot", "hot", "hot", "cold"]


@pytest.mark.parametrize(
    ("files", "message"),
    [("a.fa", "a file for each label"), ({}, "a file for each"), ({1: "a", "1": "b"}, "labels")],
)
def test_load_fasta_shows_the_call_that_was_meant(files, message):
    with pytest.raises(ValueError, match=message):
        load_fasta(files)


def test_a_class_may_have_several_files_but_a_file_has_one_class(tmp_path):
    a, b, c = paths = [tmp_path / f"{base}.fa" for base in "ACG"]
    for path in paths:
        path.write_text(f">x\n{path.stem}\n")
    X, y = load_fasta({1: [a, b], 0: c})
    assert (X.tolist(), y.tolist()) == (["A", "C", "G"], [1, 1, 0])
    with pytest.raises(ValueError, match=r"A\.fa is given twice"):
        load_fasta({1: a, 0: [b, str(a)]})
    for files in ({a: 1, b: 0}, {1: a, 0: []}):
        with pytest.raises(ValueError, match="a file for each label"):
            load_fasta(files)


@pytest.mark.parametrize("kind", [str, lambda path: path], ids=["str", "Path"])
def test_files_in_the_place_of_labels_are_explained(save, kind):
    path = kind(save(CLEAN))
    with pytest.raises(ValueError, match=r"label comes first, and then its file: \{'bound': "):
        load_fasta({path: "bound"})
    assert load_fasta({str(path): path})[1].tolist() == [str(path)] * 3
