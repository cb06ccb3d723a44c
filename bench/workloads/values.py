"""Seeded values for the made-up workloads: from a handful of kinds to all different."""

import random
import string
from datetime import datetime, timedelta

_START = datetime(2026, 3, 1)


def vocabulary(size: int) -> list[str]:
    rng = random.Random(size)
    return ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 11))) for _ in range(size)]


_WORDS = vocabulary(5000)


def skewed(rng: random.Random, size: int) -> int:
    """Low numbers come oftenest, as popular things do."""
    return int(size * rng.random() ** 3)


def word(rng: random.Random, kinds: int = len(_WORDS)) -> str:
    return _WORDS[skewed(rng, kinds)]


def phrase(rng: random.Random, words: int) -> str:
    return " ".join(word(rng) for _ in range(rng.randint(1, 2 * words - 1)))


def token(rng: random.Random, digits: int) -> str:
    return f"{rng.getrandbits(4 * digits):0{digits}x}"


def money(rng: random.Random) -> float:
    return skewed(rng, 100_000) / 100


def moment(milliseconds: int) -> str:
    time = _START + timedelta(milliseconds=milliseconds)
    return time.isoformat(timespec="milliseconds") + "Z"
