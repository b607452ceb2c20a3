"""Results in plain words."""

REASONS = {
    "fit": "The data fit this direction clearly better than the other.",
    "collider": "Two otherwise unrelated causes meet at this effect.",
    "forced": "The other firm arrows leave no other direction.",
    "knowledge": "It follows from what you stated.",
    "assumed": "You stated that the outcome causes no other column.",
    "invariance": "No set of columns without it predicts the outcome alike in every environment.",
    "undecided": "The data cannot tell the direction. Stating what you know would settle it.",
    "confounded": "Neither direction fits. The two may have an unmeasured common cause.",
}
