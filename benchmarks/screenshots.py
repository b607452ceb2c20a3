"""Photograph the dashboard at 1280 px: `python -m benchmarks.screenshots [--all FOLDER]`.

It writes the README's pictures to assets/screenshots/. With --all, every view in both themes goes to FOLDER.
"""

from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.browser import Analyst, chromium, serving
from causeboard_assets import EXAMPLES

README_PICTURES = Path(__file__).parents[1] / "assets" / "screenshots"
_IN_README = {"causes", "graph", "simulation"}
_TABS = ["Evidence", "θ distributions", "Checks", "What if", "Compare", "Truth", "Data", "Export"]


def scenes(analyst: Analyst) -> Iterator[str]:
    """Walk through the product, stopping at each view with its name."""
    analyst.click_graph("sex", "body_mass_g")
    yield "causes"
    analyst.click_text("Whole graph (KIKO)")
    analyst.run()
    yield "graph"
    analyst.click_text("Simulate")
    analyst.choose("Model", "The diamond")
    analyst.run("Simulate and run")
    analyst.click_graph("w", "x")
    yield "simulation"
    yield _tab(analyst, "Truth") + "-simulated"
    analyst.choose("Method", "KIKO-TL as published")
    analyst.click_text("4 · Settings")
    analyst.run()
    yield _tab(analyst, "Training")
    analyst.click_text("4 · Settings")

    analyst.click_text("Upload")
    analyst.upload("sachs.csv", EXAMPLES["sachs"].path.read_bytes())
    analyst.answer.scroll_into_view_if_needed()
    yield "upload"

    analyst.click_text("Example")
    analyst.choose("Example", "Cars and their fuel economy")
    analyst.await_result(None)
    analyst.click_text("3 · What you know")
    analyst.choose("Cause", "weight")
    analyst.choose("Effect", "mpg")
    analyst.press("Require")
    yield "knowledge"
    analyst.run()
    for tab in _TABS:
        yield _tab(analyst, tab)

    analyst.simulate_random(columns=50)
    for view in ("Graph", "Neighbours", "Matrix"):
        analyst.press(view)
        analyst.answer.scroll_into_view_if_needed()
        yield f"large-{view.lower()}"


def _tab(analyst: Analyst, name: str) -> str:
    analyst.tab(name)
    analyst.page.get_by_role("tablist").evaluate("tabs => tabs.scrollIntoView()")
    return name.lower().replace("θ", "theta").replace(" ", "-")


@click.command(help=__doc__)
@click.option("--all", "folder", type=click.Path(file_okay=False, path_type=Path), help="Where to put every view.")
def main(folder: Path | None) -> None:
    with chromium() as browser, serving() as server:
        for theme in ("light", "dark"):
            analyst = Analyst(browser, server.address, dark=theme == "dark", height=820, scale=1 if folder else 1.5)
            for scene in scenes(analyst.arrive()):
                if folder is None and scene not in _IN_README:
                    break
                analyst.page.mouse.move(0, 0)
                analyst.page.evaluate("document.activeElement.blur()")
                analyst.settle()
                path = (folder or README_PICTURES) / f"{scene}-{theme}.png"
                analyst.page.screenshot(path=path)
                print(path)
            analyst.context.close()


if __name__ == "__main__":
    main()
