"""How an inspector's report would put a defect, and how people ask about one."""

from sightcheck.data.bridges.structure import NEW, Damage, Defect, Element

# From the failed (0) to the slightest (7), two ratings to a phrase.
FINDINGS: dict[Damage, tuple[str, ...]] = {
    "cracks": ("cracks that split it open", "wide, branching cracks", "moderate cracks", "hairline cracks"),
    "spalling": (
        "spalling that has broken through the concrete",
        "deep spalling with several exposed bars",
        "moderate spalling with exposed bars",
        "a small area of spalling",
    ),
    "rust": ("rust with large holes", "heavy, widespread rust", "moderate rust", "a small patch of rust"),
    "potholes": (
        "a pothole right through it",
        "a large, deep pothole",
        "a moderate pothole",
        "a small pothole",
    ),
}

SEVERITY = (
    "How severe {be} the {damage} on {element}?",
    "Rate the {damage} on {element}.",
    "How bad {be} the {damage} at {element}?",
    "What is the extent of the {damage} on {element}?",
)
PRESENCE = (
    "Does {element} have {damage}?",
    "{Be} there {damage} on {element}?",
    "Does {element} show any {damage}?",
)
CONDITION = (
    "What is the condition of {element}?",
    "What condition is {element} in?",
    "What rating should {element} get?",
    "Describe the state of {element}.",
)
SEARCH = (
    "Which {kind}s have {damage}?",
    "Where {be} there {damage} on the {kind}s?",
    "On which {kind}s can {damage} be seen?",
)
COMPARISON = (
    "Which is in worse condition, {first} or {second}?",
    "Which needs repair sooner, {first} or {second}?",
    "Is {first} more damaged than {second}?",
)
GROUP = (
    "What is the overall condition of the {kind}s?",
    "Which of the {kind}s is in the worst condition?",
)
LAYOUT = ("How many spans does the bridge have?", "How many spans can be seen in the whole bridge?")


def finding(defect: Defect) -> str:
    return FINDINGS[defect.damage][defect.rating // 2]


def state(element: Element) -> str:
    if element.defects:
        return f"{element.name} has {' and '.join(map(finding, element.defects))}."
    return (
        f"{element.name} has no defects, and {'looks new' if element.rating == NEW else 'is a little dirty'}."
    )


def about(damage: Damage) -> dict[str, str]:
    """The blanks that a question about it fills."""
    be = "are" if damage.endswith("s") else "is"
    return {"damage": damage, "be": be, "Be": be.title()}
