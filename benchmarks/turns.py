"""Timing searches beside each other, in one process."""

import time


def processor_times(searches, rounds, expected):
    """Each search's seconds in each round. They take turns, so that a busy moment slows all."""
    times = {name: [] for name in searches}
    for _ in range(rounds):
        for name, search in searches.items():
            start = time.process_time()
            value = search()
            times[name].append(time.process_time() - start)
            assert value == expected, f"{name} found {value}, not {expected}"
    return times
