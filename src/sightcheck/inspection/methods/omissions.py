"""What a small model's search leaves out of its answer, which a reader would take to be complete."""

import re

from sightcheck.inspection.actions import MOST_CITATIONS
from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.methods.guided import MOST_LOOKS
from sightcheck.inspection.methods.search import YES
from sightcheck.inspection.methods.topics import MOST_TOPICS, every_topic
from sightcheck.inspection.trace import Trace

_SAFETY = re.compile(r"\b((un)?safe(ly)?|danger(ous)?|collapse)\b", re.IGNORECASE)


def omissions(trace: Trace, graph: SceneGraph) -> list[str]:
    question, notices = trace.setup.question, []
    if _SAFETY.search(question):
        notices.append("This model cannot judge whether anything is safe. Its answer is neither yes nor no.")
    if len(topics := every_topic(question, graph)) > MOST_TOPICS:
        notices.append(
            f"Only {MOST_TOPICS} of the question's {len(topics)} pairs of place and defect were searched. "
            "Ask about the rest separately."
        )
    looks = [look for turn in trace.turns for look in turn.relevance.items()]
    named = {*trace.citations, *trace.checks}
    if more := list(dict.fromkeys(name for name, chance in looks if chance > YES and name not in named)):
        notices.append(
            f"An answer cites at most {MOST_CITATIONS} photos. The model also said yes of {', '.join(more)}."
        )
    candidates = {name for topic in topics[:MOST_TOPICS] for name in topic.candidates}
    if len(looks) >= MOST_LOOKS and (unseen := candidates - dict(looks).keys()):
        notices.append(
            f"The search stopped before {len(unseen):,} of {len(candidates):,} photos, which may show more."
        )
    return notices
