import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from mudpath import report
from mudpath.report import payload
from mudpath.report.figures import export
from mudpath.report.figures.layout import clustered, separate, stress_layout
from mudpath.report.figures.text import LONGEST, label, wrapped
from tests.report.cases import SUBTYPES, result_of


def graph(nodes, edges):
    adjacent = np.zeros((nodes, nodes), bool)
    adjacent[tuple(np.transpose(edges))] = True
    return adjacent | adjacent.T


def test_a_chain_is_laid_out_level_and_in_order():
    x, y = stress_layout(graph(8, [(node, node + 1) for node in range(7)])).T
    assert abs(np.sign(np.diff(x)).sum()) == 7
    assert np.ptp(y) < 0.05 * np.ptp(x)


def test_separate_parts_of_a_graph_lie_apart():
    points = stress_layout(graph(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)]))
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    assert distance[:3, 3:].min() > max(distance[:3, :3].max(), distance[3:, 3:].max())


@pytest.mark.parametrize("spread", [0, 1, 5])
def test_boxes_never_overlap(spread):
    random = np.random.default_rng(spread)
    points, sizes = spread * random.random((60, 2)), random.uniform(0.2, 0.7, (60, 2)) * [1, 0.4]
    placed = separate(points, sizes)
    np.testing.assert_array_equal(placed[0], points[0])
    for a, b in combinations(range(60), 2):
        assert (np.abs(placed[a] - placed[b]) >= (sizes[a] + sizes[b]) / 2).any()


@pytest.mark.parametrize("rows", [20, 4100])
def test_like_rows_are_put_together(rows):
    random = np.random.default_rng(0)
    kind = random.integers(2, size=rows)
    order = clustered(10 * kind[:, None] + random.normal(size=(rows, 3)))
    assert sorted(order) == list(range(rows))
    assert np.count_nonzero(np.diff(kind[order])) == 1


@given(st.text(max_size=90))
@settings(derandomize=True, database=None, deadline=None)
def test_any_name_becomes_a_short_line_that_xml_can_hold(name):
    text = label(name)
    etree.Element("text").text = text
    assert len(text) == min(len(name), LONGEST) and "\n" not in text
    assert "".join(wrapped(name, 20).split()) == "".join(text.split())


def test_a_png_keeps_the_colours_of_the_figure():
    figure = report.pair_heat_map(result_of("collaborate"), SUBTYPES["A"])
    image = Image.open(io.BytesIO(export.png(figure)))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    exact = np.asarray(canvas.buffer_rgba())[..., :3].astype(int)
    error = np.abs(np.asarray(image.convert("RGB")) - exact).max(axis=2)
    assert round(image.info["dpi"][0]) == 300
    assert error.max() <= 30 and error.mean() < 0.5
    assert not error[(exact == 255).all(axis=2)].any()


@given(st.floats(1e-299, 1e300), st.integers(1, 5), st.sampled_from([-1, 1]))
@example(1 / 5001, 1, 1)
@example(0.050000001, 1, 1)
@example(0.99999999, 1, -1)
@example(1.4499999e-25, 3, 1)
def test_a_shortened_number_stays_on_its_side_of_a_threshold(size, digits, sign):
    value = sign * size
    short, threshold = payload.shortened(np.array([value]))[0], float(f"{value:.{digits}g}")
    assert (short < threshold, short > threshold) == (value < threshold, value > threshold)
    assert f"{short:.3g}" == f"{value:.3g}" and abs(short / value - 1) < 2e-5
