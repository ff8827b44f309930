"""Ratios of speeds within one run."""

import random
import statistics
import time
from collections.abc import Callable, Mapping

TURN_SECONDS = 0.01


def _seconds_a_call(call: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def time_in_turns(
    contenders: Mapping[str, Callable[[], object]], rounds: int
) -> dict[str, list[float]]:
    """Each contender's seconds a call in each round. They take turns, in shuffled order."""
    calls = {}
    for name, call in contenders.items():
        call()
        calls[name] = 1
        while _seconds_a_call(call, calls[name]) * calls[name] < TURN_SECONDS:
            calls[name] *= 2
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name in random.sample(list(contenders), len(contenders)):
            # The last contender's threads spin for a while, and its data is in the cache.
            time.sleep(TURN_SECONDS)
            contenders[name]()
            seconds[name].append(_seconds_a_call(contenders[name], calls[name]))
    return seconds


def median_ratio(numerators: list[float], denominators: list[float]) -> float:
    return statistics.median(a / b for a, b in zip(numerators, denominators, strict=True))
