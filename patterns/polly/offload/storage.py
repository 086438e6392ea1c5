"""Moves a kernel's data to registers, and rewrites its statements to use that storage.

for k: C[i, j] += A[i, k] * B[k, j]   =>   c = C[i, j]; for k: c += A[i, k] * B[k, j]; C[i, j] = c
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...analysis.slices import collect_backward_slice
from ...builder import OpBuilder
from ...isl.linear import Linear, number, variable
from ...isl.sets import ScopError, Set, Subscripts, format_list, parse_subscripts
from ..loop_generation.loops import Code, Copy
from ..loop_generation.scanner import InstanceSet
from ..scop.dependences import Dependences
from ..scop.model import Access, Statement, collect_accesses
from ..scop.temporaries import declare_array, retarget_access
from ..scop.tree_dependences import find_private_loops, fits_in_thread
from .tiles import Axis, project_onto_loops, repeat_code


@dataclass(frozen=True)
class Element:
    array: SSAValue
    subscripts: Subscripts

    def create_load(self) -> polly.LoadOp:
        return polly.LoadOp(self.array, StringAttr(format_list(self.subscripts)))

    def create_store(self, value: SSAValue) -> polly.StoreOp:
        return polly.StoreOp(value, self.array, StringAttr(format_list(self.subscripts)))


def resolve_element(op: polly.AccessOp, solved: Mapping[str, Linear]) -> Element:
    """Return the element that `op` accesses after its `via`, in terms of the loops."""
    subscripts = parse_subscripts((op.local_subscripts or op.subscripts).data)
    return Element(op.local or op.array, tuple(s and s.substitute(solved) for s in subscripts))


type _Use = tuple[InstanceSet, Access]


class KernelStorage:
    """The arrays that a kernel adds, and the accesses that it redirects to them."""

    def __init__(self, dependences: Dependences, axes: Sequence[Axis]) -> None:
        self.dependences, self.scop, self.axes = dependences, dependences.scop, axes
        self.shared_arrays: list[SSAValue] = []
        self.private_arrays: list[SSAValue] = []
        self.redirections: dict[Operation, Element] = {}
        self.live_points: dict[Operation, Set] = {}
        """For a promoted access, the values of the grid's loops whose register is in use."""
        self.initialization: Code = []
        self.copies_in: list[InstanceSet] = []
        self.copies_out: list[InstanceSet] = []

    def declare_shared_array(self, type: Attribute, shape: Sequence[int]) -> SSAValue:
        array = declare_array(self.scop, type, [[number(size)] for size in shape], "shared")
        self.shared_arrays.append(array)
        return array

    def declare_register(
        self, type: Attribute, axes: Sequence[Axis], shape: Sequence[int] = ()
    ) -> Element:
        """Declare storage of `shape` for each value that a thread has on `axes`."""
        repeated = [axis for axis in axes if axis.value_count > 1]
        sizes = [[number(n)] for n in (*(axis.value_count for axis in repeated), *shape)]
        self.private_arrays.append(array := declare_array(self.scop, type, sizes, "register"))
        return Element(array, tuple(variable(axis.counter) for axis in repeated))

    def declare_scalar(self, type: Attribute, axes: Sequence[Axis], origin: Statement) -> Element:
        """Declare a register that starts as zero, since a partial tile may read it unwritten."""
        register, body = self.declare_register(type, axes), Block()
        body.add_op(register.create_store(OpBuilder.at(InsertPoint.at_end(body)).constant(0, type)))
        statement = self.create_statement(body, Set.from_text("true"), origin).statement
        repeated = [axis for axis in axes if axis.value_count > 1]
        self.initialization += repeat_code(repeated, [Copy(statement, {}, ())])
        return register

    def _add_statement(self, op: polly.StatementOp, origin: Statement) -> Statement:
        """Give `op` a new name, and add it to the scop's region so that it is erased with it."""
        block = self.scop.op.statements.block
        op.sym_name, op.location = (
            StringAttr(f"{origin.name}__{len(block.ops)}"),
            origin.op.location,
        )
        block.add_op(op)
        return Statement.from_op(op)

    def create_statement(self, body: Block, points: Set, origin: Statement) -> InstanceSet:
        """Return a statement without iterators, which runs for the loop values in `points`."""
        op = polly.StatementOp("", (), "true", None, Region(body))
        for inner in body.ops:
            inner.location = origin.op.location
        return InstanceSet(self._add_statement(op, origin), points, {}, {})

    def privatize_temporaries(self, pending: Sequence[InstanceSet]) -> None:
        """Give each thread its own copy of the temporaries that are contracted for that."""
        uses = [(p, access) for p in pending for access in p.statement.accesses if access.op.local]
        for array, local in dict.fromkeys((a.array, a.op.local) for _, a in uses):
            assert local is not None
            loops = find_private_loops(array, self.dependences, self.scop.tree, enter_launch=True)
            if not (fits_in_thread(local) and any(band.threads for band in loops)):
                continue
            type = get_memref_type(local)
            register = self.declare_register(type.element_type, self.axes, type.get_shape())
            for op in (access.op for _, access in uses if access.array is array):
                if op.indirect:
                    raise ScopError("in a polly.launch, a 'via' cannot have a subscript from data")
                subscripts = register.subscripts + resolve_element(op, {}).subscripts
                self.redirections[op] = Element(register.array, subscripts)

    def promote_elements(self, pending: Sequence[InstanceSet]) -> None:
        """Keep in a register each written element that depends only on the grid's loops."""
        uses: dict[Element, list[_Use]] = {}
        for p in pending:
            for access in (a for a in p.statement.accesses if a.op not in self.redirections):
                uses.setdefault(resolve_element(access.op, p.solved), []).append((p, access))
        for element, own in uses.items():
            is_fixed = all(
                access.is_must_access
                and not any(s and s.has_variable(*p.free_iterators) for s in element.subscripts)
                for p, access in own
            )
            if not is_fixed or not any(access.is_write for _, access in own):
                continue
            live = _find_used_points(own)
            if not any(
                _can_alias(element, other, p.points & live)
                for other, others in uses.items()
                if other.array is element.array and other is not element
                for p, _ in others
            ):
                self._promote_element(element, own, live)

    def _promote_element(self, element: Element, uses: Sequence[_Use], live: Set) -> None:
        type = get_memref_type(element.array).element_type
        register = self.declare_scalar(type, self.axes, uses[0][0].statement)
        for _, access in uses:
            self.redirections[access.op], self.live_points[access.op] = register, live

        def create_copy(source: Element, target: Element, points: Set) -> InstanceSet:
            body = Block([load := source.create_load(), target.create_store(load.result)])
            return self.create_statement(body, points, uses[0][0].statement)

        first, first_access = uses[0]  # In the source's order, which the schedule preserves.
        is_overwritten = first_access.is_write and not first.free_iterators
        if not (is_overwritten and live <= first.points and _precedes_others(first, uses)):
            self.copies_in.append(create_copy(element, register, live))
        written = _find_used_points([use for use in uses if use[1].is_write])
        self.copies_out.append(create_copy(register, element, written))

    def rewrite_statement(
        self, statement: Statement, staged: Mapping[SSAValue, Element]
    ) -> Statement:
        """Return a copy of `statement` that uses this storage, and loads the `staged` values."""
        if statement.position is None:
            return statement
        copies: dict[SSAValue, SSAValue] = {}
        clone = statement.op.clone(copies)
        accesses = zip(statement.accesses, collect_accesses(clone), strict=True)
        roots = [copies[value] for value in staged if value in copies]
        replaced = collect_backward_slice(roots, clone.is_ancestor).ops
        for value, element in staged.items():
            if (copy := copies.get(value)) is not None and isinstance(copy.owner, Operation):
                Rewriter.insert_op(load := element.create_load(), InsertPoint.before(copy.owner))
                load.location = copy.owner.location
                copy.replace_all_uses_with(load.result)
        for op in reversed(replaced):
            if not any(result.uses for result in op.results):
                Rewriter.erase_op(op)
        for access, op in accesses:
            if op.parent is not None:
                element = self.redirections.get(access.op) or resolve_element(op, {})
                retarget_access(op, element.array, element.subscripts, via=False)
        return self._add_statement(clone, statement)


def _find_used_points(uses: Sequence[_Use]) -> Set:
    return Set.from_union(project_onto_loops(p) for p, _ in uses).coalesce_pieces()


def _precedes_others(first: InstanceSet, uses: Sequence[_Use]) -> bool:
    """Return whether, in one thread, the single instance of `first` comes before all `uses`."""
    statement = first.statement
    return all(
        p is first
        or all(
            p.solved.get(other) == first.solved[name]
            for name, other in zip(
                statement.iterators[: statement.get_common_depth(p.statement)],
                p.statement.iterators,
                strict=False,
            )
        )
        for p, _ in uses
    )


def _can_alias(first: Element, second: Element, points: Set) -> bool:
    pairs = zip(first.subscripts, second.subscripts, strict=True)
    return bool(points & Set.from_constraints(f"{x} = {y}" for x, y in pairs if x and y))
