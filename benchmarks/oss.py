"""How often OSS names the true causes under its default settings.

python -m benchmarks.oss [DATA_FOLDER] [--runs 200] [--only NAME ...]
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import causeboard as cb
from benchmarks.models import SHAPES, assorted_noise, simulate, unit
from causeboard.parallel import run_each
from causeboard.progress import Progress

ROWS, COLUMNS = 2000, 20


def outcome_last(seed, curved=False, growing=False):
    """Four causes among candidates that have nonlinear links and assorted noise."""
    frame, _ = simulate("mixed", seed, COLUMNS - 1, ROWS)
    rng = np.random.default_rng(seed)
    causes = list(frame.columns[:4])
    slopes = rng.choice([-1, 1], 4) * rng.uniform(0.3, 1, 4)
    shapes = list(SHAPES.values())[1:] if curved else [SHAPES["straight"]] * 4
    noise = assorted_noise(rng, ROWS) * (np.exp(0.6 * frame[causes[0]].clip(-2, 2)) if growing else 1)
    frame["y"] = (
        sum(slope * unit(shape(frame[cause])) for slope, shape, cause in zip(slopes, shapes, causes, strict=True))
        + noise
    )
    result = cb.find_causes(frame, "y", outcome_is_last=True, seed=seed)
    counts = _against(result.parents(), causes)
    if not curved:
        table = result.table().set_index("variable").loc[causes]
        counts["covered"] = ((table["ci_low"] <= slopes) & (slopes <= table["ci_high"])).sum()
    return counts


def outcome_in_the_middle(seed, kind):
    frame, truth = simulate(kind, seed, COLUMNS, ROWS)
    outcome = np.random.default_rng(seed).choice(np.flatnonzero(truth.any(axis=0) & truth.any(axis=1)))
    found = [int(name) for name in cb.find_causes(frame, str(outcome), seed=seed).parents()]
    causes = np.flatnonzero(truth[:, outcome])
    apart = ~(truth | truth.T | np.eye(COLUMNS, dtype=bool))
    colliding = [cause for cause in causes if apart[cause, causes].any()]
    return _against(found, causes) | {
        "effects": truth[outcome, found].sum(),
        "colliding": len(colliding),
        "colliding found": len(set(colliding) & set(found)),
    }


def yes_or_no(seed):
    rng = np.random.default_rng(seed)
    frame, _ = simulate("mixed", seed, COLUMNS - 4, ROWS)
    causes = {name: assorted_noise(rng, ROWS) for name in "abc"}
    odds = sum(rng.choice([-1, 1]) * rng.uniform(0.6, 1.4) * values for values in causes.values())
    frame = frame.assign(**causes, y=np.where(rng.random(ROWS) < expit(odds), "yes", "no"))
    return _against(cb.find_causes(frame, "y", seed=seed).parents(), causes)


def wide(seed):
    frame, _ = simulate("mixed", seed, 299, 200)
    rng = np.random.default_rng(seed)
    causes = list(frame.columns[:5])
    frame["y"] = frame[causes] @ (rng.choice([-1, 1], 5) * rng.uniform(0.8, 1.2, 5)) + assorted_noise(rng, 200)
    return _against(cb.find_causes(frame, "y", outcome_is_last=True, seed=seed).parents(), causes)


def _against(found, causes):
    right = len(set(found) & set(causes))
    return {"runs": 1, "right": right, "found": len(found), "causes": len(causes), "false runs": len(found) > right}


CASES = {
    "linear": outcome_last,
    "curved": partial(outcome_last, curved=True),
    "growing-noise": partial(outcome_last, curved=True, growing=True),
    "middle": partial(outcome_in_the_middle, kind="mixed"),
    "middle-gaussian": partial(outcome_in_the_middle, kind="linear-gaussian"),
    "yes-no": yes_or_no,
    "wide": wide,
}
RATES = {
    "runs with a false cause": ("false runs", "runs"),
    "precision": ("right", "found"),
    "recall": ("right", "causes"),
    "interval coverage": ("covered", "causes"),
    "effects among causes": ("effects", "found"),
    "recall at colliders": ("colliding found", "colliding"),
}


def rates(case, seeds):
    totals = pd.DataFrame(run_each(CASES[case], seeds, Progress())).sum()
    return {name: totals[part] / totals[whole] for name, (part, whole) in RATES.items() if part in totals}


def real_tables(folder):
    sensors = ["current", "ir_1", "ir_2", "ir_3", "vis_1", "vis_2", "vis_3", "angle_1", "angle_2"]
    for name, outcomes in {"concrete": ["strength"], "light_tunnel": sensors}.items():
        frame, truth = (cb.read_table(folder / name / file) for file in ("data.csv", "truth.csv"))
        for outcome in outcomes:
            table = cb.find_causes(frame, outcome).table()
            causes = set(truth.loc[truth["effect"] == outcome, "cause"])
            named = {role: set(table.loc[table["role"] == role, "variable"]) for role in ("cause", "open", "effect")}
            print(
                f"{name}, {outcome}: {len(named['cause'] & causes)} of {len(causes)} causes found, "
                f"{len(named['open'] & causes)} left open, {len(named['effect'] & causes)} called effects; "
                f"false causes: {sorted(named['cause'] - causes)}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", nargs="*", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    for case in options.only:
        found = rates(case, range(options.first_seed, options.first_seed + options.runs))
        print(f"{case}:", ", ".join(f"{name} {rate:.3f}" for name, rate in found.items()), flush=True)
    if options.data:
        real_tables(options.data)


if __name__ == "__main__":
    main()
