"""One link in a recalibration's chain."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from propriety._inputs.forecast import Forecast
from propriety._recalibration.clip import held
from propriety._recalibration.storage.place import Place


@dataclass(frozen=True)
class Step(ABC):
    """A map with fixed parameters. A subclass names its `kind`, whose entry in `records.STEPS` says what is saved."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Step"]]] = {}

    clip: float | None = field(default=None, kw_only=True)

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Step.kinds[cls.kind] = cls

    @property
    def n_outcomes(self) -> int:
        """The number of outcomes that the map is for."""
        return 2

    @property
    def segment_columns(self) -> tuple[Any, ...]:
        """The columns that `transform` will look for in the forecast's segments."""
        return ()

    @abstractmethod
    def transform(self, forecast: Forecast) -> Forecast:
        """Map a forecast, shape (n,) for two outcomes and (n, K) for more, to a new one on whichever scale suits."""

    @abstractmethod
    def describe(self) -> str:
        """Say in a few lines what the map does."""

    def params(self) -> dict[str, Any]:
        """Return the members to save. By default they are the fields."""
        return {name: value for name, value in vars(self).items() if name != "clip"}

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        """Rebuild the step from `clip` and members that passed their checks. Refuse any that do not fit together."""
        return cls(**members)

    def apply(self, forecast: Forecast) -> Forecast:
        """Transform, holding the input and the output `clip` away from 0 and 1.

        Logits pass along a chain unrounded. Probabilities stay probabilities, so that a chain gives exactly what its
        maps give one after another.
        """
        new = held(self.transform(held(forecast, self.clip)), self.clip)
        return new if forecast.is_logits else new.with_probabilities(new.probabilities)


@dataclass(frozen=True)
class Reorder(Step):
    """Puts outcome `order[k]` in place k. It joins two maps that have the same names in different orders."""

    kind = "reorder"

    order: tuple[int, ...]

    @property
    def n_outcomes(self) -> int:
        return len(self.order)

    def transform(self, forecast: Forecast) -> Forecast:
        return forecast.reordered(list(self.order))

    @classmethod
    def load(cls, members: dict[str, Any], at: Place) -> Self:
        order = list(members["order"])
        if len(order) < 2 or sorted(order) != list(range(len(order))):
            (at / "order").refuse("the numbers 0 to K - 1 in some order", order)
        return cls(**members)

    def describe(self) -> str:
        return f"Outcomes put in the order {list(self.order)}"


def shown_rates(rates: Iterable[float]) -> str:
    """Word the outcomes' rates. Of two, the event's says it all."""
    each = [f"{rate:.6g}" for rate in rates]
    return each[1] if len(each) == 2 else f"({', '.join(each)})"
