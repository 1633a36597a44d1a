import pickle
from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex
from matplotlib.patches import PathPatch

import mudpath
from mudpath import report
from mudpath.data import Pathway
from mudpath.report.figures import style
from tests.report.cases import FORMULA, IMAGE, LONG, QUICK, SCRIPT, SUBTYPES, result_of
from tests.report.geometry import drawn_texts, faults

A = SUBTYPES["A"]


def texts(figure):
    return [text for text, _ in drawn_texts(figure)]


@pytest.mark.parametrize("command", ["collaborate", "score", "fit", "predict", "contrast"])
def test_no_label_is_clipped_or_overlaps_another(command):
    figures = result_of(command).figures
    one_of_each_kind = {name.split()[0]: name for name in reversed(list(figures))}
    assert one_of_each_kind
    for name in one_of_each_kind.values():
        assert faults(figures[name]) == [], name


def test_the_check_sees_overlapping_and_clipped_labels():
    figure = report.volcano(result_of("contrast"))
    for x, text in ((0.4, "one"), (0.41, "two"), (0.99, "off the edge")):
        figure.text(x, 0.5, text)
    assert faults(figure) == ["off the edge", ("one", "two")]


def test_names_are_drawn_as_they_are():
    assert {SCRIPT, FORMULA, LONG} <= set(texts(report.oncoplot(result_of("collaborate"), A)))
    assert {IMAGE, "$b_^$"} <= set(texts(report.top_models(result_of("fit"))))


def tiny(rows, tumours):
    columns = ["Tumor_Sample_Barcode", "Hugo_Symbol", "Variant_Classification"]
    sets = {"first": ["AA", "BB"], "second": ["BB", "CC"]}
    samples = [f"T{number}" for number in range(tumours)]
    return mudpath.enrich(pd.DataFrame(rows, columns=columns), sets, samples=samples, **QUICK)


def cells(axes, row, tumours):
    """The colour of each tumour in one row of an oncoplot."""
    (y,) = {text.get_position()[1] for text in axes.texts if text.get_text() == row}
    shapes = [shape for shape in axes.get_children() if isinstance(shape, PathPatch)][::-1]
    return [
        next(to_hex(s.get_facecolor()) for s in shapes if s.get_path().contains_point((x + 0.5, y)))
        for x in range(tumours)
    ]


def test_the_oncoplot_shows_each_mutation_in_its_cell():
    result = tiny(
        [
            ("T1", "AA", "Missense_Mutation"),
            ("T2", "BB", "Nonsense_Mutation"),
            ("T3", "AA", "Missense_Mutation"),
            ("T3", "AA", "Frame_Shift_Del"),
            ("T3", "CC", "Missense_Mutation"),
            ("T4", "CC", "Silent"),
        ],
        5,
    )
    _, matrix, _ = report.oncoplot(result, pathways=["first", "second"]).axes
    blank, pale = style.BLANK, "#a9cfe8"
    # Tumours T3, T2, T1, then the two without a non-synonymous mutation.
    assert cells(matrix, "AA", 5) == [style.INK, blank, style.GREEN, blank, blank]
    assert cells(matrix, "BB", 5) == [blank, style.RED, blank, blank, blank]
    assert cells(matrix, "CC", 5) == [style.GREEN, *[blank] * 4]
    assert cells(matrix, "first", 5) == [*[style.BLUE] * 3, blank, blank]
    assert cells(matrix, "second", 5) == [style.BLUE, pale, *[blank] * 3]
    assert cells(matrix, "Both", 5) == [*[style.ORANGE] * 2, *[blank] * 3]


def test_a_matrix_of_ones_is_not_called_missense():
    matrix = pd.DataFrame([[1, 0, 1], [0, 1, 1]], ["AA", "BB"], ["T1", "T2", "T3"])
    drawn = texts(report.oncoplot(mudpath.enrich(matrix, {"first": ["AA", "BB"]}, **QUICK)))
    assert "Mutated" in drawn and "Missense" not in drawn


def test_a_graph_without_a_diagram_joins_families_and_keeps_links():
    result = result_of("collaborate")
    genes = result.pathways[LONG].genes[:8]
    # Four genes in a clique around the fifth, a sixth that hangs on that, and a pair apart.
    edges = np.array([*combinations(range(5), 2), (4, 5), (6, 7)])
    plain = replace(result, pathways={LONG: Pathway(LONG, LONG, genes, edges)})
    axes = report.pathway_graph(plain, LONG).axes[0]
    names = {text.get_text() for text in axes.texts}
    assert [name[-3:] for name in names - set(genes[4:])] == [" +3"] and len(names) == 5
    assert len(axes.collections[0].get_segments()) == 3


def test_the_oncoplot_ends_with_the_groups_coverage():
    result = result_of("collaborate")
    matrix = report.oncoplot(result, A).axes[1]
    tumours = (result.subtypes == A).sum()
    assert cells(matrix, "All 3", tumours).count(style.ORANGE) == result.steps(A)["tumours"].min()


@pytest.mark.parametrize("tumours", [1, 30, 3000])
def test_the_oncoplot_fits_a_page_at_any_number_of_tumours(tumours):
    genes = np.random.default_rng(0).choice(["AA", "BB", "CC"], tumours)
    result = tiny([(f"T{n}", gene, "Missense_Mutation") for n, gene in enumerate(genes)], tumours)
    figure = report.oncoplot(result)
    assert faults(figure) == []
    assert figure.get_figwidth() < 7.6


def test_only_steps_beyond_chance_are_filled():
    result = result_of("collaborate")
    steps = result.steps(A)
    assert steps["beyond_chance"].any()
    (axes,) = (one for one in report.group_steps(result).axes if one.get_title("left") == A)
    points = axes.collections[-1]
    np.testing.assert_allclose(points.get_offsets(), steps[["step", "mcr"]])
    filled = [to_hex(colour) != "#ffffff" for colour in points.get_facecolor()]
    assert filled == steps["beyond_chance"].tolist()


def test_enrichment_that_rests_on_one_gene_is_told_apart():
    result = result_of("collaborate")
    table = result.enrichment[result.enrichment["subtype"] == A].head(3)
    table = table.assign(q=[0.01, 0.01, 0.2], p_without_top_gene=[0.01, 0.3, 0.01])
    only = replace(result, enrichment=table, subtypes=result.subtypes[result.subtypes == A])
    points = report.top_enriched(only).axes[0].collections[-1]
    assert list(map(to_hex, points.get_facecolor())) == [style.BLUE, style.RED, style.GREY]


def test_the_upset_plot_counts_each_combination():
    result = result_of("collaborate")
    enriched = result.enrichment["rank"] <= np.where(result.enrichment["subtype"] == A, 7, 8)
    table = result.enrichment.assign(q=np.where(enriched, 0.01, 1))
    first, second = (set(rows["pathway"]) for _, rows in table[enriched].groupby("subtype"))
    bars = report.shared_pathways(replace(result, enrichment=table)).axes[0].patches
    expected = [len(part) for part in (first & second, first - second, second - first) if part]
    assert [bar.get_height() for bar in bars] == sorted(expected, reverse=True)


def test_a_graph_follows_its_diagram_and_joins_the_genes_of_one_box():
    result = result_of("collaborate")
    genes = result.pathways[LONG].genes[:4]
    positions = dict(zip(genes, [(0, 0), (900, 0), (900, 600), (900, 600)], strict=True))
    drawn = Pathway(LONG, LONG, genes, np.array([[0, 1], [1, 2], [1, 3]]), positions)
    axes = report.pathway_graph(replace(result, pathways={LONG: drawn}), LONG).axes[0]
    places = {text.get_text(): text.get_position() for text in axes.texts}
    (family,) = (name for name in places if name.endswith(" +1"))
    (left, top), (right, level), (below, bottom) = (places[n] for n in (*genes[:2], family))
    assert left < right == below and top == level < bottom
    assert axes.yaxis_inverted()
    assert len(axes.collections[0].get_segments()) == 2


def test_a_genes_stripes_are_its_scores_in_the_subtypes():
    result = result_of("collaborate")
    members = result.members[result.members["pathway"] == LONG]
    gene = members.loc[members["log_score"].idxmax(), "gene"]
    alone = members[(members["gene"] != gene) | (members["subtype"] == A)]
    axes = report.pathway_graph(replace(result, members=alone), LONG).axes[0]
    stripes = [c for c in axes.collections if isinstance(c, PolyCollection)][1].get_facecolor()
    assert axes.texts[0].get_text().split()[0] == gene
    darkest = to_hex(style.HEAT(1.0))
    assert list(map(to_hex, stripes[:2])) == [
        darkest if subtype == A else style.BLANK for subtype in sorted(SUBTYPES.values())
    ]


def test_only_drivers_are_drawn_and_the_known_ones_are_marked():
    result = result_of("fit")
    drivers = result.drivers.query("alteration == 'mutation'").head(3)
    drivers = drivers.assign(known_driver=[False, True, True], driver=[True, True, False])
    figure = report.top_drivers(replace(result, drivers=drivers))
    first, _, failed = drivers["gene"] + " mutation"
    assert {first, str(drivers["tumours"].iloc[0]), "Known driver"} <= set(texts(figure))
    assert failed not in texts(figure)
    assert figure.axes[0].lines[1].get_ydata().tolist() == [1]


def test_a_models_figure_shows_its_held_out_predictions_and_curve():
    result = result_of("fit")
    curve, scatter, _ = report.model_detail(result, IMAGE).axes
    np.testing.assert_array_equal(scatter.lines[1].get_xdata(), result.scores.loc[IMAGE])
    np.testing.assert_array_equal(scatter.lines[1].get_ydata(), result.held_out.loc[IMAGE])
    x, errors = curve.lines[0].get_xydata().T
    assert curve.lines[1].get_xdata()[0] == pytest.approx(x[errors.argmin()])


def test_the_sources_of_a_difference_add_up_to_its_bar():
    bars, sources, _ = report.differences(result_of("contrast")).axes
    widths = [bar.get_width() for bar in bars.patches]
    parts = sources.collections[0].get_array().reshape(len(widths), -1)
    np.testing.assert_allclose(parts.sum(axis=1), widths)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: report.oncoplot(result_of("collaborate")), "Name one of the subtypes"),
        (lambda: report.oncoplot(result_of("collaborate"), "Z"), "no subtype Z"),
        (lambda: report.oncoplot(result_of("collaborate"), A, []), "no pathway to draw"),
        (lambda: report.pathway_graph(result_of("collaborate"), "Z"), "no pathway Z"),
        (lambda: report.model_detail(result_of("fit"), "Z"), "no pathway Z"),
        (lambda: report.tumour_profile(result_of("predict"), "Z"), "no tumour Z"),
    ],
)
def test_what_is_not_in_the_result_is_refused(draw, message):
    with pytest.raises(mudpath.MudpathError, match=message):
        draw()


def test_the_users_settings_neither_change_nor_change_the_figure(tmp_path):
    result = result_of("contrast")
    result.save(tmp_path / "plain")
    theirs = {"text.usetex": True, "font.size": 30, "axes.facecolor": "k", "savefig.bbox": "tight"}
    theirs |= {"figure.constrained_layout.use": True, "figure.facecolor": "k", "axes.grid": True}
    with matplotlib.rc_context(theirs):
        before = matplotlib.rcParams.copy()
        result.save(tmp_path / "theirs")
        result.figures["volcano"].savefig(tmp_path / "own.pdf")
        assert dict.__eq__(matplotlib.rcParams, before)
    for name in ("report.html", "figures/volcano.svg", "figures/volcano.png"):
        assert (tmp_path / "theirs" / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()


def test_a_figure_shows_in_a_notebook_and_can_be_pickled():
    figure = report.pathway_graph(result_of("collaborate"), LONG)
    assert pickle.loads(pickle.dumps(figure))._repr_png_().startswith(b"\x89PNG")
