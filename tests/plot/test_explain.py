import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from seqsvm.explain import Attributions, KmerImportance, Motif, Motifs, Mutagenesis
from seqsvm.plot import plot_attributions, plot_kmers, plot_logo, plot_motifs, plot_mutagenesis

CHANGES = np.array([[-3.0, -6, 0, -9], [1, 1, 1, 0], [4, 0, 0, 0]])
RESULT = Mutagenesis("GTN", 0.5, CHANGES, start=100)
KMERS = KmerImportance(np.array(["$_$", "AA", "CC"]), np.array([2, 0.1, -3]), *np.ones((2, 3)))


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_map_has_each_change_under_its_position_and_base(ax):
    assert plot_mutagenesis(RESULT, ax=ax) is ax
    (image,) = ax.images
    np.testing.assert_array_equal(image.get_array(), CHANGES.T)
    assert list(image.get_extent()) == [99.5, 102.5, 3.5, -0.5]
    assert image.get_clim() == (-9, 9)
    assert [label.get_text() for label in ax.get_yticklabels()] == list("ACGT")
    assert ax.lines[0].get_xydata().tolist() == [[100, 2], [101, 3]]
    assert image.colorbar is not None
    assert plot_mutagenesis(RESULT, ax=ax, colorbar=False).images[1].colorbar is None


def test_letters_are_as_tall_as_their_importance(ax):
    assert plot_logo(RESULT, ax=ax) is ax
    np.testing.assert_allclose(extents(ax), [(100, 0, 6), (101, -1, 0)], atol=0.02)
    assert [to_hex(patch.get_facecolor()) for patch in ax.patches] == ["#e69f00", "#d55e00"]
    assert ax.get_ylim() == pytest.approx((-1.3, 6.3))


def test_bars_are_the_strongest_kmers_of_either_sign_and_labels_stay_text(ax):
    assert plot_kmers(KMERS, 2, ax=ax) is ax
    assert [bar.get_width() for bar in ax.patches] == [2, -3]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$_$", "CC"]
    assert ax.yaxis_inverted()
    ax.figure.draw_without_rendering()


@pytest.mark.parametrize("plot", [plot_logo, plot_mutagenesis])
def test_a_flat_result_is_drawn_on_a_new_figure(plot):
    figure = plot(Mutagenesis("A", 0.5, np.zeros((1, 4)))).figure
    figure.draw_without_rendering()
    pyplot.close(figure)
    assert figure.axes[0].get_xlim() == (-0.5, 0.5)


def test_wrong_input(ax):
    with pytest.raises(TypeError, match=r"explain\.mutagenesis; got ndarray"):
        plot_logo(CHANGES, ax=ax)
    with pytest.raises(
        TypeError, match=r"explain\.kmer_importance; got Mutagenesis\. Use plot_logo"
    ):
        plot_kmers(RESULT, ax=ax)
    with pytest.raises(ValueError, match="a start and a stop"):
        plot_logo(Mutagenesis("A" * 1001, 0, np.zeros((1001, 4))), ax=ax)


def extents(ax):
    boxes = [patch.get_path().get_extents() for patch in ax.patches]
    return [(box.intervalx.mean(), box.y0, box.y1) for box in boxes]


def test_a_sheet_stacks_letters_by_information_and_names_stay_text(ax):
    first = Motif("$_$", np.array([[0, 0, 1, 0], [0.25] * 4, [0.5, 0, 0, 0.5]]))
    assert plot_motifs([first, Motif("second", np.eye(4)[:1])], ax=ax) is ax
    expected = [(1, 0, 2), (3, 0, 0.5), (3, 0.5, 1), (1, -2.5, -0.5)]
    np.testing.assert_allclose(extents(ax), expected, atol=0.02)
    assert [label.get_text().split()[0] for label in ax.get_yticklabels()] == ["$_$", "second"]
    ax.figure.draw_without_rendering()
    assert len(plot_motifs(first, ax=Figure().subplots()).patches) == 3
    assert plot_motifs(Motifs(), ax=Figure().subplots()).texts[0].get_text() == "No motifs"


def test_attributions_are_drawn_for_the_bases_of_one_row(ax):
    one_hot = np.array([np.eye(4), [[0, 0, 1, 0], [0] * 4, [0, 0, 0, 1], [0] * 4]])
    result = Attributions(one_hot, np.tile([1, 2, 3, -4.0], (2, 4, 1)), [4, 3], "")
    assert plot_attributions(result, 1, ax=ax).get_xlim() == (-0.5, 2.5)
    np.testing.assert_allclose(extents(ax), [(0, 0, 3), (2, -4, 0)], atol=0.02)
