"""Runs at compile time the copy statements that only rearrange a constant array."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import memref
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.dense.arrays import view_as_array
from vdialects.upstream.types import get_memref_type

from ...isl.linear import Linear, variable
from ...isl.sets import Set
from ...symbols import find_symbol
from .model import Access, Scop, Statement, get_affine_subscripts
from .tree import Band, Extension, Launch, walk_tree

type _Grid = Mapping[str, NDArray[np.intp]]
"""The values of each name at all instances of a statement, as arrays that broadcast together."""


@dataclass(frozen=True)
class ConstantCopy:
    """A copy statement that sets `panel[target] = elements[source]`."""

    panel: SSAValue
    target: tuple[Any, ...]
    elements: NDArray[Any]
    source: tuple[Any, ...]

    def compute_panel(self) -> NDArray[Any]:
        """Return the contents of `panel`, with zeros where the statement stores nothing."""
        contents = np.zeros(get_memref_type(self.panel).get_shape(), self.elements.dtype)
        contents[self.target] = self.elements[self.source]
        return contents


def find_constant_elements(array: SSAValue) -> NDArray[Any] | None:
    """Return the elements of `array`, if it is a constant global."""
    if not isinstance(op := array.owner, memref.GetGlobalOp):
        return None
    definition = find_symbol(op.name_.string_value(), op)
    if not isinstance(definition, memref.GlobalOp) or definition.constant is None:
        return None
    value = definition.initial_value
    return view_as_array(value) if value.name == DenseIntOrFPElementsAttr.name else None


def _evaluate_expression(expression: Linear, grid: _Grid) -> Any:
    total: Any = expression.constant
    for term, coefficient in expression.terms.items():
        if isinstance(term, str):
            total = total + coefficient * grid[term]
        else:
            total = total + coefficient * (
                _evaluate_expression(term.dividend, grid) // term.divisor
            )
    return total


def _create_grid(copy: Statement, extension: Extension) -> _Grid | None:
    """Return the iterators and the outer loops of the fill, if `copy` runs over a static box."""
    ranges: dict[str, range] = {}
    for name in copy.iterators:
        low, high = (
            copy.domain.find_minimum(variable(name)),
            copy.domain.find_maximum(variable(name)),
        )
        if low is None or high is None:
            return None
        ranges[name] = range(low, high + 1)
    box = Set.from_constraints(f"{x.start} <= {name} < {x.stop}" for name, x in ranges.items())
    if not box <= copy.domain:
        return None
    axes = np.ix_(*(np.arange(x.start, x.stop) for x in ranges.values()))
    grid, tree = dict(zip(ranges, axes, strict=True)), extension.fill
    while len(tree) == 1 and isinstance(band := tree[0], Band):
        value, tree = band.values[copy.name], band.body
        if not (band.floating or band.unroll or band.vector) and grid.keys() >= {*value.names}:
            grid[band.loop] = _evaluate_expression(value // (band.tile or 1), grid)
    return grid


def _evaluate_subscripts(access: Access, grid: _Grid) -> tuple[Any, ...] | None:
    """Return the subscripts at all instances, if they are constant and within the array."""
    subscripts, shape = get_affine_subscripts(access), get_memref_type(access.array).get_shape()
    if access.op.local or not all(grid.keys() >= {*x.names} for x in subscripts):
        return None
    indices = tuple(_evaluate_expression(x, grid) for x in subscripts)
    axes = zip(indices, shape, strict=True)
    is_inside = all(bool(np.all((x >= 0) & (x < size))) for x, size in axes)
    return indices if is_inside else None


def find_constant_copies(scop: Scop) -> dict[str, ConstantCopy]:
    """Return these statements by name. A GPU has none, since it stages into faster memory."""
    results: dict[str, ConstantCopy] = {}
    if any(isinstance(node, Launch) for node in walk_tree(scop.tree)):
        return results
    extensions = [node for node in walk_tree(scop.tree) if isinstance(node, Extension)]
    for extension in extensions:
        copy = scop.statements[extension.statement]
        match list(copy.op.body.ops):
            case [polly.LoadOp() as load, polly.StoreOp() as store] if store.value is load.result:
                elements = find_constant_elements(load.array)
            case _:
                continue
        users = (a for s in scop.statements.values() for a in s.accesses)
        is_only_writer = sum(store.array in (a.array, a.op.local) for a in users) == 1
        is_run_once = sum(other.statement == copy.name for other in extensions) == 1
        is_affine = not (load.indirect or store.indirect) and store.array in scop.local_arrays
        if elements is None or not (is_only_writer and is_run_once and is_affine):
            continue
        if (grid := _create_grid(copy, extension)) is None:
            continue
        source, target = (_evaluate_subscripts(access, grid) for access in copy.accesses)
        if source is not None and target is not None:
            results[copy.name] = ConstantCopy(store.array, target, elements, source)
    return results
