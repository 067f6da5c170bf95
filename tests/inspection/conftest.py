import json
from types import SimpleNamespace

import pytest
from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.models.conversation import Completion
from sightcheck.verifier.verdict import Verdict


class Actor:
    """Gives its replies in order, whatever the schema says, and then the last one again."""

    batch_size, concurrency = 1, 1

    def __init__(self, *replies, name="large", sees=lambda photo, probe: 0.5):
        self.replies, self.identity, self.sees = replies, {"name": name}, sees
        self.calls, self.probes = [], []

    def complete(self, conversations, max_tokens, schema=None):
        [[message]] = conversations
        pictures = [part.name for part in message.parts if not isinstance(part, str)]
        text = "".join(part for part in message.parts if isinstance(part, str))
        reply = self.replies[min(len(self.calls), len(self.replies) - 1)]
        self.calls.append(SimpleNamespace(parts=message.parts, pictures=pictures, text=text, schema=schema))
        reply = reply(self.calls[-1]) if callable(reply) else reply
        return [
            Completion(
                reply if isinstance(reply, str) else json.dumps(reply), False, 1, 1, 64 * len(pictures)
            )
        ]

    def chance_of_yes(self, conversations):
        asked = [(message.parts[0].name, message.parts[1]) for [message] in conversations]
        self.probes += asked
        return [(self.sees(*pair), Completion("", False, 1, 1, 64)) for pair in asked]

    @staticmethod
    def look(action, *photos, notes=""):
        named = {"photos": list(photos)} if action == "COMPARE" else {"photo": photos[0]}
        return {"notes": notes, "step": {"action": action, **named}}

    @staticmethod
    def respond(*photos, rating=6, shows="", answer="It is cracked."):
        citations = [{"photo": photo, "shows": shows} for photo in photos]
        return {
            "notes": "",
            "step": {"action": "RESPOND", "answer": answer, "citations": citations, "rating": rating},
        }

    @staticmethod
    def offered(call):
        """By action, the photos that the call's schema allows."""

        def names(schema):
            if "enum" in schema:
                return schema["enum"][0] if schema["type"] == "array" else schema["enum"]
            if schema.get("maxItems") == 0:
                return []
            return names(schema.get("items") or schema["properties"]["photo"])

        step = call.schema["properties"]["step"]
        fields = [branch["properties"] for branch in step.get("anyOf", [step])]
        return {
            one["action"]["enum"][0]: names(one.get("photo") or one.get("photos") or one["citations"])
            for one in fields
        }


class Doubter:
    def __init__(self, *disputed):
        self.disputed, self.claims = disputed, []

    def check_all(self, image, claims):
        self.claims += [(image.name, claim) for claim in claims]
        ok = image.name not in self.disputed
        return [Verdict(ok, 0.9, () if ok else (Box(0.1, 0.2, 0.3, 0.4),)) for _ in claims]


@pytest.fixture
def actor():
    return Actor


@pytest.fixture
def doubter():
    return Doubter


@pytest.fixture
def inspector_of(tmp_path):
    """An inspector of photos 0.png, 1.png and so on, each linked to the next. `texts` describe some."""
    from sightcheck.inspection.graph import Edge, Node, SceneGraph
    from sightcheck.inspection.inspector import Inspector
    from sightcheck.inspection.photos import Photos

    def make(model, count=8, texts=None, **options):
        (site := tmp_path / "site").mkdir(exist_ok=True)
        names = [f"{number}.png" for number in range(count)]
        Image.new("RGB", (4, 4)).save(site / names[0])
        for name in names[1:]:
            (site / name).write_bytes((site / names[0]).read_bytes())
        texts = {"0.png": "A cracked pier."} if texts is None else texts
        nodes = {
            name: Node(name, "", texts.get(name, "A wide river with trees."), (Edge(after, "next to"),))
            for name, after in zip(names, [*names[1:], names[0]], strict=True)
        }
        photos = Photos({name: site / name for name in names}, site)
        return Inspector(photos, model=model, graph=SceneGraph(nodes), **options)

    return make
