from sightcheck.inspection.graph.questions import CAPTION, READINGS
from sightcheck.models.conversation import Completion

# Replies of the kind that SmolVLM gives. Every other one is empty, and every other yes-or-no answer is no.
REPLIES = {
    "a": {
        READINGS[0]: "BEAM 3.",
        READINGS[1]: 'The sign says "BEAAM 3',
        "Is there metal?": 0.9,
        "Is there a crack?": 0.45,
        "Is it damaged?": 0.9,
    },
    "b": {
        READINGS[0]: 'The word "SUPER" is written.',
        READINGS[1]: 'The sign says "No Smoking"',
        CAPTION: "The image depicts a concrete wall with a",
        "Does the image show a concrete wall?": 0.8,
        "Is it damaged?": 0.6,
    },
    "c": {CAPTION: "The image shows a scene from a movie, specifically a", "Is there rust?": 0.5},
}


class Small:
    batch_size, concurrency = 8, 1

    def __init__(self):
        self.identity = {"name": "SmolVLM-256M-Instruct"}

    def complete(self, conversations, max_tokens, schema=None):
        return [Completion(reply or "", False, 0, 0) for reply in self.replies(conversations)]

    def chance_of_yes(self, conversations):
        return [(reply or 0.1, None) for reply in self.replies(conversations)]

    def replies(self, conversations):
        asked = [message.parts for [message] in conversations]
        return [REPLIES[photo.stem].get(text.removesuffix(" Answer yes or no.")) for photo, text in asked]


def test_a_small_models_reply_counts_only_when_a_second_question_bears_it_out(site):
    site.put(a=0, b=1, c=2)
    graph = site.graph(Small())
    assert [node.text for node in graph.nodes.values()] == [
        "Shows metal. Marked BEAM 3. Damage: cracks.",
        "A concrete wall. Damage: of some kind.",
        "",
    ]
    assert "1 of 3 photos (c.png)" in graph.notices[0] and len(graph.reachable("c.png")) == 3


def test_the_fallback_takes_the_photos_in_which_a_small_model_recognises_nothing(site, scripted):
    site.put(a=0, b=1, c=2)
    graph = site.graph(Small(), strong := scripted(lambda _: {"subject": "weir", "scene": "A dry weir."}))
    assert strong.seen == [2] and graph.nodes["c.png"].text == "A dry weir."
