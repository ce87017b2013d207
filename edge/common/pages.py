"""HTML pages with plots, which need no network and no script: their templates, style and SVG."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jinja2
import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from edge.common.terminal import printable

WIDTH_IN = 10.0
INK, FAINT, ALARM = "#1f2933", "#66717d", "#b3261e"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
CONDITION_COLOURS = {
    "empathetic": "#0072b2",
    "compassionate": "#009e73",
    "mirror": "#cc79a7",
    "neutral": "#d58f00",
}


def rendered(
    package: str, filters: Mapping[str, Callable[..., object]], **context: Any
) -> Iterator[str]:
    """The package's page.html, a piece at a time. Its filters may draw figures."""
    pages = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(p, ".") for p in (package, __package__)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= filters
    with _styled():
        yield from pages.get_template("page.html").generate(context)


@contextmanager
def _styled() -> Iterator[None]:
    """A style in which text stays text."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        # The browser draws the letters, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        matplotlib.rcdefaults()  # A user's own settings could hand the text to TeX.
        matplotlib.rcParams.update(
            {
                "text.parse_math": False,
                "svg.fonttype": "none",
                "svg.hashsalt": "affectd",
                "font.size": 8.5,
                "text.color": INK,
                "axes.edgecolor": "#b8c0c8",
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.formatter.useoffset": False,
                "xtick.color": FAINT,
                "ytick.color": FAINT,
            }
        )
        yield


def inline(figure: Figure) -> Markup:
    """matplotlib escapes the text in it."""
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])


def shortened(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "…" if most > 2 else ""
