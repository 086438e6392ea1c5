"""Models a product of two variables, as in `A[i * n + j]`, in the iterations that maximize it.

There each factor is a function of the sizes, so the product can be computed at call time. It
becomes a separate isl parameter.
"""

import re
from collections.abc import Callable, Iterable

from .. import isl
from ..isl import PARAMETER
from .arithmetic import Domain, Number, parse_set

_PARAMETER_NAME_PATTERN = re.compile(r"\b[ap]\d\w*")
_MAX_PRODUCT_COUNT = 64


def _format_python(number: isl.PwAff) -> str | None:
    """Return `number` as a Python expression, if it is one affine piece without divisions."""
    pieces = re.findall(r"\[\(([-+*\w ]+)\)\]", number.to_str())
    if len(pieces) != 1 or number.n_piece() != 1:
        return None
    return re.sub(r"\b(\d+)([ap])", r"\1 * \2", pieces[0])


class Products:
    def __init__(
        self,
        get_parameter: Callable[[str], isl.PwAff],
        project_counters: Callable[[isl.Set], isl.Set],
    ) -> None:
        self._get_parameter, self._project_counters = get_parameter, project_counters
        self.expressions: dict[str, str] = {}
        """For each parameter, a Python expression in the sizes and the earlier parameters."""

    def _maximize_factor(self, factor: isl.PwAff, domain: isl.Set) -> isl.PwAff:
        graph = self._project_counters(domain.intersect(factor.eq_set(self._get_parameter("v"))))
        values = parse_set("[v] -> { [v] }").intersect_params(graph)
        return values.project_out(PARAMETER, values.find_dim_by_name(PARAMETER, "v"), 1).dim_max(0)

    def multiply_factors(self, lhs: Number, rhs: Number, domain: Domain) -> Number:
        """Return `lhs * rhs`, defined where both take their maximum in `domain`."""
        if lhs is None or rhs is None or domain is None:
            return None
        left, right = self._maximize_factor(lhs, domain), self._maximize_factor(rhs, domain)
        factors = _format_python(left), _format_python(right)
        if None in factors or len(self.expressions) == _MAX_PRODUCT_COUNT:
            return None
        expression = " * ".join(f"({factor})" for factor in factors)
        names = (name for name, known in self.expressions.items() if known == expression)
        name = next(names, f"p{len(self.expressions)}")
        self.expressions[name] = expression
        corner = lhs.eq_set(left).intersect(rhs.eq_set(right))
        return self._get_parameter(name).intersect_params(corner)

    def has_product_parameter(self, number: isl.PwAff) -> bool:
        return bool(self.expressions) and any(
            name in self.expressions for name in _PARAMETER_NAME_PATTERN.findall(number.to_str())
        )

    def collect_inputs(self, names: Iterable[str]) -> list[str]:
        """Return the sizes and products among `names`, and those that the products depend on."""
        inputs = [name for name in names if _PARAMETER_NAME_PATTERN.fullmatch(name)]
        for name in inputs:  # The loop also visits the names that it appends.
            inputs += set(
                _PARAMETER_NAME_PATTERN.findall(self.expressions.get(name, ""))
            ).difference(inputs)
        return sorted(inputs)
