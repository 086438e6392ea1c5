"""Builds a program while running it, so that an op with an undefined result is discarded."""

import random
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field

from .elements import I1, I8, INDEX, UndefinedError, require_bits, require_condition
from .literals import LANE_CATEGORIES, draw_lane, format_dense, format_lane, pack_lanes
from .memory import Buffer, Contents, Memory, View
from .program import (
    ARENA_BYTE_COUNT,
    Block,
    MemRefType,
    State,
    Statement,
    Type,
    Value,
    format_arena_type,
    join,
)

RECIPES = []
_MAX_NAME_COUNT = 28
"""Limits the size of a program, since nearly every name is the result of an op."""


@dataclass(frozen=True)
class Recipe:
    """`function(builder, subject)` emits ops on a value that `accepts` allows."""

    function: Callable
    accepts: Callable
    weight: float
    variants: tuple
    """If there are any, `function` takes one as its third argument."""


def recipe(accepts, weight=1, variants=()):
    def register(function):
        RECIPES.append(Recipe(function, accepts, weight, tuple(variants)))
        return function

    return register


def is_memref(value):
    return isinstance(value.type, MemRefType)


def is_numeric(value):
    return not is_memref(value)


def is_scalar(value):
    return value.shape is None


def is_vector(value):
    return is_numeric(value) and bool(value.shape)


def is_float(value):
    return is_numeric(value) and value.element.is_float


def is_integer(value):
    return is_numeric(value) and not value.element.is_float


@dataclass(eq=False)
class Scope:
    block: Block
    values: list = field(default_factory=list)
    """The candidates for operands, oldest first."""
    is_function: bool = False
    finalizers: list = field(default_factory=list)


@dataclass
class Profile:
    """The choices that one program draws from. With few, particular chains of ops are likely."""

    elements: list
    shapes: list
    recipes: list
    lane_categories: list
    constant_probability: float
    is_portable: bool
    """Avoid what MLIR's own lowering computes differently from our documented behaviour."""


class Builder:
    def __init__(self, seed, profile):
        self.seed, self.profile, self.rng = seed, profile, random.Random(seed)
        self.state, self.scopes = State(), [Scope(Block(), is_function=True)]
        self.arena, self.arena_size = bytearray(self.rng.randbytes(ARENA_BYTE_COUNT)), 0
        self.name_count, self.preferences = 0, {}

    def flip_coin(self, probability=0.5):
        return self.rng.random() < probability

    def choose(self, options):
        require_condition(options)
        return self.rng.choice(options)

    def choose_variant(self, options):
        """Often repeat the last choice among `options`, since LLVM combines ops of one kind."""
        key = tuple(options)
        if key not in self.preferences or self.flip_coin(0.6):
            self.preferences[key] = self.choose(key)
        return self.preferences[key]

    def make_name(self, prefix):
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def make_symbol(self):
        return self.make_name(f"@symbol{self.seed}_")

    def make_value(self, type):
        return Value(self.make_name("%v"), type)

    def get_data(self, value):
        return self.state.data[value]

    @property
    def function_scope(self):
        return next(scope for scope in reversed(self.scopes) if scope.is_function)

    @property
    def has_arena(self):
        return self.function_scope is self.scopes[0]

    @contextmanager
    def hoist_insertion_point(self):
        """Emit before all open regions, where each value is a valid affine symbol."""
        scopes = self.scopes
        self.scopes = scopes[: scopes.index(self.function_scope) + 1]
        try:
            yield
        finally:
            self.scopes = scopes

    def append(self, statement, *, is_candidate=True):
        scope = self.scopes[-1]
        self.state.execute(statement)
        scope.block.statements.append(statement)
        if is_candidate:
            scope.values += statement.results
        return statement.results

    def emit_stateful(self, text, operands, types, compute, *, declaration=(), **options):
        """Append an op whose `compute` takes the `State` and returns a list of results."""
        results = [self.make_value(type) for type in types]
        parts = [f"{join(results)} = " * bool(results), *([text] if type(text) is str else text)]
        statement = Statement(parts, list(operands), results, compute, list(declaration))
        return self.append(statement, **options)

    def emit(self, text, operands, type, compute, **options):
        """Append an op with one result, whose `compute` takes only the operands' data."""
        return self.emit_stateful(
            text, operands, [type], lambda _, *data: [compute(*data)], **options
        )[0]

    def try_emit_ops(self, function, *arguments):
        """Call `function(self, *arguments)`, and undo it if it raises `UndefinedError`."""
        scopes, memory, arena_size = list(self.scopes), Memory(self.state.memory), self.arena_size
        lists = [x for s in scopes for x in (s.block.statements, s.values, s.finalizers)]
        lengths = list(map(len, lists))
        try:
            function(self, *arguments)
        except UndefinedError:
            self.scopes, self.state.memory, self.arena_size = scopes, memory, arena_size
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            return False
        return True

    # Operands.

    def list_visible_values(self):
        start = self.scopes.index(self.function_scope)
        return [value for scope in self.scopes[start:] for value in scope.values]

    def draw_lane(self, element):
        categories = self.profile.lane_categories if self.flip_coin(0.85) else LANE_CATEGORIES
        return draw_lane(self.rng, element, categories)

    def draw_lanes(self, type):
        if self.flip_coin(0.15):
            return self.draw_special_lanes(type)
        lanes = [self.draw_lane(type.element) for _ in range(type.lane_count)]
        return lanes[:1] * len(lanes) if self.flip_coin(0.1) else lanes

    def draw_special_lanes(self, type):
        """Return lanes of one of the categories that folds look for."""
        category = self.choose(["zero", "nan", "nan", "limit", "small"])
        lanes = [draw_lane(self.rng, type.element, [category]) for _ in range(type.lane_count)]
        return lanes[:1] * len(lanes) if self.flip_coin(0.4) else lanes

    def make_constant(self, type, lanes):
        array = type.make_array(lanes)
        if type.shape is not None:
            literal = f"{format_dense(self.rng, type.element, array)} : {type}"
        else:
            literal = format_lane(self.rng, type.element, array.item())
            literal += f" : {type}" * (type.element is not I1)
        with self.hoist_insertion_point():
            text = f"arith.constant {literal}"
            return self.emit(text, [], type, lambda: array, is_candidate=False)

    def allocate_buffer(self, byte_count, data=None):
        """Reserve bytes of the arena, and initialise them with `data` if given."""
        alignment = 16 if byte_count % 64 else 64
        start = self.arena_size + -self.arena_size % alignment
        self.arena_size = start + byte_count
        require_condition(self.has_arena and self.arena_size <= ARENA_BYTE_COUNT)
        if data is not None:
            self.arena[start : start + byte_count] = data.to_bytes(byte_count, "little")
        bits = int.from_bytes(self.arena[start : start + byte_count], "little")
        return Buffer(byte_count, Contents(bits, (1 << 8 * byte_count) - 1), start)

    def _format_arena_access(self, buffer, type):
        index, element = self.make_name("%i"), type.element
        text = f"{index} = arith.constant {buffer.arena_offset // element.byte_stride} : index\n"
        access = f"%arena_{element}[{index}] : {format_arena_type(element)}"
        row_type = Type(element, (type.lane_count,))
        if type.shape is None:
            return text, "memref", access, type
        return text, "vector", f"{access}, {row_type}", row_type

    def make_load(self, value, array):
        """Return a statement that defines `value` by loading `array` from the arena."""
        type, lanes = value.type, [require_bits(lane) for lane in array.flat]
        if type.element is I1 and not self.profile.is_portable:
            lanes = [lane * self.choose([1, 1, 2, 128, 255]) for lane in lanes]
        bits = pack_lanes(lanes, 8 if type.element is I1 else type.element.bit_width)
        buffer = self.allocate_buffer(type.lane_count * type.element.byte_stride, bits)
        text, dialect, access, row_type = self._format_arena_access(buffer, type)
        row = value if row_type == type else self.make_name("%row")
        text += f"{row} = {dialect}.load {access}"
        if row is not value:
            text += f"\n{value} = vector.shape_cast {row} : {row_type} to {type}"
        return Statement([f"{text}  // {join(map(hex, lanes))}"], [], [value], lambda _: [array])

    def _has_own_layout(self, type):
        """MLIR packs a vector of `i1` in memory, so a portable program may not access one."""
        return self.profile.is_portable and type.element is I1 and type.shape is not None

    def make_store(self, value):
        """Return a statement that stores `value` to new bytes of the arena."""
        type = value.type
        if self._has_own_layout(type):
            type = type.with_element(I8)
            text = f"arith.extui {value} : {value.type} to {type}"
            value = self.emit(text, [value], type, lambda array: array, is_candidate=False)
        buffer = self.allocate_buffer(type.lane_count * type.element.byte_stride)
        view = View(buffer, type.element, (type.lane_count,), (1,))
        text, dialect, access, row_type = self._format_arena_access(buffer, type)
        row = value if row_type == type else self.make_name("%row")
        if row is not value:
            text += f"{row} = vector.shape_cast {value} : {type} to {row_type}\n"
        text += f"{dialect}.store {row}, {access}  // byte {buffer.arena_offset}"

        def compute(state, array):
            state.memory.store_row(view, [0], list(array.flat))

        return Statement([text], [value], [], compute)

    def make_input(self, type, lanes=None):
        """Define a constant or a loaded value, before all open regions."""
        lanes = self.draw_lanes(type) if lanes is None else lanes
        can_load = self.has_arena and not self._has_own_layout(type)
        if not can_load or self.flip_coin(self.profile.constant_probability):
            return self.make_constant(type, lanes)
        return self.make_loaded_value(type, lanes)

    def make_loaded_value(self, type, lanes=None):
        """Define a value that LLVM cannot fold, by default of uniformly random bits."""
        width = type.element.bit_width
        lanes = lanes or [self.rng.getrandbits(width) for _ in range(type.lane_count)]
        statement = self.make_load(self.make_value(type), type.make_array(lanes))
        with self.hoist_insertion_point():
            return self.append(statement, is_candidate=False)[0]

    def make_index(self, number, element=INDEX):
        make = self.make_constant if self.flip_coin() else self.make_input
        return make(Type(element), [number & element.mask])

    def make_mixed_indices(self, numbers):
        """Return each of `numbers` as itself or, at random, as a value."""
        return [self.make_index(number) if self.flip_coin(0.3) else number for number in numbers]

    def find_value(self, accepts):
        """Return a visible value that `accepts` allows, most often a recent one, or None."""
        candidates = list(filter(accepts, self.list_visible_values()))
        age = int(self.rng.expovariate(0.8))
        return candidates[-1 - age % len(candidates)] if candidates else None

    def get_operand(self, type, reuse_probability=0.55):
        if self.flip_coin(reuse_probability) and (
            value := self.find_value(lambda value: value.type == type)
        ):
            return value
        return self.make_input(type)

    def draw_type(self):
        return Type(self.choose(self.profile.elements), self.choose(self.profile.shapes))

    # Blocks.

    def emit_steps(self, count, recipes=None):
        recipes = recipes or self.profile.recipes
        for _ in range(8 * count):
            is_block_empty = not self.scopes[-1].block.statements
            if not count or (self.name_count > _MAX_NAME_COUNT and not is_block_empty):
                break
            count -= self.try_emit_ops(Builder._emit_step, recipes)

    def _emit_step(self, recipes):
        subject = self.find_value(bool) if self.flip_coin(0.9) else None
        if subject is None or not any(recipe.accepts(subject) for recipe in recipes):
            subject = self.make_input(self.draw_type())
        self.apply_recipe(recipes, subject)

    def apply_recipe(self, recipes, subject):
        applicable = [recipe for recipe in recipes if recipe.accepts(subject)]
        require_condition(applicable)
        (chosen,) = self.rng.choices(applicable, [recipe.weight for recipe in applicable])
        variants = [self.choose_variant(chosen.variants)] if chosen.variants else []
        chosen.function(self, subject, *variants)

    def close_scope(self, *, stores_unused=True):
        scope = self.scopes[-1]
        used = scope.block.collect_used_values()
        for value in filter(is_numeric, scope.values if stores_unused and self.has_arena else ()):
            if value not in used or self.flip_coin(0.08):
                self.try_emit_ops(lambda _, value=value: self.append(self.make_store(value)))
        for finalize in reversed(scope.finalizers):
            finalize()

    def build_block(self, arguments, fill, *, is_function=False, stores_unused=True):
        """Return a block of what `fill(*values)` emits and yields.

        `arguments` has a type and sample data for each block argument.
        """
        require_condition(len(self.scopes) < 4)
        block, memory = Block([self.make_value(t) for t, _ in arguments]), Memory(self.state.memory)
        for value, (_, data) in zip(block.arguments, arguments, strict=True):
            self.state.bind(value, data)
        self.scopes.append(Scope(block, list(block.arguments), is_function))
        block.yielded = list(fill(*block.arguments) or ())
        self.close_scope(stores_unused=stores_unused)
        self.scopes.pop()
        self.state.memory = memory
        return block

    def build_random_block(self, arguments, result_types, recipes=None, **options):
        def fill(*_):
            self.emit_steps(self.rng.randint(1, 3), recipes)
            return [self.get_result(type) for type in result_types]

        return self.build_block(arguments, fill, **options)

    def get_result(self, type):
        if isinstance(type, MemRefType):  # A memref that the block defines may not outlive it.
            local = [value for s in self.scopes[-1].block.statements for value in s.results]
            return self.find_value(lambda value: value.type == type and value not in local)
        return self.get_operand(type, 1)

    def describe_arguments(self, values):
        return [(value.type, self.get_data(value)) for value in values]
