"""Keeping users' names legible in figures, whatever their script."""

from functools import cache

from anyascii import anyascii
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

DEFAULT_FAMILY = "DejaVu Sans"  # comes with matplotlib
BOXES_FAMILY = "Last Resort"  # has a box for every character


def make_legible(figure: Figure) -> None:
    """Give each text the installed fonts that it needs. A character that none has is spelled in Latin."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if labels != (spelled := list(map(_spelled, labels))):  # an axis rewrites its labels when it is drawn
            axis.set_ticks(axis.get_ticklocs(), spelled)
    for text in figure.findobj(Text):
        text.set_text(_spelled(text.get_text()))
        if others := sorted({*filter(None, map(_family_with, text.get_text()))} - {DEFAULT_FAMILY}):
            text.set_fontfamily([DEFAULT_FAMILY, *others])


def _spelled(text: str) -> str:
    return "".join(each if _family_with(each) else anyascii(each) for each in text)


@cache
def _family_with(character: str) -> str | None:
    if character.isascii():
        return DEFAULT_FAMILY
    upright = [font for font in font_manager.fontManager.ttflist if font.style == "normal"]
    for font in sorted(
        upright, key=lambda font: (font.name != DEFAULT_FAMILY, "Sans" not in font.name, font.name)
    ):
        if BOXES_FAMILY not in font.name and font_manager.get_font(font.fname).get_char_index(ord(character)):
            return str(font.name)
    return None
