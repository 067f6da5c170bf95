import json

import pytest
from PIL import Image

from sightcheck.core.pictures import open_picture
from sightcheck.models.conversation import Completion


class Scripted:
    """Reads the number that a photo holds as its colour, and gives `reply(number)`: fields, or text."""

    batch_size, concurrency = 1, 1

    def __init__(self, reply, name="scripted"):
        self.reply, self.identity, self.seen, self.prompts = reply, {"name": name}, [], set()

    def complete(self, conversations, max_tokens, schema=None):
        return [self.answer(*message.parts) for [message] in conversations]

    def answer(self, photo, prompt):
        red, green, _ = open_picture(photo).getpixel((0, 0))
        reply = self.reply(number := red * 256 + green)
        self.seen.append(number), self.prompts.add(prompt)
        return Completion(reply if isinstance(reply, str) else json.dumps(reply), False, 0, 0)


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def site(tmp_path):
    """A folder of photos. `site.put(name=number)` adds or replaces some."""
    from sightcheck.inspection.graph import graph_for
    from sightcheck.inspection.photos import open_photos

    class Site:
        folder, cache = tmp_path / "site", tmp_path / "cache"

        def put(self, **numbers):
            self.folder.mkdir(exist_ok=True)
            for name, number in numbers.items():
                Image.new("RGB", (4, 4), (*divmod(number, 256), 0)).save(self.folder / f"{name}.png")

        def graph(self, *models, **options):
            return graph_for(open_photos(self.folder), *models, cache=self.cache, **options)

    return Site()
