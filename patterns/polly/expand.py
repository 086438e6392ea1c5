"""Implements `polly-expand-copies`, which expands statement copies into scalar or vector ops."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import gcd, prod

from xdsl.context import Context
from xdsl.dialects import gpu, scf
from xdsl.dialects.builtin import IntegerAttr, ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly
from vdialects.errors import InputError
from vdialects.upstream.types import get_allocation_size, get_lane_count, get_memref_type

from ..builder import OpBuilder
from ..engine import Op, Rule, RulePass, RuleSet, rule, variables
from ..isl.linear import Linear, number, variable
from ..loop_hints import mark_loops_final
from ..machine import Machine
from ..vector.masked_loops import skip_masked_loop
from . import strides
from .scop.lanes import LANE, count_access_lanes, get_row_stride, is_along_row
from .scop.model import collect_accesses, collect_used_names, guard_analysis, require_defined
from .statement_copy.carried_lanes import carry_lanes
from .statement_copy.dependent_lanes.carried_copier import CarriedCopier
from .statement_copy.forwarding import forward_values, merge_reductions
from .statement_copy.interleaved_accesses import combine_interleaved_accesses
from .statement_copy.prefetch import insert_prefetches
from .statement_copy.reduction_trees import combine_reductions
from .statement_copy.references import Reference
from .statement_copy.registers import promote_to_registers
from .statement_copy.subscript_reader import SubscriptReader

_MAX_COPY_COUNT = 4096

type _ResolvedCopy = tuple[polly.StatementOp, set[Operation]]
"""The statement of a `polly.copy`, and the accesses that its `apart` lists."""

values, mask = variables("values mask")


def _resolve_copies(module: ModuleOp) -> dict[Operation, _ResolvedCopy]:
    """Resolve and check each copy, before the erasure of a dead load renumbers the accesses."""
    ops = list(module.walk())
    statements = {(s.parent, s.sym_name.data): s for s in ops if isinstance(s, polly.StatementOp)}
    copies: dict[Operation, _ResolvedCopy] = {}
    for op in (op for op in ops if isinstance(op, polly.CopyOp)):
        ancestors: list[Operation] = [op]
        while parent := ancestors[-1].parent_op():
            ancestors.append(parent)
        if not any(isinstance(ancestor, polly.CodeOp) for ancestor in ancestors):
            raise InputError.from_op(op, "lies outside any polly.code")
        keys = ((ancestor.parent, op.statement.string_value()) for ancestor in ancestors)
        if (statement := next(filter(None, map(statements.get, keys)), None)) is None:
            raise InputError.from_op(
                op, f"no polly.code around it has the statement {op.statement}"
            )
        if prod(entry.get_values()[0] for entry in op.unroll) > _MAX_COPY_COUNT:
            raise InputError.from_op(op, f"would make more than {_MAX_COPY_COUNT} copies")
        if op.mask is not None and get_lane_count(op.mask.type) == 1:
            raise InputError.from_op(op, "a copy of one lane cannot be masked")
        apart = op.apart.get_values()
        copies[op] = statement, {x for k, x in enumerate(collect_accesses(statement)) if k in apart}
    return copies


def _bind_instances(op: polly.CopyOp, starts: Sequence[Linear]) -> Iterator[dict[str, Linear]]:
    """Yield the expression of each name, in terms of `LANE`, for each unrolled copy of `op`."""
    lane_count, *steps = op.lanes.get_values() if op.lanes is not None else [1]
    unroll = [entry.get_values() for entry in op.unroll]
    for offsets in product(*(range(entry[0]) for entry in unroll)):
        yield {
            name.data: starts[k]
            + variable(LANE) * (steps[k] if lane_count > 1 else 0)
            + sum(entry[k + 1] * offset for entry, offset in zip(unroll, offsets, strict=True))
            for k, name in enumerate(op.names)
        }


def _make_expansion_rule(copies: Mapping[Operation, _ResolvedCopy], grouped: bool) -> Rule:
    @rule(Op(polly.CopyOp)([*values], [*mask]))
    def expand_copies(root: polly.CopyOp, values: Sequence[SSAValue], build: OpBuilder):
        """A copy's lanes are independent, so each op of its statement can run on all at once."""
        if root not in copies:
            return None
        (statement, disjoint), staged = copies[root], [name.data for name in root.staged]
        reader, machine = SubscriptReader(), Machine.from_op(root)
        starts = list(map(reader.read_index, values))
        emitter = reader.create_emitter(build, starts)
        lane_count = 1 if root.lanes is None else root.lanes.get_values()[0]
        with guard_analysis(root, is_optional=False):
            defined = (name.data for name in root.names)
            require_defined(collect_used_names(statement, staged), defined, f"{root.statement}")
            for names in _bind_instances(root, starts):
                options = lane_count, root.mask, staged, disjoint, grouped
                CarriedCopier(statement, names, emitter, machine, *options).copy_statement()
        return ()

    return expand_copies


expand_copies = _make_expansion_rule({}, grouped=False)


def _reuse_values(block: Block, reader: SubscriptReader, machine: Machine) -> None:
    """Treat inner blocks first, so that an access hoisted from one loop can leave the next."""
    for original in list(block.ops):
        op = carry_lanes(original, reader, machine) if isinstance(original, scf.ForOp) else original
        for inner in (inner for region in op.regions for inner in region.blocks):
            _reuse_values(inner, reader, machine)
        if isinstance(op, scf.ForOp) and not _has_barrier(op.body.block):
            promote_to_registers(op, reader, machine)
    if not _has_barrier(block):
        merge_reductions(block, reader)
        forward_values(block, reader, machine)


def _has_barrier(block: Block) -> bool:
    """Return whether other threads of a GPU may access memory between the ops of `block`."""
    return any(isinstance(op, gpu.BarrierOp) for op in block.walk())


def _mark_aligned_vectors(block: Block) -> None:
    for op in block.ops:
        if isinstance(op, polly.StridedOp) and is_along_row(op.strides.get_values()):
            element_bytes = get_allocation_size(get_memref_type(op.array).element_type)
            op.attributes["alignment"] = IntegerAttr(element_bytes * count_access_lanes(op), 64)


def _annotate_alignment(access: polly.StridedOp, reader: SubscriptReader, machine: Machine) -> None:
    """Set the alignment that the offsets of `access` preserve, given a vector-aligned base."""
    type = get_memref_type(access.array)
    ref, element_bytes = Reference.from_op(access, reader), get_allocation_size(type.element_type)
    is_reversed = (get_row_stride(ref.array, ref.strides) or 0) < 0
    lowest = ref.shift_to_lane(ref.lane_count - 1) if is_reversed else ref
    offset = type.get_offset()
    multiples, total = [1 if offset is None else 0], number(offset or 0)
    for subscript, stride in zip(lowest.subscripts, type.get_strides() or (), strict=True):
        if stride is None:
            multiples += [*subscript.terms.values(), subscript.constant]
        else:
            total += subscript * stride
    multiples += [*total.terms.values(), total.constant]
    alignment = gcd(machine.vector_bits // 8, gcd(*multiples) * element_bytes)
    access.attributes["alignment"] = IntegerAttr(max(alignment, element_bytes), 64)


@dataclass(frozen=True)
class ExpandCopiesPass(RulePass):
    """Expand the statement copies, then lower the strided accesses. No rule recreates its input."""

    name = "polly-expand-copies"
    grouped: bool = False
    """Emit only scalar copies, grouped by op, for a later vectoriser."""
    aligned: bool = False
    """Assume that the base of every array is vector-aligned."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        expansion = RuleSet([_make_expansion_rule(_resolve_copies(op), self.grouped)]).require()
        all_rules = expansion + strides.RULES
        if self._is_rule_enabled(expand_copies.name):
            self.apply_rules(expansion, op, all_rules=all_rules)
            for code in list(op.walk()):
                if isinstance(code, polly.CodeOp) and code.parent is not None:
                    self._finish_code(code)
        self.apply_rules(strides.RULES, op, all_rules=all_rules)

    def _finish_code(self, code: polly.CodeOp) -> None:
        """Optimise the accesses of `code`, where arrays are known to be disjoint, and inline it."""
        reader, machine = SubscriptReader(), Machine.from_op(code)
        for statement in [op for op in code.walk() if isinstance(op, polly.StatementOp)]:
            Rewriter.erase_op(statement)
        for op in code.walk():
            if isinstance(op, scf.IfOp) and op.attributes.pop(polly.ALIGNED_ATTR, None):
                _mark_aligned_vectors(op.true_region.block)
        if not self.grouped:
            _reuse_values(code.body.block, reader, machine)
        for op in list(code.walk()):
            if isinstance(op, scf.ForOp) and op.attributes.pop(polly.PREFETCH_ATTR, None):
                insert_prefetches(op, code, reader, machine)
        for block in list(code.walk_blocks()):
            combine_interleaved_accesses(block, reader, machine)
            combine_reductions(block, reader, machine)
        for op in list(code.walk()):
            if isinstance(op, scf.ForOp) and not _has_barrier(op.body.block):
                skip_masked_loop(op)
        if not self.grouped:
            mark_loops_final(code)
        for op in list(code.walk()):
            if isinstance(op, polly.CodeOp):
                Rewriter.inline_block(op.body.block, InsertPoint.before(op))
                Rewriter.erase_op(op)
            elif isinstance(op, polly.StridedOp) and self.aligned:
                _annotate_alignment(op, reader, machine)
            op.attributes.pop(polly.NONZERO_TRIP_ATTR, None)
