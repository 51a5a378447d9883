"""The look that all figures share, and their way to a file."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from ivc_tools.errors import IvcError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
SKY, AMBER, GREY, INK = "#56b4e9", "#e69f00", "#7a828a", "#22272e"

IMAGE_FORMATS = ("png", "svg", "pdf")

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b8bec4",
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.constrained_layout.use": True,
    "font.size": 9.5,
    "grid.color": "#eceef0",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "savefig.dpi": 110,
    "svg.hashsalt": "ivc-tools",  # the same figure gives the same file
    "text.color": INK,
    "text.parse_math": False,  # a $ in a speaker's name is a $
    "xtick.color": "#57606a",
    "ytick.color": "#57606a",
}


def render(draw: Callable[[Figure], object], image_format: str = "png") -> bytes:
    """The image file of what `draw` puts on an empty figure."""
    file = io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # from a name in another script
        figure = Figure()
        draw(figure)
        figure.savefig(file, format=image_format)
    return file.getvalue()


def image_format_of(path: str) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in IMAGE_FORMATS:
        endings = ", ".join(f".{each}" for each in IMAGE_FORMATS)
        raise IvcError(f"{path}: no image format that we write; end the name in {endings}")
    return suffix
