"""Seeds that make a result independent of order and worker."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from copysynth.core.hashing import identify


@contextmanager
def seeded_numpy(seed: int) -> Iterator[None]:
    """For libraries that draw from NumPy's global generator; its state is put back afterwards."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def seed_globals() -> None:
    """Before each call into a system or metric, so that no result depends on the calls before it."""
    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@contextmanager
def own_seeds() -> Iterator[None]:
    """As in a worker, but a caller's training loop finds its generators as it left them."""
    torch, state = sys.modules.get("torch"), random.getstate()
    with seeded_numpy(0), torch.random.fork_rng([]) if torch else nullcontext():
        random.seed(0)
        if torch:
            torch.default_generator.manual_seed(0)
        try:
            yield
        finally:
            random.setstate(state)


def generator(*parts: object) -> np.random.Generator:
    return np.random.default_rng(int(identify(*parts), 16))


def seeded_choice(names: list[str], count: int, seed: int) -> list[str]:
    """By each name's own hash, so that adding a name seldom changes the choice."""
    return sorted(sorted(names, key=lambda name: identify(seed, name))[:count])
