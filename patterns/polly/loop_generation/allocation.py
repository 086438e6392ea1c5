"""Allocates the local arrays of a scop, and binds the generated statements to them."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from math import prod

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    MemRefType,
    StridedLayoutAttr,
    SymbolRefAttr,
    TensorType,
)
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter

from vdialects import polly
from vdialects.upstream.dense.arrays import create_from_array
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...analysis.layouts import has_unknown_last_stride
from ...builder import OpBuilder
from ...isl.linear import number
from ...isl.sets import ScopError, parse_subscripts
from ...symbols import add_constant_global
from ..scop.constant_copies import find_constant_copies
from ..scop.dependences import Dependences
from ..scop.indices import IndexEmitter
from ..scop.model import Scop, parse_sizes, require_defined
from ..scop.temporaries import collect_array_uses, retarget_access
from ..scop.tree import Band, Extension, walk_tree
from ..scop.tree_dependences import find_private_loops
from .in_bounds import BoundsTest
from .loops import Code, Copy, For, Grid, collect_copies, walk_code

_MAX_STACK_BYTES = 16 * 1024
_ALIGNMENT_BYTES = 64


def _collect_used_arrays(copy: Copy) -> Iterator[SSAValue]:
    for op in copy.statement.op.walk():
        if isinstance(op, polly.AccessOp):
            yield op.local or op.array
        elif isinstance(op, polly.StagedOp) and op.statement.string_value() in copy.staged:
            yield op.local


class ArrayAllocator:
    """Allocates the local arrays. An array that only one thread uses is private to that thread."""

    def __init__(
        self, scop: Scop, dependences: Dependences, code: Code, bounds: BoundsTest | None
    ) -> None:
        self.scop, self.bounds = scop, bounds
        self.arrays: dict[SSAValue, SSAValue] = {}
        self.constants = {copy.panel: copy for copy in find_constant_copies(scop).values()}
        self.use_counts = self._count_uses(code)
        bodies = (node.body for node in walk_code(code) if isinstance(node, For) and node.work)
        self.private = {array for body in bodies for array in self._find_owned_arrays(body)}
        threaded = (n.body for n in walk_tree(scop.tree) if isinstance(n, Band) and n.parallel)
        nodes = (node for body in threaded for node in walk_tree(body))
        for name in (node.statement for node in nodes if isinstance(node, Extension)):
            filled = (a.array for a in scop.statements[name].accesses if a.is_write)
            if any(self.use_counts[array] and array not in self.private for array in filled):
                raise ScopError(f"@{name} is staged in a parallel loop and also outside it")
        for array, uses in collect_array_uses(scop).items() if self.private else ():
            storage = uses[0][1].op.local or array
            if storage in self.private and not any(
                band.parallel for band in find_private_loops(array, dependences, scop.tree)
            ):
                self.private.remove(storage)
        for grid in (node for node in walk_code(code) if isinstance(node, Grid)):
            self.private.update(grid.private_arrays, grid.shared_arrays)

    def _count_uses(self, code: Code) -> Counter[SSAValue]:
        return Counter(x for copy in collect_copies(code) for x in _collect_used_arrays(copy))

    def _find_owned_arrays(self, code: Code) -> list[SSAValue]:
        uses = self._count_uses(code)
        return [x for x in self.scop.local_arrays if 0 < uses[x] == self.use_counts[x]]

    @contextmanager
    def open_scope(
        self,
        code: Code,
        emitter: IndexEmitter,
        *,
        outermost: bool = False,
        shared: Mapping[SSAValue, SSAValue] = {},
    ) -> Generator[IndexEmitter]:
        """Allocate the arrays that only `code` uses. `shared` has the buffers of a GPU block."""
        emitter.build.insert(polly.CodeOp.build(regions=[Region(block := Block())]))
        inside = emitter.enter_block(block)
        if outermost:
            self._assume_contiguous(inside.build)
        owned = [a for a in self._find_owned_arrays(code) if outermost != (a in self.private)]
        for array in owned:
            self.arrays[array] = (
                self._allocate_array(array, inside)
                if (buffer := shared.get(array)) is None
                else inside.build(memref.CastOp, buffer)
            )
        if self.bounds is not None:
            self.bounds.mark_arrays(self.arrays, owned, inside.build, outermost=outermost)
        for statement in dict.fromkeys(copy.statement for copy in collect_copies(code)):
            inside.build.builder.insert(self._bind_statement(statement.op))
        yield inside
        for array in (self.arrays.pop(array) for array in owned):
            if isinstance(array.owner, memref.AllocOp):
                inside.build.op(memref.DeallocOp, [array])

    def _bind_statement(self, statement: polly.StatementOp) -> Operation:
        """Return a clone of `statement` that refers only to allocated arrays."""
        clone = statement.clone(dict(self.arrays))
        for op in list(clone.walk()):
            if isinstance(op, polly.StagedOp) and op.local in self.scop.local_arrays:
                Rewriter.replace_op(op, [], [op.value])
            elif isinstance(op, polly.AccessOp) and op.array in self.scop.local_arrays:
                if op.local is None or op.local in self.scop.local_arrays:
                    clone.erase()
                    name = statement.sym_name.data
                    return polly.StatementOp(name, (), "false", None, Region(Block()))
                assert op.local_subscripts is not None
                retarget_access(op, op.local, parse_subscripts(op.local_subscripts.data), via=False)
        return clone

    def _assume_contiguous(self, build: OpBuilder) -> None:
        """Cast each dynamic last stride to 1, which the run-time check has verified."""
        accesses = (access for s in self.scop.source_statements for access in s.accesses)
        for array in dict.fromkeys(a.array for a in accesses if has_unknown_last_stride(a.array)):
            type = get_memref_type(array)
            layout = StridedLayoutAttr([*(type.get_strides() or ())[:-1], 1], type.get_offset())
            contiguous_type = MemRefType(type.element_type, type.shape, layout, type.memory_space)
            self.arrays[array] = build(memref.CastOp, array, type=contiguous_type)

    def _allocate_array(self, array: SSAValue, emitter: IndexEmitter) -> SSAValue:
        declaration, type = array.owner, get_memref_type(array)
        assert isinstance(declaration, polly.ArrayOp)
        if (copy := self.constants.get(array)) is not None:
            tensor_type = TensorType(type.element_type, type.get_shape())
            contents = create_from_array(copy.compute_panel(), tensor_type)
            name = add_constant_global(contents, type, "panel", self.scop.op)
            return emitter.build(memref.GetGlobalOp, type=type, name=SymbolRefAttr(name))
        dynamic: list[SSAValue] = []
        for size, static in zip(parse_sizes(declaration), type.get_shape(), strict=True):
            names = (name for bound in size for name in bound.names)
            require_defined(names, self.scop.parameters, "the size of a local array")
            if static == DYNAMIC_INDEX:
                length = emitter.emit_minimum(size)
                dynamic.append(emitter.build(arith.MaxSIOp, length, emitter(number(0))))
        byte_count = prod(type.get_shape()) * get_allocation_size(type.element_type)
        op_class = memref.AllocOp if dynamic or byte_count > _MAX_STACK_BYTES else memref.AllocaOp
        op = op_class.get(type.element_type, _ALIGNMENT_BYTES, type.get_shape(), dynamic)
        op.memref.name_hint = array.name_hint
        return emitter.build.insert(op).results[0]
