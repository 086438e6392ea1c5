"""Gives a generated loop new `iter_args`, with the code that loads and stores them around it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from xdsl.dialects import scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects import polly

from ...builder import OpBuilder, move_region
from ...machine import Machine
from ...values import get_constant_integer
from .references import Reference, ReferenceTable, Store, collect_arrays
from .subscript_reader import SubscriptReader


class LoopRewriter(ABC):
    """`accesses` has those of the loop's body, for the arrays that no other op in it uses."""

    def __init__(self, loop: scf.ForOp, reader: SubscriptReader, machine: Machine) -> None:
        self.loop, self.reader, self.machine = loop, reader, machine
        self.body = loop.body.block
        self.preheader, self.else_block = Block(), Block()
        self.initial_values = list(loop.iter_args)
        (self.counter,) = reader.read_index(self.body.args[0]).names
        self.step = get_constant_integer(loop.step) or 0
        others = (op for op in self.body.ops if not isinstance(op, polly.StridedOp))
        opaque = {array for op in others for array in collect_arrays(op)}
        self.accesses: dict[Reference, list[polly.StridedOp]] = {}
        self.last_stores = ReferenceTable[Store]()
        for op in self.body.ops:
            if isinstance(op, polly.StridedOp) and op.array not in opaque:
                self.accesses.setdefault(ref := Reference.from_op(op, reader), []).append(op)
                if isinstance(op, Store):
                    self.last_stores[ref] = op

    def _is_invariant(self, ref: Reference, *, except_for: str = "") -> bool:
        names = {name for subscript in ref.subscripts for name in subscript.names} - {except_for}
        inputs = [ref.array, ref.mask, *(self.reader.leaves[name] for name in names)]
        return not any(value and self.loop.is_ancestor(value.owner) for value in inputs)

    def _find_later_reference(self, ref: Reference, distance: int) -> Reference | None:
        """Return what `ref` accesses `distance` iterations later, if that is known."""
        is_known = self.step and self._is_invariant(ref, except_for=self.counter)
        return ref.advance_counter(self.counter, distance * self.step) if is_known else None

    def _load_before_loop(self, ref: Reference, build: OpBuilder) -> SSAValue:
        first = ref.substitute_name(self.counter, self.reader.read_index(self.loop.lb))
        # The mark holds only inside the loop.
        return replace(first, is_disjoint=False).emit_load(self.reader, build)

    def _create_builder(self, block: Block, origin: Operation) -> OpBuilder:
        """Return a builder at the end of `block`, with the source location of `origin`."""
        return OpBuilder.at(InsertPoint.at_end(block), origin.location)

    def _add_iter_arg(self, initial: SSAValue) -> SSAValue:
        self.initial_values.append(initial)
        return self.body.insert_arg(initial.type, len(self.body.args))

    def _yield_value(self, value: SSAValue) -> None:
        terminator = self.body.last_op
        assert terminator is not None
        terminator.set_operands([*terminator.operands, value])

    @abstractmethod
    def _emit_epilogue(self, results: Sequence[SSAValue]) -> None:
        """Append to `preheader`, which now ends with the loop, the stores of its `results`."""

    def rebuild_loop(self) -> scf.ForOp:
        """Replace the loop by one with the new `iter_args`, if there are any, and return it."""
        old = self.loop
        if self.preheader.is_empty:
            return old
        loop = scf.ForOp(old.lb, old.ub, old.step, self.initial_values, move_region(old.body))
        loop.attributes.update(old.attributes)
        build = self._create_builder(self.preheader, old)
        build.insert(loop)
        self._emit_epilogue(loop.results)
        results = loop.results[: len(old.results)]
        if polly.NONZERO_TRIP_ATTR not in old.attributes:
            # A zero-trip loop must access no memory.
            build.op(scf.YieldOp, results)
            self._create_builder(self.else_block, old).op(scf.YieldOp, old.iter_args)
            build = self._create_builder(outer := Block(), old)
            is_nonempty = build.compare("slt", old.lb, old.ub)
            loop.attributes[polly.NONZERO_TRIP_ATTR] = UnitAttr()
            regions = Region(self.preheader), Region(self.else_block)
            results = build.insert(scf.IfOp(is_nonempty, old.result_types, *regions)).results
            self.preheader = outer
        Rewriter.inline_block(self.preheader, InsertPoint.before(old))
        Rewriter.replace_op(old, [], results)
        return loop
