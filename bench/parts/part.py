"""What a part is. To add one, subclass Part, list it in PARTS and give the page its markers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from bench.page import PAGE, conditions
from bench.results import Result, Settings


class Part(ABC):
    page = PAGE

    @abstractmethod
    def measure(self, settings: Settings) -> Iterator[Result]:
        """Raises CheckError if lichen's output is wrong."""

    @abstractmethod
    def markdown(self, results: list[Result]) -> str: ...

    def conditions(self, results: list[Result], rounds: int) -> str:
        return conditions(results, rounds)
