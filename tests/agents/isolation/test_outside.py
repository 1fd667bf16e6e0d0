import gc
import time

from peaslab.agents.isolation.outside import source_of_chance


def test_a_job_is_blamed_for_the_clock_only_if_it_reads_it_itself():
    def timing_the_collector(phase, details):
        time.perf_counter()

    gc.callbacks.append(timing_the_collector)
    try:
        assert source_of_chance(lambda: [[n] for n in range(10_000)]) is None
        assert source_of_chance(lambda: time.perf_counter()) == "the clock"
    finally:
        gc.callbacks.remove(timing_the_collector)
