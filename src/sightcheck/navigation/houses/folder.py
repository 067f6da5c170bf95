"""Generated houses on disk, with their episodes in Habitat's files."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from sightcheck.core.files import atomic_folder, write_json
from sightcheck.core.generated import STAMP, lies_in_stamped, require_count, require_empty
from sightcheck.core.progress import track
from sightcheck.navigation.episodes import Episode, write_episodes
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.plans import draw_house
from sightcheck.navigation.houses.routes import routes
from sightcheck.navigation.houses.searches import searches
from sightcheck.navigation.houses.site import Site

FORMAT_KEY, FORMAT = "sightcheck_houses", 1
EPISODES = {
    "object": Path("object", "object.json.gz"),
    "instruction": Path("instruction", "instruction.json.gz"),
}
MOST_HOUSES, MOST_EPISODES = 1000, 100
TWO_FLOORS = 4  # one house in this many


def write_houses(folder: Path, houses: int, episodes_each: int, seed: int) -> None:
    """`episodes_each` of both kinds in every house. More of either leaves the first ones as they were."""
    require_count(houses, "houses", MOST_HOUSES)
    require_count(episodes_each, "episodes a house", MOST_EPISODES)
    require_empty(folder)
    episodes: dict[str, list[Episode]] = {kind: [] for kind in EPISODES}
    with atomic_folder(folder) as draft:
        for site in (Site(house, name) for name, house in series("house", houses, seed)):
            site.house.write(draft / site.file)
            for kind, endless in (("object", searches), ("instruction", routes)):
                episodes[kind] += islice(endless(site, Random(f"{site.name} {kind}")), episodes_each)
        for kind, path in EPISODES.items():
            write_episodes(draft / path, episodes[kind])
        write_json(
            draft / STAMP, {FORMAT_KEY: FORMAT, "seed": seed, "houses": houses, "episodes": episodes_each}
        )


def series(title: str, count: int, seed: int) -> Iterator[tuple[str, House]]:
    """A house depends on its name alone, so two series or two seeds share none."""
    for number in track(range(1, count + 1), "Building houses"):
        name = f"{title}-{seed}-{number:03}"
        yield name, draw_house(Random(name), floors=2 if number % TWO_FLOORS == 2 else 1)


def is_generated(path: Path) -> bool:
    """Of such a folder, or anything in it."""
    return lies_in_stamped(path, FORMAT_KEY)
