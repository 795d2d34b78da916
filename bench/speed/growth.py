"""Time each feature through each way in, at a usual size and at ten times that.

    python -m bench.speed.growth PARLEY LIBRARY

Times are milliseconds as the caller waits. After one use that is not timed, a feature is used five times or for a
quarter of a second, and the median is given. The CLI's times include starting the process, and the page's end when the
browser has drawn the result. Every reply is checked. --only picks groups by their heading.

The exit status is 1 if a time grows clearly faster than its job: 15-fold if the job grows tenfold, or 3-fold if it stays
the same. A growth of under 10 ms is never a miss.
"""
import contextlib
import functools
import statistics
import sys
import time
from collections.abc import Callable, Iterator

from bench.speed import cpu, measure
from bench.speed.browser import browsing
from bench.speed.rig import arguments, rigged
from bench.speed.scene import Case, Scene, Use
from bench.speed.uses import asking, keeping, lists, sources, team, writing

CASES = [*sources.CASES, *asking.CASES, *lists.CASES, *writing.CASES, *keeping.CASES, *team.CASES]
NOISE_MS, ENOUGH_MS = 10, 250


def milliseconds(use: Use, way: str, clock: Callable[[], float]) -> float:
    use.prepare()
    began = clock()
    reply = use.ways[way]()
    seconds = clock() - began
    if not (use.right in reply if isinstance(use.right, str) else use.right(reply)):
        sys.exit(f"{use.name}, {way}: the reply is not right: {reply[:1500]}")
    return 1000 * seconds


def times(case: Case, scene: Scene, size: int, clock: Callable[[], float], repeat: int) -> Iterator[tuple[Use, str, float]]:
    with scene.stack:
        for use in case.uses(scene, size):
            for way in use.ways:
                milliseconds(use, way, clock)
                timed: list[float] = []
                while len(timed) < repeat and sum(timed) < ENOUGH_MS:
                    timed.append(milliseconds(use, way, clock))
                yield use, way, statistics.median(timed)


def verdict(targets: measure.Targets, usual: float, tenfold: float, most: int) -> str:
    ratio = tenfold / usual
    if ratio > most and tenfold - usual < NOISE_MS:
        return f"{ratio:.2f} (under {NOISE_MS} ms more)"
    return targets.at_most(ratio, most)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("library", type=measure.program, help="bench/speed/library, built")
    parser.set_defaults(repeat=5)
    options = parser.parse_args()
    clock = cpu.clock() if options.cpu else time.perf_counter
    with rigged(options) as rig, contextlib.ExitStack() as lasting:
        browser = functools.cache(lambda: lasting.enter_context(browsing(rig.folder / "chromium")))
        for case in CASES:
            if options.only not in case.unit:
                continue
            sizes = case.usual, 10 * case.usual
            print(f"\n{case.unit:48}{sizes[0]:>10,}{sizes[1]:>10,}", flush=True)
            small, large = (list(times(case, Scene(rig, options.library, browser), size, clock, options.repeat)) for size in sizes)
            for (use, way, usual), (_, _, tenfold) in zip(small, large, strict=True):
                print(f"  {use.name:38}{way:8}{usual:>10.1f}{tenfold:>10.1f}  {verdict(rig.targets, usual, tenfold, use.most)}", flush=True)


if __name__ == "__main__":
    main()
