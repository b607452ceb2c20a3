import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from causeboard_app.cli import main


@pytest.fixture
def frame():
    """dose → yield → price, beside an unrelated column."""
    rng = np.random.default_rng(0)
    dose, noise, more, rain = rng.uniform(-1, 1, (4, 400))
    grown = 2 * dose + noise
    return pd.DataFrame({"dose": dose, "yield": grown, "price": more - grown, "rain": rain})


@pytest.fixture
def run(frame, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds the frame as farm.csv."""
    monkeypatch.chdir(tmp_path)
    frame.to_csv("farm.csv", index=False)

    def running(line, *more):
        status = main([*line.split(), *more])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return running
