import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from causeboard_app.cli import analyse

COMMAND = [sys.executable, "-m", "causeboard_app.cli"]


def test_help_imports_nothing_heavy():
    code = "import sys, causeboard_app.cli as cli; cli.main(['--help']); print(*sys.modules)"
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "what-if" in shown
    assert not {"numpy", "pandas", "streamlit", "rich"} & set(shown.split())


def test_names_are_never_markup_or_escapes(run, frame):
    names = ["[bold]a[/]", "\x1b[2Jb\x07", "c\nd", "温度"]
    frame.set_axis(names, axis="columns").to_csv("farm.csv", index=False)
    for printed in (run("graph farm.csv"), run("inspect farm.csv"), run("causes farm.csv")):
        text = printed.out + printed.err
        assert all(name in text for name in ("[bold]a[/]", r"\x1b[2Jb\x07", r"c\nd"))
        assert "\x1b" not in text
    assert {node["id"] for node in run("graph farm.csv --json").json()["nodes"]} == set(names)


def test_any_console_encoding_will_do(run, frame):
    frame.rename(columns={"dose": "温度"}).to_csv("farm.csv", index=False)
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "graph", "farm.csv"], capture_output=True, env=ascii_only, check=True)
    assert b"alpha = 0.05" in done.stdout
    assert rb"\u6e29\u5ea6" in done.stdout


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*COMMAND, "simulate", "diamond"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_fault_of_ours_is_one_line_too(run, monkeypatch):
    monkeypatch.setattr(analyse, "answer", lambda *arguments: 1 / 0)
    printed = run("graph farm.csv")
    assert (printed.status, printed.err.count("\n")) == (70, 1)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("interrupted", [False, True])
def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_run(run, interrupted):
    screen, terminal = os.openpty()
    line = f"graph farm.csv --json --out graph.gml --workers 1 --resamples {1000 if interrupted else 2}"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = read_until(screen, b"Preparing")
        if interrupted:
            process.send_signal(signal.SIGINT)
        shown += read_until(screen, None)
        printed = process.stdout.read()
    os.close(screen)
    assert b"Preparing the data" in shown
    assert b"Traceback" not in shown
    assert Path("graph.gml").exists() != interrupted
    if interrupted:
        assert (process.returncode, printed) == (130, b"")
        assert b"Cancelled" in shown
    else:
        assert len(json.loads(printed)["edges"]) == 2


def read_until(screen, mark):
    shown = b""
    try:
        while (mark is None or mark not in shown) and (more := os.read(screen, 4096)):
            shown += more
    except OSError:  # Linux's way to say that the other end has closed.
        pass
    return shown
