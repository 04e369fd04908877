"""A large matrix product, in turns with the same number of multiply-adds on registers alone."""

from collections.abc import Iterator
from timeit import timeit

from bench import probe, synthetic, tables
from bench.agreement import require_agreement
from bench.engines import Lichen
from bench.parts.part import Part
from bench.results import Result, Settings, spread

SIDE = 1024
TURNS_PER_ROUND = 20
PEAK = "FMA peak"


class Gemm(Part):
    def measure(self, settings: Settings) -> Iterator[Result]:
        left, right = synthetic.normal(SIDE, SIDE, seed=0), synthetic.normal(SIDE, SIDE, seed=1)
        ours, peak = [], []
        with probe.SerialSession(synthetic.products("gemm", SIDE, [right])) as session:
            require_agreement("the product", session.call(left), left @ right)
            for _ in range(settings.rounds * TURNS_PER_ROUND):
                ours.append(timeit(lambda: session.call(left), number=1))
                peak.append(timeit(lambda: probe.multiply_add(SIDE**3), number=1))
        yield Result("gemm", "GEMM", 1, {Lichen.title: spread(ours), PEAK: spread(peak)})

    def markdown(self, results: list[Result]) -> str:
        (result,) = results
        gigaflop = 2 * SIDE**3 / 1e9
        rows = [
            [title, *(f"{gigaflop / seconds:.1f}" for seconds in figure.values())]
            for title, figure in result.figures.items()
        ]
        shares = [f"**{result.advantage(PEAK, each):.1%}**" for each in ("least", "median")]
        return tables.table(["GFLOP/s", "Best", "Median"], [*rows, ["**Share**", *shares]])
