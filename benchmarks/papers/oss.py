"""Sections 4.1 to 4.4 of the OSS paper."""

import numpy as np
import pandas as pd

import causeboard as cb
from benchmarks import figures
from causeboard.simulation.presets import PRESETS

ALPHA = 0.001
ROWS, BATCH_ROWS = 300_000, 2000


def published_oss(simulation, batch_rows=BATCH_ROWS, **settings):
    frame = simulation.frame.drop(columns=simulation.environment or [])
    return cb.find_causes(frame, "Y", method="oss-published", batches=len(frame) // batch_rows, **settings)


def published_icp(simulation):
    return cb.find_causes(simulation.frame, "Y", method="icp", environment=simulation.environment, test="published")


def theta_histograms(options):
    """Figures 3, 5 and 6. `worst bias` is over all columns, and is also given in standard errors."""
    cases = {
        "Figure 3: square, ridge": ("square", 50, 1000, "linear"),
        "Figure 5: tanh, ridge": ("tanh", 50, 1000, "linear"),
        "Figure 5: tanh, kernel ridge": ("tanh", 50, 1000, "kernel-ridge"),
        "Figure 6: ten variables, ridge": ("ten", 150, 2000, "linear"),
    }
    panels, rows = {}, []
    for title, (preset, batches, size, learner) in cases.items():
        simulation = PRESETS[preset].model().sample(batches * size, shuffle=False)
        result = published_oss(simulation, size, learner=learner)
        draws = pd.DataFrame(result.findings.details["theta_draws"], columns=result.findings.evidence["variable"])
        true = pd.Series({name: simulation.truth.theta_of(name, "Y") for name in draws})
        bias = (draws.mean() - true).abs()
        panels[title] = draws, true
        rows.append(
            {
                "figure": title,
                "mean θ of the causes": ", ".join(f"{mean:.3f}" for mean in draws.mean()[true != 0]),
                "worst bias": bias.max(),
                "in errors": (bias / draws.sem()).max(),
                "found": _names(result),
            }
        )
    figures.histograms(panels, options.figures, "papers-theta")
    return pd.DataFrame(rows)


def against_icp(options):
    """Table 1: how many runs give each answer."""
    rows = []
    for experiment in (1, 2, 3):
        for run in range(options.runs or 5):
            simulation = PRESETS[f"ten-{experiment}"].model().sample(ROWS, 10 * run + experiment)
            for method, fit in (("OSS", published_oss), ("ICP", published_icp)):
                rows.append({"experiment": experiment, "method": method, "found": _names(fit(simulation))})
    return pd.DataFrame(rows).value_counts(sort=False).reset_index(name="runs")


def random_graphs(options):
    """Section 4.3, which gives no number of rows. False causes are counted per true one."""
    rows = []
    for preset in ("random-20", "random-30"):
        counts = []
        for seed in range(options.runs or 200):
            simulation = PRESETS[preset].model(seed).sample(10 * BATCH_ROWS, seed)
            found, true = set(published_oss(simulation).parents(ALPHA)), set(simulation.truth.parents("Y"))
            counts.append((len(found & true), len(found - true), len(true)))
        hits, false, true = np.sum(counts, axis=0)
        rows.append({"graphs": preset, "true": true, "recall": hits / true, "false": false, "per true": false / true})
    return pd.DataFrame(rows)


def hidden_confounder(options):
    """Table 2 and Figure 9."""
    simulation = PRESETS["hidden"].model().sample(2_500_000, shuffle=False)
    oss, icp = (
        result.table(ALPHA).set_index("variable").sort_index()
        for result in (published_oss(simulation, 25_000), published_icp(simulation))
    )
    true = [simulation.truth.theta_of(name, "Y") for name in oss.index]
    columns = {"true θ": true, "OSS θ": oss["theta"], "OSS p": oss["p_value"], "ICP p": icp["p_value"]}
    return pd.DataFrame(columns).reset_index()


def _names(result):
    return " ".join(sorted(result.parents(ALPHA))) or "none"
