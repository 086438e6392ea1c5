"""Converts expressions and sets to `arith` ops."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from xdsl.dialects import arith, func, memref, scf, vector
from xdsl.dialects.builtin import VectorType, i1, i32, i64
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...builder import INDEX, NO_SIGNED_WRAP, OpBuilder
from ...isl.linear import Floor, Linear, Term, number, variable
from ...isl.sets import Constraint, ScopError

Clauses = Sequence[Sequence[Constraint]]
"""A condition in disjunctive normal form, as `Set.get_clauses` returns it."""
_CLAMP_LIMIT = 1 << 30


def cast_to_index(value: SSAValue, build: OpBuilder) -> SSAValue:
    return value if value.type == INDEX else build(arith.IndexCastOp, value, type=INDEX)


def _is_never_poison(value: SSAValue) -> bool:
    """Return whether `value` is a size, loop counter or public argument, or a cast of one."""
    if isinstance(value.owner, arith.IndexCastOp):
        value = value.owner.input
    if not isinstance(value, BlockArgument):
        return isinstance(value.owner, memref.DimOp | memref.ExtractStridedMetaDataOp)
    parent = value.block.parent_op()
    if isinstance(parent, func.FuncOp):
        return value.block is parent.body.first_block and parent.sym_visibility is None
    return isinstance(parent, scf.ForOp) and value.index == 0


def freeze_index(value: SSAValue, build: OpBuilder) -> SSAValue:
    """Return `value` frozen for a branch. It may be poison where the source never uses it."""
    if _is_never_poison(value):
        return value
    frozen = build(FreezeOp, build(arith.IndexCastOp, value, type=i64))
    result = build(arith.IndexCastOp, frozen, type=INDEX)
    result.name_hint = value.name_hint
    return result


class IndexEmitter:
    """Emits expressions in one block, reusing the values of that block and enclosing ones."""

    def __init__(
        self,
        build: OpBuilder,
        bindings: Mapping[str, SSAValue] = {},
        outer: IndexEmitter | None = None,
        *,
        may_wrap: bool = False,
    ) -> None:
        self.build = build
        self.flags = arith.IntegerOverflowAttr("none") if may_wrap else NO_SIGNED_WRAP
        self.values: ChainMap[object, SSAValue] = (
            ChainMap() if outer is None else outer.values.new_child()
        )
        self.magnitudes: dict[str, int] = {} if outer is None else dict(outer.magnitudes)
        """In a GPU kernel, a bound on the thread's id and on each counter with a fixed range."""
        for name, value in bindings.items():
            self.bind_name(name, value)

    def enter_block(self, block: Block) -> IndexEmitter:
        return IndexEmitter(self.build.into(block), outer=self)

    def bind_name(self, name: str, value: SSAValue) -> None:
        self.values[variable(name)] = value
        self.magnitudes.pop(name, None)

    def list_expressions(self) -> list[Linear]:
        """Return the expressions emitted or bound in this block or an enclosing one."""
        return [key for key in self.values if isinstance(key, Linear)]

    def __call__(self, expression: Linear) -> SSAValue:
        if (value := self.values.get(expression)) is None:
            value = self.values[expression] = self._emit_expression(expression)
        return value

    def _emit_expression(self, expression: Linear) -> SSAValue:
        if not expression.terms:
            return self.build.constant(expression.constant)
        if expression.constant:
            return self._emit_sum(expression.variable_part, number(expression.constant))
        *others, (term, coefficient) = expression.terms.items()
        if others:
            return self._emit_sum(Linear(dict(others)), Linear({term: coefficient}))
        if coefficient != 1:
            operands = self(Linear({term: 1})), self(number(coefficient))
            return self.build(arith.MuliOp, *operands, overflowFlags=self.flags)
        if not isinstance(term, Floor):
            raise ScopError(f"'{term}' is used outside the loop that defines it")
        return self._emit_floor_division(self(term.dividend), term.divisor)

    def _emit_sum(self, lhs: Linear, rhs: Linear) -> SSAValue:
        return self.build(arith.AddiOp, self(lhs), self(rhs), overflowFlags=self.flags)

    def _emit_floor_division(self, dividend: SSAValue, divisor: int) -> SSAValue:
        if divisor & (divisor - 1):
            return self.build(
                arith.FloorDivSIOp, dividend, self.build.constant(divisor, dividend.type)
            )
        shift = self.build.constant(divisor.bit_length() - 1, dividend.type)
        return self.build(arith.ShRSIOp, dividend, shift)

    def reduce_values(self, cls: type[Operation], values: Iterable[SSAValue]) -> SSAValue:
        return reduce(lambda lhs, rhs: self.build(cls, lhs, rhs), values)

    def emit_maximum(self, expressions: Iterable[Linear]) -> SSAValue:
        return self.reduce_values(arith.MaxSIOp, map(self, expressions))

    def emit_minimum(self, expressions: Iterable[Linear]) -> SSAValue:
        return self.reduce_values(arith.MinSIOp, map(self, expressions))

    def emit_vector(self, expression: Linear, lane: str, lane_count: int) -> SSAValue:
        """Emit the vector of `expression` for each value of `lane` in `range(lane_count)`."""
        type = VectorType(INDEX, [lane_count])
        varying: dict[Term, int] = {
            term: k for term, k in expression.terms.items() if Linear({term: 1}).has_variable(lane)
        }
        parts = [self.build(vector.BroadcastOp, self(expression - Linear(varying)), type=type)]
        for term, k in varying.items():
            if isinstance(term, Floor):
                quotient = self._emit_floor_division(
                    self.emit_vector(term.dividend, lane, lane_count), term.divisor
                )
                parts.append(self.build(arith.MuliOp, quotient, self.build.constant(k, type)))
            else:
                parts.append(self.build.constant([k * n for n in range(lane_count)], type))
        return self.reduce_values(arith.AddiOp, parts)

    def _emit_range_mask(self, value: Linear, lane: str, type: Attribute) -> SSAValue:
        """Emit the mask of `value >= 0`, where the coefficient of `lane` is 1 or -1."""
        rest = value - variable(lane) * value[lane]
        if value[lane] < 0:
            return self.build(vector.CreateMaskOp, self(rest + 1), type=type)
        negative = self.build(vector.CreateMaskOp, self(-rest), type=type)
        return self.build(arith.XOrIOp, negative, self.build.constant(1, type))

    def _emit_narrow_test(self, expression: Linear) -> SSAValue | None:
        """Emit an i32 with the sign of `expression`, or return None if no bounded name is in it.

        A GPU's registers have 32 bits, and all threads share the part that needs more:

            n - 128 * block - thread   ==>   clamp(n - 128 * block) - thread
        """
        terms = (Linear({term: k}) for term, k in expression.terms.items())
        bounded = [term for term in terms if self.magnitudes.keys() >= set(term.names)]
        narrow = sum(bounded, number(expression.constant))
        if not bounded or narrow.bound_magnitude(self.magnitudes) >= _CLAMP_LIMIT:
            return None
        if (key := (i32, wide := expression - narrow)) not in self.values:
            raised = self.emit_maximum([wide, number(-_CLAMP_LIMIT)])
            clamped = self.build(arith.MinSIOp, raised, self(number(_CLAMP_LIMIT)))
            self.values[key] = self.build(arith.IndexCastOp, clamped, type=i32)
        total = self.build.constant(narrow.constant, i32)
        for term, k in narrow.terms.items():
            value = self.build(arith.IndexCastOp, self(Linear({term: 1})), type=i32)
            scaled = self.build(
                arith.MuliOp, value, self.build.constant(k, i32), overflowFlags=self.flags
            )
            total = self.build(arith.AddiOp, total, scaled, overflowFlags=self.flags)
        return self.build(arith.AddiOp, self.values[key], total, overflowFlags=self.flags)

    def emit_condition(self, clauses: Clauses, lane: str = "", lane_count: int = 0) -> SSAValue:
        """Emit `clauses` as an i1, or as a mask if `lane` is given."""
        key = (tuple(map(tuple, clauses)), lane, lane_count)
        if key in self.values:
            return self.values[key]
        type: Attribute = VectorType(i1, [lane_count]) if lane else i1

        def emit_constraint(constraint: Constraint) -> SSAValue:
            if lane and abs(constraint.value[lane]) == 1 and constraint.value.is_linear_in(lane):
                sides = (
                    self._emit_range_mask(side, lane, type) for side in constraint.inequalities
                )
                return self.reduce_values(arith.AndIOp, sides)
            value = (
                self.emit_vector(constraint.value, lane, lane_count)
                if lane
                else self._emit_narrow_test(constraint.value) or self(constraint.value)
            )
            zero = self(number(0)) if value.type == INDEX else self.build.constant(0, value.type)
            return self.build.compare("eq" if constraint.is_equality else "sge", value, zero)

        disjuncts = [
            self.reduce_values(
                arith.AndIOp, [*map(emit_constraint, clause)] or [self.build.constant(1, type)]
            )
            for clause in clauses
        ]
        self.values[key] = self.reduce_values(
            arith.OrIOp, disjuncts or [self.build.constant(0, type)]
        )
        return self.values[key]


def emit_address(array: SSAValue, element_offset: SSAValue, emitter: IndexEmitter) -> SSAValue:
    """Emit the byte address at `element_offset` from the aligned pointer of `array`."""
    (base,) = emitter.build.insert(memref.ExtractAlignedPointerAsIndexOp.get(array)).results
    size = emitter(number(get_allocation_size(get_memref_type(array).element_type)))
    return emitter.build(arith.AddiOp, base, emitter.build(arith.MuliOp, element_offset, size))
