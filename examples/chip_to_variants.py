"""From ChIP peaks to the factor's motif, a browser track and ranked variants.

    python examples/chip_to_variants.py genome.fa peaks.bed calls.vcf results/

For the yeast files of docs/chip.md, whose chr1 is the genome's I:

    python examples/chip_to_variants.py genome.fa.gz peaks/Reb1.bed W303.vcf.gz results/ --yeast

Needs the genome and plot extras.
"""

import argparse
import sys
from pathlib import Path

from seqsvm import PlattSVC, evaluate
from seqsvm.explain import find_motifs, mutagenesis
from seqsvm.genome import Genome, interval_windows, matched_negatives, scan, score_variants
from seqsvm.kernels import GappedKmerKernel
from seqsvm.plot import plot_logo, plot_motifs

ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI"
YEAST_ALIASES = {f"chr{number}": name for number, name in enumerate(ROMAN.split(), 1)}


def run(
    fasta: Path, bed: Path, vcf: Path, out: Path, window: int, aliases: Path | dict[str, str] | None
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    genome = Genome(fasta, aliases=aliases)
    peaks = interval_windows(genome, bed, window=window)
    data = peaks + matched_negatives(genome, peaks, ratio=5)
    contigs = data.group if len(set(data.group)) >= 5 else None  # held out whole, if enough
    model = PlattSVC(kernel=GappedKmerKernel())
    print(data, evaluate(model, data.sequence, data.label, groups=contigs), sep="\n", flush=True)
    model.fit(data.sequence, data.label, groups=contigs)

    motifs = find_motifs(model, peaks.sequence)
    motifs.to_meme(out / "motifs.meme")
    plot_motifs(motifs).figure.savefig(out / "motifs.png")
    print(motifs, flush=True)

    hits = scan(model, genome, scale="log_odds")
    hits.to_bedgraph(out / "track.bedgraph")
    loci = hits.merge()
    loci.to_bed(out / "loci.bed")
    print(loci, flush=True)

    effects = score_variants(model, genome, vcf)
    effects.to_vcf(out / "scored.vcf.gz")
    ranked = effects.to_frame().sort_values("effect", key=abs, ascending=False)
    print(effects, ranked[["CHROM", "POS", "REF", "ALT", "effect"]].head(10), sep="\n")

    for top in ranked.dropna(subset="effect").head(1).itertuples():
        start = top.POS - 1 - window // 2
        changes = mutagenesis(
            model, genome.fetch(top.CHROM, start, start + window), scale="log_odds"
        )
        ax = plot_logo(changes)
        ax.axvspan(window // 2 - 0.5, window // 2 + 0.5, color="0.85", zorder=0)
        ax.set_title(f"{top.CHROM}:{top.POS} {top.REF}>{top.ALT}", parse_math=False)
        ax.figure.savefig(out / "top_variant.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fasta", type=Path, help="the genome")
    parser.add_argument("bed", type=Path, help="peaks or summits, as BED or narrowPeak")
    parser.add_argument("vcf", type=Path, help="the variants")
    parser.add_argument("out", type=Path, help="a folder for the results")
    parser.add_argument("--window", type=int, default=100, help="bases a window (default 100)")
    names = parser.add_mutually_exclusive_group()
    names.add_argument("--aliases", type=Path, help="a UCSC chromAlias file")
    names.add_argument(
        "--yeast",
        dest="aliases",
        action="store_const",
        const=YEAST_ALIASES,
        help="read chr1 to chr16 as I to XVI",
    )
    try:
        run(**vars(parser.parse_args()))
    except (OSError, ValueError, MemoryError, ImportError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
