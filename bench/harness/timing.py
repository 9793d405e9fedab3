"""Warms contenders up and times them."""

import contextlib
import itertools
import math
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from . import answers
from .client import Failure

CHECKED_REQUESTS = 20
TURNS = 3


@dataclass
class Figures:
    seconds: list = field(default_factory=list)
    busy_seconds: float = 0
    bytes_moved: float = 0
    peak_bytes: int | None = None
    failure: str | None = None
    cpu_seconds: list = field(default_factory=list)  # for each request, by the contender's clocks

    @property
    def median(self):
        return statistics.median(self.seconds) * 1000

    @property
    def p99(self):
        return sorted(self.seconds)[math.ceil(len(self.seconds) * 0.99) - 1] * 1000

    @property
    def rate(self):
        return len(self.seconds) / self.busy_seconds

    @property
    def cpu(self):
        """By clock, a request's median milliseconds."""
        return [statistics.median(spent) * 1000 for spent in zip(*self.cpu_seconds)]


class Timer:
    def __init__(self, size, seconds, checked_requests=CHECKED_REQUESTS):
        self._size, self._seconds, self._checked_requests = size, seconds, checked_requests
        self._digests = {}
        self._unchecked = itertools.count(10**6)
        self.compared = 0
        self.disagreements = []

    def warm(self, contender, workloads, seconds):
        """Gives a compiler each workload, and then the quick ones thousands of times. `measure` reports failures."""
        deadline, quick = time.monotonic() + seconds, []
        for workload in filter(contender.can_run, workloads):
            with contextlib.suppress(Failure):
                if time.monotonic() < deadline and min(self._call(contender, workload)[0] for _ in range(2)) < 0.05:
                    quick.append(workload)
        for workload in quick:
            with contextlib.suppress(Failure):
                self._crowd(contender, workload, 4, (deadline - time.monotonic()) / (len(quick) - quick.index(workload)))

    def warm_alone(self, contender, workloads, seconds):
        """One request at a time, and the same time for each workload, however slow."""
        for workload in workloads:
            with contextlib.suppress(Failure):
                self._crowd(contender, workload, 1, seconds / len(workloads))

    def measure(self, contenders, workload, least_requests):
        """The contenders take turns, in changing order, with the same values. The first request is not timed."""
        figures = {name: Figures() for name, contender in contenders.items() if contender.can_run(workload)}

        def each(request, step):
            names = [name for name in figures if not figures[name].failure]
            turn = request % max(len(names), 1)
            for name in names[turn:] + names[:turn]:
                try:
                    step(name, contenders[name], figures[name], request)
                except Failure as failure:
                    figures[name].failure = str(failure)
            return names

        def begin(name, contender, result, request):
            self._check(name, contender, workload, request, self._call(contender, workload, request)[1])
            if workload.callers > 1:
                self._crowd(contender, workload, workload.callers, self._seconds / TURNS)
            result.bytes_moved = contender.bytes_moved()
            if contender.server:
                contender.server.forget_peak()

        def alone(name, contender, result, request):
            before = [clock() for clock in contender.clocks]
            seconds, answer = self._call(contender, workload, request)
            if contender.clocks and len(contenders) == 1:
                # A running thread's time reaches its process's clock only when it sleeps, or at a tick.
                time.sleep(0.002)
            result.cpu_seconds.append([clock() - start for clock, start in zip(contender.clocks, before)])
            result.seconds.append(seconds)
            result.busy_seconds += seconds
            if request < self._checked_requests and self._is_small(workload):
                self._check(name, contender, workload, request, answer)

        def crowded(name, contender, result, request):
            start = time.perf_counter()
            result.seconds += self._crowd(contender, workload, workload.callers, self._seconds)
            result.busy_seconds += time.perf_counter() - start

        def end(name, contender, result, request):
            result.bytes_moved = (contender.bytes_moved() - result.bytes_moved) / len(result.seconds)
            result.peak_bytes = contender.server and contender.server.peak_bytes()

        each(0, begin)
        deadline = time.monotonic() + self._seconds * len(figures)
        for request in range(1, 1 + (TURNS if workload.callers > 1 else 10_000)):
            if workload.callers > 1:
                each(request, crowded)
            elif not each(request, alone) or request >= least_requests and time.monotonic() > deadline:
                break
        each(0, end)
        return figures

    def _call(self, contender, workload, request=None):
        parameters = workload.parameters(self._size, next(self._unchecked) if request is None else request)
        start = time.perf_counter()
        answer = contender.ask(workload, parameters)
        return time.perf_counter() - start, answer

    def _crowd(self, contender, workload, callers, seconds):
        deadline, stop = time.monotonic() + seconds, threading.Event()

        def caller(_):
            times = [self._call(contender, workload)[0]]
            while time.monotonic() < deadline and not stop.is_set():
                times.append(self._call(contender, workload)[0])
            return times

        pool = ThreadPoolExecutor(callers)
        try:
            return [seconds for times in pool.map(caller, range(callers)) for seconds in times]
        finally:
            stop.set()
            pool.shutdown(wait=False)

    def _is_small(self, workload):
        return self._digests[workload.name, 0][2] <= answers.FEW_ROWS

    def _check(self, name, contender, workload, request, answer):
        rows = contender.rows(answer)
        digest = answers.digest(rows)
        first, expected, _ = self._digests.setdefault((workload.name, request), (name, digest, len(rows)))
        if first != name:
            self.compared += 1
            if difference := answers.difference(digest, expected):
                self.disagreements.append(f"{workload.name}, request {request}: {name} differs from {first}: {difference}")
