"""Results in plain words."""

REASONS = {
    "fit": "The data fit this direction clearly better than the other.",
    "collider": "Two otherwise unrelated causes meet at this effect.",
    "forced": "The other firm arrows leave no other direction.",
    "knowledge": "Its direction follows from what was stated beforehand.",
    "assumed": "You stated that the outcome causes no other column.",
    "invariance": "No set of columns without it predicts the outcome alike in every environment.",
    "undecided": "The data cannot tell the direction. Stating what you know would settle it.",
    "confounded": "Neither direction fits. The two may have an unmeasured common cause.",
}

ROLES = {
    "cause": "Directly causes the outcome.",
    "effect": "Is directly caused by the outcome.",
    "co-parent": "Shares an effect with the outcome.",
    "open": "Is directly linked to the outcome, in a direction that the data cannot tell.",
    "none": "Has no significant direct link with the outcome.",
}

COLUMN_HELP = {
    "variable": "The candidate column.",
    "source": "The cause. For an open edge, the column that is earlier in the best guess at the order.",
    "target": "The effect. For an open edge, the column that is later in the best guess at the order.",
    "role": "What the column is to the outcome: cause, effect, co-parent, open or none.",
    "direction": "Firm where the direction is settled, open where the data cannot tell.",
    "undecided": "No link is significant, but the data still allow a standardised effect above 0.1.",
    "strength": "Partial R²: the share that this link explains of what the other columns leave unexplained.",
    "theta": "θ, the straight-line slope: the change in the effect for one unit of the cause.",
    "ci_low": "The lower end of θ's 95% interval.",
    "ci_high": "The upper end of θ's 95% interval.",
    "p_value": "How often data like these would arise with no direct link.",
    "p_adjusted": "The p-value after allowing for the number of links tested. It is what α is compared with.",
    "stability": "The share of refits on half of the rows that have this link.",
    "direction_stability": "The share of refits that have this link as a firm arrow this way round.",
    "reason": "Why the direction is what it is.",
    "curved": "A straight line misses much of the effect, so read its curve and not θ.",
    "required": "You stated that this edge exists, so it is kept at any α.",
    "via": "The effect that a co-parent shares with the outcome.",
    "largest_effect": "The largest effect that the data allow, in standard deviations.",
}
