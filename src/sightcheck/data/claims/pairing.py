"""Find pictures that differ on a topic, and let each make the other's claim false.

Every match gives each of its two pictures one true and one false claim. So neither a claim's words
nor a picture with its editing marks says anything of the label alone. The exception is a number too
high to be claimed, which only refutes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from sightcheck.data.claims.observations import MOST_COUNTED, Kind, Observation, Topic
from sightcheck.data.claims.twins import Sighting, Twins
from sightcheck.data.scenes.kinship import akin

# Position takes two turns, as it has three forms.
TURNS: tuple[Kind, ...] = ("object", "position", "attribute", "count", "position")
MOST_USES = 3
PARTNERS_TRIED = 12
TOPICS_TRIED = 6


def pair_sightings(sightings: Sequence[Sighting], room: Counter[Path], rng: Random) -> Iterator[Twins]:
    """`room` says how many more claims each picture should get."""
    matcher = _Matcher(sightings, room.copy(), rng)
    waiting, idle = list(room), Counter[Path]()
    turn = {picture: rng.randrange(len(TURNS)) for picture in waiting}
    while waiting := [
        picture for picture in waiting if matcher.has_room(picture) and idle[picture] < len(TURNS)
    ]:
        for picture in waiting:
            turn[picture] += 1
            match = matcher.match(picture, TURNS[turn[picture] % len(TURNS)])
            idle[picture] = 0 if match else idle[picture] + 1
            if match:
                for true, false in (match, match[::-1]):
                    if (true.observation.number or 0) <= MOST_COUNTED:
                        yield Twins(true, false)


def _contradict(first: Observation, second: Observation) -> bool:
    arguable = first.answer in second.arguable or second.answer in first.arguable
    return not arguable and not akin(first.answer, second.answer)


def _worth(sighting: Sighting) -> float:
    """Most counts in a picture are of none or one, and teach little about two or three."""
    number = sighting.observation.number
    return 1 if number is None else number**2 + 0.1


def _rivalry(seen: Observation, alike: Sequence[Sighting]) -> float:
    """The weight of another answer: how common it is or, for a count, how near."""
    if seen.number is None:
        return len(alike)
    return (seen.number - int(alike[0].observation.answer)) ** -4


class _Matcher:
    def __init__(self, sightings: Sequence[Sighting], room: Counter[Path], rng: Random) -> None:
        self.room, self.rng = room, rng
        self.uses = Counter[int]()
        self.by_topic: dict[Topic, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
        self.by_picture: dict[tuple[Path, Kind], dict[str, list[Sighting]]] = defaultdict(dict)
        for sighting in sightings:
            self.by_topic[sighting.observation.topic][sighting.observation.answer].append(sighting)
        for sighting in sightings:
            topic = sighting.observation.topic
            if len(self.by_topic[topic]) > 1:
                self.by_picture[sighting.picture, topic.kind].setdefault(topic.form, []).append(sighting)

    def has_room(self, picture: Path) -> bool:
        return self.room[picture] > 0

    def match(self, picture: Path, kind: Kind) -> tuple[Sighting, Sighting] | None:
        forms = list(self.by_picture[picture, kind].values())
        if not forms or not self.has_room(picture):
            return None
        for _ in range(TOPICS_TRIED):
            form = self.rng.choice(forms)
            first = self._freshest(self.rng.choices(form, list(map(_worth, form)), k=3))
            if first and (second := self._partner(first)):
                for sighting in (first, second):
                    self.uses[id(sighting)] += 1
                    self.room[sighting.picture] -= 2
                return first, second
        return None

    def _partner(self, first: Sighting) -> Sighting | None:
        answers = self.by_topic[first.observation.topic]
        others = [group for answer, group in answers.items() if answer != first.observation.answer]
        weights = [_rivalry(first.observation, group) for group in others]
        groups = self.rng.choices(others, weights, k=PARTNERS_TRIED)
        tried = map(self.rng.choice, groups)
        return self._freshest([other for other in tried if _contradict(first.observation, other.observation)])

    def _freshest(self, sightings: Sequence[Sighting]) -> Sighting | None:
        usable = [one for one in sightings if self.uses[id(one)] < MOST_USES and self.has_room(one.picture)]
        return min(usable, key=lambda one: (self.uses[id(one)], -self.room[one.picture]), default=None)
