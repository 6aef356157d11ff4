"""A service's life, sped up: each device reports once a second, one `update` at a time.

Devices retire and are replaced throughout, their windows are expired, and a second thread saves
checkpoints. The wait that is reported is the longest time from one update's end to the next one's,
so it includes the snapshot, the expiry and the saving thread's turns with the GIL.
"""

import gc
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import fivesums
import harness
from fivesums import FiveSums, Keyed, Sliding
from harness import Row

TITLE = "A long-running service"
DEVICES = 50_000
UPDATES = 100_000_000
SPAN = 60
LIFETIME = 1000  # seconds until a device is replaced
CHECKPOINT_EVERY = 100
EXPIRE_EVERY = 10
LONGEST_WAIT = 0.05
MOST_GROWTH = 1.05
START = 1_700_000_000


def readings(second):
    """The keys, x and y of one second, which can be made again for the check."""
    rng = np.random.default_rng(second)
    slots = np.arange(DEVICES)
    x = rng.normal(100, 10, DEVICES)
    return slots + DEVICES * ((second + slots) // LIFETIME), x, 3 * x + rng.normal(size=DEVICES)


def feed(devices, second, last):
    """Returns the longest wait, and when the last update ended."""
    update, clock, stamp, longest = devices.update, time.perf_counter, START + second, 0.0
    for key, x, y in zip(*map(memoryview, readings(second)), strict=True):
        update(key, stamp, x, y)
        now = clock()
        if now - last > longest:
            longest = now - last
        last = now
    return longest, last


def resident_bytes(statm):
    return int(os.pread(statm.fileno(), 100, 0).split()[1]) * os.sysconf("SC_PAGE_SIZE")


def check(devices, seconds):
    """Each window against a fresh sum of its device's last SPAN seconds of rows."""
    history = [readings(second) for second in range(max(0, seconds - 3 * SPAN), seconds)]
    latest = {key: age for age, (keys, _, _) in enumerate(history) for key in keys.tolist()}
    fresh = Keyed(FiveSums())
    for age, (keys, x, y) in enumerate(history):
        in_window = np.array([latest[key] for key in keys.tolist()]) - age < SPAN
        fresh.update_many(keys[in_window], x[in_window], y[in_window])
    last_expiry = (seconds - 1) // EXPIRE_EVERY * EXPIRE_EVERY - (seconds - len(history))
    alive = {key: fresh[key] for key, age in latest.items() if age >= last_expiry - SPAN}
    if {key: window.total() for key, window in devices.items()} != alive:
        raise AssertionError("the windows differ from a fresh calculation")


def run():
    seconds = max(harness.scaled(UPDATES) // DEVICES, 4 * CHECKPOINT_EVERY)
    devices = Keyed(Sliding(FiveSums(), SPAN))
    waits, memory, saves = [], [], []
    gc.collect()
    with (
        tempfile.TemporaryDirectory() as folder,
        open("/proc/self/statm", "rb") as statm,
        ThreadPoolExecutor(1) as saver,
    ):
        path = Path(folder, "devices.state")
        start = last = time.perf_counter()
        for second in range(seconds):
            longest, last = feed(devices, second, last)
            waits.append(longest)
            memory.append(resident_bytes(statm))
            if second % EXPIRE_EVERY == 0:
                devices.expire(before=START + second - SPAN)
            if second % CHECKPOINT_EVERY == SPAN and (not saves or saves[-1].done()):
                saves.append(saver.submit(fivesums.save, devices.copy(), path, second + 1))
        elapsed = time.perf_counter() - start
        for save in saves:
            save.result()
        check(devices, seconds)
        check(*fivesums.load(path, with_meta=True))
        size = path.stat().st_size

    updates = seconds * DEVICES
    yield Row(
        f"{updates:,} updates of {DEVICES:,} devices' windows, each",
        elapsed,
        units=updates,
        note="the final windows and the last checkpoint equal a fresh calculation",
    )
    yield Row(
        f"The longest wait of an update, over {len(saves)} checkpoints of {size / 1e6:.0f} MB",
        max(waits),
        note=verdict(f"{LONGEST_WAIT * 1000:.0f} ms", max(waits) <= LONGEST_WAIT),
    )
    early, late = max(memory[: seconds // 2]), max(memory[seconds // 2 :])
    yield Row(
        "Peak memory in the first half of the run, and in the second",
        note=f"{early / 1e6:.0f} MB, {late / 1e6:.0f} MB; "
        + verdict(f"{MOST_GROWTH - 1:.0%} more", late <= MOST_GROWTH * early),
    )


def verdict(limit, is_met):
    return f"the target of at most {limit} is {'met' if is_met else '**missed**'}"


if __name__ == "__main__":
    harness.main(TITLE, run)
