"""Three files of the vega-datasets package, repeated to size."""

import json
import random
from collections.abc import Iterator

from bench.workloads.notation import Fields
from bench.workloads.workload import Workload
from testbed.packages import VEGA_DATASETS


def _repeated(name: str, records: int) -> Iterator[str]:
    """In a new order each time, so that no codec finds a period."""
    data = json.loads((VEGA_DATASETS.folder() / f"data/{name}.json").read_text())
    rows = data["features"] if isinstance(data, dict) else data
    lines = [json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows]
    rng = random.Random(records)
    for done in range(0, records, len(lines)):
        yield from lines[: records - done]
        rng.shuffle(lines)


def flights(records: int) -> Iterator[str]:
    return _repeated("flights-200k", records)


def movies(records: int) -> Iterator[str]:
    return _repeated("movies", records)


def earthquakes(records: int) -> Iterator[str]:
    return _repeated("earthquakes", records)


def _each(kind: str, keys: str) -> Fields:
    return dict.fromkeys(keys.split(", "), kind)


_MOVIE = (
    _each("string", "Title, Release Date, MPAA Rating, Distributor, Source, Major Genre")
    | _each("string", "Creative Type, Director")
    | _each("long", "US Gross, Worldwide Gross, US DVD Sales, Production Budget")
    | _each("int", "Running Time min, Rotten Tomatoes Rating, IMDB Votes")
    | _each("double", "IMDB Rating")
)
_QUAKE: Fields = {
    "type": "string",
    "properties": _each("string", "place, url, detail, alert, status, net, code, ids, sources")
    | _each("string", "types, magType, type, title")
    | _each("double", "mag, cdi, mmi, dmin, rms, gap")
    | _each("long", "time, updated")
    | _each("int", "tz, felt, tsunami, sig, nst"),
    "geometry": {"type": "string", "coordinates": ["double"]},
    "id": "string",
}
_FLIGHT: Fields = {"delay": "int", "distance": "int", "time": "double"}

FLIGHTS = Workload("flights", _FLIGHT, flights, records=12_000_000, passes=4)
MOVIES = Workload("movies", _MOVIE, movies, records=1_600_000, passes=7)
EARTHQUAKES = Workload("earthquakes", _QUAKE, earthquakes, records=900_000, passes=7)
