"""Models a `polly.scop` as sets and expressions."""

import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.errors import InputError
from vdialects.upstream.types import get_memref_type

from ...analysis.slices import collect_backward_slice
from ...isl.budget import TimeBudgetExceededError, limit_resources
from ...isl.linear import Linear, variable
from ...isl.names import NameGenerator
from ...isl.sets import (
    ScopError,
    Set,
    Subscripts,
    collect_names,
    parse_linear,
    parse_subscripts,
    split_list,
)
from ...remarks import mark_timed_out
from ..carried.plan import CarriedPlan
from .carried_plans import find_carried_plan
from .reductions import Reduction, find_reductions
from .tree import Band, Node, Run, Tree, read_tree, walk_tree

MAX_ISL_OPERATIONS = 30_000_000
"""The limit for one scop in one pass."""
MAX_CPU_SECONDS = 20
"""The thread's CPU time limit for one scop in one pass."""


@contextmanager
def guard_analysis(op: Operation, *, is_optional: bool = True) -> Generator[None]:
    """Report a `ScopError` at `op`, and apply the isl budget if `is_optional`."""
    try:
        with (
            limit_resources(MAX_ISL_OPERATIONS, MAX_CPU_SECONDS)
            if is_optional
            else limit_resources(0, None)
        ):
            yield
    except TimeBudgetExceededError:
        mark_timed_out(op)
        raise
    except ScopError as error:
        raise InputError.from_op(op, str(error)) from None


def drop_detached_users(ops: Sequence[Operation]) -> None:
    """Drop the detached ops that an interrupted rewrite left as users of the operands in `ops`."""
    module = ops[0].get_toplevel_object()
    for value in {value for root in ops for op in root.walk() for value in op.operands}:
        for detached in {use.operation.get_toplevel_object() for use in value.uses} - {module}:
            detached.drop_all_references()


@dataclass(frozen=True, eq=False)
class Access:
    op: polly.AccessOp
    array: SSAValue
    subscripts: Subscripts
    is_write: bool
    is_must_access: bool
    """Every instance performs the access, at affine subscripts."""
    reduction_kind: str | None
    """The kind of the reduction whose accumulator is accessed, if any."""


def parse_array_subscripts(array: SSAValue, text: str, indirect_count: int = 0) -> Subscripts:
    subscripts = parse_subscripts(text)
    if len(subscripts) != get_memref_type(array).get_num_dims():
        raise ScopError(f"the subscripts {text} do not fit {array.type}")
    if subscripts.count(None) != indirect_count:
        raise ScopError(
            f"the subscripts {text} need one operand for each '_', got {indirect_count}"
        )
    return subscripts


Size = Sequence[Linear]
"""The minimum of these expressions."""


def parse_sizes(array: polly.ArrayOp) -> list[Size]:
    members = split_list(array.sizes.data)
    if len(members) != get_memref_type(array.result).get_num_dims():
        raise ScopError(f"the sizes {array.sizes.data} do not fit {array.result.type}")
    bound_lists = (re.sub(r"^min\((.+)\)$", r"\1", member) for member in members)
    return [
        list(map(parse_linear, split_list(f"[{bounds}]") or [bounds])) for bounds in bound_lists
    ]


def collect_accesses(statement: polly.StatementOp) -> list[polly.AccessOp]:
    return [op for op in statement.walk() if isinstance(op, polly.AccessOp)]


def collect_used_names(statement: polly.StatementOp, staged: Iterable[str]) -> list[str]:
    """Return the names that a copy of `statement` must bind, its iterators first."""
    names = [name.data for name in statement.iterators]
    for op in statement.walk():
        if isinstance(op, polly.AccessOp):
            names += collect_names((op.local_subscripts or op.subscripts).data)
        elif isinstance(op, polly.IndexOp):
            names += collect_names(op.expression.data)
        elif isinstance(op, polly.StagedOp) and op.statement.string_value() in staged:
            names += collect_names(op.subscripts.data)
    return list(dict.fromkeys(names))


@dataclass(eq=False)
class Statement:
    op: polly.StatementOp
    name: str
    iterators: tuple[str, ...]
    domain: Set
    position: tuple[int, ...] | None
    reductions: list[Reduction]
    accesses: list[Access] = field(default_factory=list[Access])

    @staticmethod
    def from_op(op: polly.StatementOp) -> Statement:
        iterators = tuple(name.data for name in op.iterators)
        position = None if op.position is None else tuple(op.position.get_values())
        reductions = find_reductions(op)
        kinds: dict[Operation, str] = {
            access: r.kind for r in reductions for access in (r.load, r.store)
        }
        domain = Set.from_text(op.domain.data)
        statement = Statement(op, op.sym_name.data, iterators, domain, position, reductions)
        for access in collect_accesses(op):
            subscripts = parse_array_subscripts(
                access.array, access.subscripts.data, len(access.indirect)
            )
            is_must_access = access.parent_op() is op and not access.indirect
            is_write = isinstance(access, polly.StoreOp)
            statement.accesses.append(
                Access(
                    access, access.array, subscripts, is_write, is_must_access, kinds.get(access)
                )
            )
        return statement

    @cached_property
    def carried_plan(self) -> CarriedPlan | None:
        return find_carried_plan(self.op)

    def get_lane_plan(self, iterator: str | None) -> CarriedPlan | None:
        """Return the plan that lanes along `iterator` follow, if they depend on each other."""
        return self.carried_plan if self.iterators[-1:] == (iterator,) else None

    def get_common_depth(self, other: Statement) -> int:
        """Return the number of source loops that enclose both statements."""
        assert self.position is not None and other.position is not None
        limit = min(len(self.iterators), len(other.iterators))
        return next((k for k in range(limit) if self.position[k] != other.position[k]), limit)


def get_backward_slice(value: SSAValue, statement: Statement) -> list[Operation]:
    """Return the top-level ops of `statement` that compute `value`, in program order."""
    body = statement.op.body.block
    ops = collect_backward_slice([value], lambda op: op.parent is body, lambda op: op.operands)
    return ops.list_ops_in(body)


class Scop:
    def __init__(self, op: polly.ScopOp) -> None:
        self.op = op
        self.parameters = {name.data: x for name, x in zip(op.names, op.parameters, strict=True)}
        self.assumption = Set.from_text("true" if op.assume is None else op.assume.data)
        self.selection = Set.from_text("true" if op.when is None else op.when.data)
        """The parameters for which the schedule runs, rather than the source's loops."""
        members = polly.get_region_ops(op.statements)
        self.local_arrays = [
            member.result for member in members if isinstance(member, polly.ArrayOp)
        ]
        statements = [Statement.from_op(s) for s in members if isinstance(s, polly.StatementOp)]
        self.statements = {statement.name: statement for statement in statements}
        self.tree: Tree = read_tree(op.schedule)
        self._check_names()

    @property
    def source_statements(self) -> list[Statement]:
        """The statements of the source program, in program order. Excludes copy statements."""
        statements = [s for s in self.statements.values() if s.position is not None]
        return sorted(statements, key=lambda statement: statement.position or ())

    def create_name_generator(self) -> NameGenerator:
        iterators = (name for s in self.statements.values() for name in s.iterators)
        return NameGenerator([*self.parameters, *iterators, *self.statements])

    def _check_names(self) -> None:
        loops = {node.loop for node in walk_tree(self.tree) if isinstance(node, Band)}
        variables = self.create_name_generator().used - self.statements.keys()
        for name in sorted(variables | loops):
            if collect_names(name) != [name] or "__" in name:
                raise ScopError(f"'{name}' cannot be a name: it is reserved, or not an identifier")
            if name in loops and name in variables:
                raise ScopError(f"the loop '{name}' has the name of an iterator or a parameter")
        require_defined(self.assumption.names, self.parameters, "the assumption")
        require_defined(self.selection.names, self.parameters, "the `when` condition")
        for statement in self.statements.values():
            if duplicates := self.parameters.keys() & statement.iterators:
                raise ScopError(f"'{min(duplicates)}' is a parameter and an iterator")
            defined = {
                *self.parameters,
                *statement.iterators,
                *(() if statement.position else loops),
            }
            require_defined(statement.domain.names, defined, f"the domain of @{statement.name}")
            for access in statement.accesses:
                names = [
                    name for subscript in get_affine_subscripts(access) for name in subscript.names
                ]
                require_defined(names, defined, f"an access in @{statement.name}")


def get_affine_subscripts(access: Access) -> list[Linear]:
    return [subscript for subscript in access.subscripts if subscript is not None]


def require_defined(names: Iterable[str], defined: Iterable[str], user: str) -> None:
    if undefined := sorted(set(names) - set(defined)):
        raise ScopError(f"{user} uses '{undefined[0]}', which is not defined there")


def shift_positions(scop: Scop, start: Sequence[int], count: int) -> None:
    """Make room for `count` statements or loops at the position that begins with `start`."""
    depth = len(start) - 1
    for statement in scop.source_statements:
        position = list(statement.position or ())
        if position[:depth] == [*start[:depth]] and position[depth] >= start[depth]:
            position[depth] += count
            statement.op.position = DenseArrayBase.from_list(i64, position)


def create_loop_names(names: NameGenerator, count: int) -> list[str]:
    """Return `count` unique loop names, one for each depth of a schedule tree."""
    return [names.create_name(f"c{depth}") for depth in range(count)]


def build_source_tree(
    statements: Sequence[Statement], loops: Sequence[str], depth: int = 0
) -> Tree:
    nodes: list[Node] = []
    for _, group in groupby(statements, lambda statement: (statement.position or ())[depth]):
        members = list(group)
        if len(members[0].iterators) == depth:
            nodes += [Run(statement.name) for statement in members]
        else:
            values = {s.name: variable(s.iterators[depth]) for s in members}
            nodes.append(Band(loops[depth], values, build_source_tree(members, loops, depth + 1)))
    return tuple(nodes)
