"""Installed fonts for the characters that matplotlib's own font lacks, such as Chinese ones."""

from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

DEFAULT = "DejaVu Sans"


def fonts_for(names: Iterable[str]) -> tuple[list[str], str]:
    """The font families that draw `names`, and a sentence for the characters that none has, or ""."""
    families, missing = _search(frozenset(c for name in names for c in name if c.isprintable()))
    if not missing:
        return list(families), ""
    return list(families), (
        f"No installed font has {missing} of the characters in the names, so they are drawn as boxes. "
        "For Chinese, Japanese or Korean, install a CJK font such as Noto Sans CJK."
    )


@cache
def _search(characters: frozenset[str]) -> tuple[tuple[str, ...], int]:
    # Last Resort claims every character, and draws each as a box.
    installed = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if (font.weight, font.style, font.stretch) == (400, "normal", "normal") and "Last Resort" not in font.name
    }
    families, missing = [], set(characters)
    for family in sorted(installed, key=lambda name: (name != DEFAULT, "Sans" not in name, "Mono" in name, name)):
        try:
            font = FT2Font(installed[family])
        except (OSError, RuntimeError):
            # matplotlib's list outlives a font that is uninstalled.
            continue
        covered = {character for character in missing if font.get_char_index(ord(character))}
        if covered or family == DEFAULT:
            families.append(family)
        missing -= covered
        if not missing:
            break
    return tuple(families), len(missing)
