"""Build the sdist and, from it, the wheel. Install that outside the checkout, and use it as a stranger would.

python tests/check_install.py            # borrows this environment's libraries, so it takes seconds
python tests/check_install.py --fresh    # installs every dependency too
python tests/check_install.py --fresh git+file:///path/to/checkout
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ["engine/causeboard", "dashboard/causeboard_app", "assets/causeboard_assets"]
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build_wheel(folder):
    output(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    sources = {
        path.relative_to((ROOT / package).parent).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    described = {name for name in packed if ".dist-info/" in name}
    assert sources == packed - described, f"The wheel and the sources differ in {sources ^ (packed - described)}"
    assert "causeboard/py.typed" in packed
    assert {"LICENSE", "THIRD_PARTY.md"} <= {Path(name).name for name in described}
    return wheel


def install(requirement, home, fresh):
    """The folder of the new environment's programs."""
    venv.create(home)
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    libraries = ["--constraint", ROOT / "constraints.txt"] if fresh else ["--no-deps"]
    output(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *libraries, requirement)
    if not fresh:
        # Python ignores the .pth files of a folder added this way, so the checkout stays out of reach.
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return paths["scripts"]


def check_command_line(python, causeboard, home):
    code = "import causeboard_assets as assets; print(assets.EXAMPLES['cars'].path)"
    example = Path(output(python, "-c", code).strip())
    assert example.is_relative_to(home), f"The example came from {example}"
    files = ["graph.png", "report.html", "saved.causeboard"]
    found = json.loads(output(causeboard, "graph", example, "--json", *(f"--out={name}" for name in files)))
    assert {"weight", "mpg"} in [{edge["source"], edge["target"]} for edge in found["edges"]]
    assert json.loads(output(causeboard, "show", "saved.causeboard", "--json")) == found
    assert "vis-network" in Path("report.html").read_text("utf-8")


def check_dashboard(causeboard):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert program, "This check needs Chromium or Chrome on the PATH."
    with subprocess.Popen([causeboard, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://[\d.]+:\d+", server.stdout.readline())[0]
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=program).new_page()
                page.goto(address, timeout=120_000)
                expect(page.locator(".canvas canvas")).to_be_visible(timeout=120_000)
                expect(page.locator(".answer")).to_have_css("font-weight", "600")
                expect(page.locator(".answer")).to_contain_text("direct")
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("requirement", nargs="?", help="what to install in place of a newly built wheel")
    parser.add_argument("--fresh", action="store_true", help="install the dependencies too")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        home = Path.cwd() / "environment"
        programs = install(arguments.requirement or build_wheel(Path.cwd()), home, arguments.fresh)
        python, causeboard = (shutil.which(name, path=programs) for name in ("python", "causeboard"))
        check_command_line(python, causeboard, home)
        check_dashboard(causeboard)
    print("Installed outside the checkout, the command line and the dashboard both work.")


if __name__ == "__main__":
    main()
