"""A figure as SVG, whose text stays text, and as PNG for print."""

import io
import re
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from mudpath.report.figures.style import styled

PRINT_DPI = 300

_UNSEEN = 900
"""A lone pixel may be off by 30 of 255, and 100 pixels of one colour by 9."""

_WIDER_FONT, _SHORT_LABEL = 0.25, 6
"""DejaVu Sans and Verdana, stand-ins for Arial, are up to a quarter wider; bold, twice that."""

_FRAME = re.compile(r'width="[^"]*" height="[^"]*" viewBox="[^"]*"')
_PATH_DATA = re.compile(r'<path[^>]*? d="[^"]*"')
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+|\n")
_GROUP_NAME = re.compile(r'<g id="[^"]*"')
_INDENT = re.compile(r">\n\s*<")
_STYLE = re.compile(r'(<(?:path|text|use) [^>]*?)style="([^"]*)"')
_SVG: dict[Any, Any] = {
    "savefig.bbox": None,
    "savefig.facecolor": "auto",
    "savefig.transparent": False,
    "svg.fonttype": "none",
    "svg.image_inline": True,
}


def svg(figure: Figure, name: str) -> tuple[str, float]:
    """The same text at every run, and its width in inches. Each `name` keeps its ids apart."""
    stream, room = io.StringIO(), _room_for_other_fonts(figure)
    with matplotlib.rc_context({**_SVG, "svg.hashsalt": name}):
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(stream, format="svg", dpi=PRINT_DPI, metadata=unsigned)
    text = stream.getvalue()
    text = _INDENT.sub("><", _GROUP_NAME.sub("<g", text[text.index("<svg") :]))
    left, top = 72 * room.x0, 72 * (figure.get_figheight() - room.y1)
    width, height = 72 * room.width, 72 * room.height
    frame = (
        f'width="{width:.1f}pt" height="{height:.1f}pt" style="background: white" '
        f'viewBox="{left:.1f} {top:.1f} {width:.1f} {height:.1f}"'
    )
    text = _FRAME.sub(frame, text, count=1)
    return _PATH_DATA.sub(lambda path: _SPARE_DIGITS.sub("", path[0]), text), room.width


@styled()
def _room_for_other_fonts(figure: Figure) -> Bbox:
    """In inches: the figure, and wherever its long labels would reach in a viewer's wider font."""
    boxes = [figure.bbox]
    for text in figure.findobj(Text):
        if len(text.get_text()) > _SHORT_LABEL and text.get_visible():
            box = text.get_window_extent()
            behind = {"left": 0, "center": 0.5, "right": 1}[text.get_horizontalalignment()]
            wider = _WIDER_FONT * (2 if text.get_fontweight() == "bold" else 1)
            more = wider * np.array([box.width, box.height * (text.get_rotation() > 0)])
            boxes.append(Bbox([box.p0 - behind * more, box.p1 + (1 - behind) * more]))
    return Bbox.union(boxes).transformed(figure.dpi_scale_trans.inverted())


def embedded(drawing: str, prefix: str) -> str:
    """An SVG for a web page, with each of its many repeated styles stated once."""
    classes: dict[str, str] = {}

    def named(match: re.Match[str]) -> str:
        name = classes.setdefault(match[2], f"{prefix}{len(classes)}")
        return f'{match[1]}class="{name}"'

    drawing = _STYLE.sub(named, drawing)
    rules = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    return drawing.replace("</style>", f"{rules}</style>", 1)


def png(figure: Figure, dpi: int = PRINT_DPI) -> bytes:
    """With a palette: plain `savefig` is slower, and its files are over three times the size."""
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.frombuffer(canvas.buffer_rgba(), "<u4")
    # A figure is mostly long runs of one colour, so only each run's first pixel is looked at.
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
    lengths = np.diff(starts, append=len(pixels))
    of_run, colours = pd.factorize(pixels[starts])
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3]
    palette, nearest = _palette(channels, np.bincount(of_run, lengths))
    size = canvas.buffer_rgba().shape[1::-1]
    image = Image.frombytes("P", size, np.repeat(nearest[of_run], lengths).tobytes())
    image.putpalette(palette.ravel().tolist())
    stream = io.BytesIO()
    image.save(stream, "png", dpi=(dpi, dpi), compress_level=2)
    return stream.getvalue()


def _palette(colours: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of the (colours, 3), and the nearest of them to each.

    The worst-served colour is added in turn, common ones counting for more, so that areas keep
    their exact colour. Pillow's own methods tint the white ground or the grey cells.
    """
    channels, weight = colours.T.astype(np.float32), np.sqrt(counts, dtype=np.float32)
    error, nearest = np.full(len(colours), 1e6, np.float32), np.zeros(len(colours), np.uint8)
    chosen: list[int] = []
    while len(chosen) < 256 and (harm := error * weight).max() > _UNSEEN:
        chosen.append(int(harm.argmax()))
        distance = np.square(channels - channels[:, chosen[-1:]]).sum(axis=0)
        nearest[distance < error] = len(chosen) - 1
        error = np.minimum(error, distance)
    return colours[chosen], nearest
