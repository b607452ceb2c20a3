"""Example tables and the logo. CREDITS.md beside this file gives their sources and licences in full."""

from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).parent
LOGO = _FOLDER / "logo.svg"


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    credit: str
    path: Path
    outcome: str
    """A column whose causes are worth asking for."""
    tiers: tuple[tuple[str, ...], ...] = ()
    """What anyone knows of the order in time. The dashboard starts with it stated, and says so."""


EXAMPLES = {
    "penguins": Example(
        "Penguins",
        "Species, sex and body measurements of 344 penguins in Antarctica.",
        "Gorman and Palmer Station LTER; Horst, Hill and Gorman (2020). CC0.",
        _FOLDER / "examples" / "penguins.csv",
        "body_mass_g",
        (
            ("species", "sex", "island", "year"),
            ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        ),
    ),
    "cars": Example(
        "Cars and their fuel economy",
        "Engine, weight and miles per gallon of 392 car models from 1970 to 1982.",
        "Quinlan (1993), UCI Machine Learning Repository. CC BY 4.0.",
        _FOLDER / "examples" / "cars.csv",
        "mpg",
    ),
    "sachs": Example(
        "Protein signalling",
        "Eleven signalling molecules measured in 853 human immune cells.",
        "Sachs et al. (2005), as shipped in the Causal Discovery Toolbox (MIT licence).",
        _FOLDER / "examples" / "sachs.csv",
        "Erk",
    ),
}
