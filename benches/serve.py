"""Python's half of serve.rs: prints the median seconds of a check, blocking and then with asyncio."""

import asyncio
import statistics
import sys
import time

from askfirst import AsyncGate, Gate


def blocking(binary: str, command: str, rounds: int) -> float:
    times = []
    with Gate(binary=binary) as gate:
        for _ in range(rounds):
            begun = time.perf_counter()
            gate.check("shell", {"command": command})
            times.append(time.perf_counter() - begun)
    return statistics.median(times)


async def asynchronous(binary: str, command: str, rounds: int) -> float:
    times = []
    async with AsyncGate(binary=binary) as gate:
        for _ in range(rounds):
            begun = time.perf_counter()
            await gate.check("shell", {"command": command})
            times.append(time.perf_counter() - begun)
    return statistics.median(times)


if __name__ == "__main__":
    task = sys.argv[1], sys.argv[2], int(sys.argv[3])
    print(blocking(*task), asyncio.run(asynchronous(*task)), sep="\n")
