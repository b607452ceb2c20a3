"""What must be true of the world for an answer to hold, in plain words."""

from causeboard.question import Question

_NO_HIDDEN_CAUSE = (
    "Every common cause of two columns is in the table. One that is missing can create a link, or turn one round."
)
_NO_FEEDBACK = "No column causes itself by way of others: there is no feedback loop."
_NO_CANCELLING = "A real effect shows in the data: two paths do not cancel each other exactly."
_NO_SELECTION = "Rows were not kept or dropped because of their values, and gaps do not hide particular values."
_NOISE = (
    "Each column is a smooth function of its causes plus noise of its own. "
    "Directions that you did not state rest on this."
)
_OUTCOME_LAST = "The outcome causes no other column. If it does, its effects are reported as causes."
_STRAIGHT = "Effects on the outcome are straight lines. A curved one can be missed, or blamed on another column."
_INVARIANCE = (
    "The environments change other columns, and never act on the outcome directly.",
    "In every environment the outcome is the same straight-line function of its causes, with like noise.",
    "Every cause of the outcome that also moves other columns is in the table.",
    "A column that is not named may still be a cause: only those that the environments expose are found.",
)


def assumptions(question: Question) -> tuple[str, ...]:
    settings = question.settings.values()
    if question.method.needs_environment:
        stated = [*_INVARIANCE]
    else:
        direction = _OUTCOME_LAST if settings.get("outcome_is_last") else _NOISE
        stated = [_NO_HIDDEN_CAUSE, _NO_FEEDBACK, direction, _NO_CANCELLING]
    if settings.get("learner") in ("linear", "lasso"):
        stated.append(_STRAIGHT)
    if settings.get("pruning") == "published":
        stated.append("Edges are kept by the paper's rule, which does not bound the chance of a false edge.")
    stated.append(_NO_SELECTION)
    if question.group is None:
        stated.append("Rows do not come in groups, such as several for each patient. If they do, name the group.")
    else:
        stated.append(f"Rows with different values of '{question.group}' are independent of each other.")
    if question.knowledge:
        stated.append("The tiers and edges that you stated are true. They are obeyed even where the data disagree.")
    return tuple(stated)
