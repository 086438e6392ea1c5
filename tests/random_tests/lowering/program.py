"""A generated program: its statements, its MLIR text, and the interpreter that models it.

The function takes one argument, the arena, whose bytes hold every input and output.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from math import prod
from textwrap import indent

import numpy as np

from .elements import ELEMENTS, WIDE_INTEGER, Element
from .memory import Buffer, Contents, Memory

ARENA_BYTE_COUNT = 4096
ARENA_TYPE = f"memref<{ARENA_BYTE_COUNT}xi8>"


def join(items):
    return ", ".join(map(str, items))


def _format_size(size):
    return "?" if size is None else str(size)


@dataclass(frozen=True)
class Type:
    """A vector, or a scalar if `shape` is None."""

    element: Element
    shape: tuple | None = None

    def __str__(self):
        if self.shape is None:
            return self.element.name
        return f"vector<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    @property
    def lane_count(self):
        return prod(self.shape or ())

    def with_element(self, element):
        return Type(element, self.shape)

    def make_array(self, lanes):
        return np.array(lanes, object).reshape(self.shape or ())


@dataclass(frozen=True)
class MemRefType:
    """A memref type. None stands for `?`, but `strides` of None is the identity layout."""

    element: Element
    shape: tuple
    strides: tuple | None = None
    offset: int | None = 0

    def __str__(self):
        layout = ""
        if self.strides is not None:
            strides = join(map(_format_size, self.strides))
            layout = f", strided<[{strides}], offset: {_format_size(self.offset)}>"
        return f"memref<{''.join(f'{_format_size(n)}x' for n in self.shape)}{self.element}{layout}>"


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    type: Type | MemRefType

    def __str__(self):
        return self.name

    @property
    def element(self):
        return self.type.element

    @property
    def shape(self):
        return self.type.shape


@dataclass(eq=False)
class Block:
    """A block's arguments, statements and yielded values. The parent prints the terminator."""

    arguments: list = field(default_factory=list)
    statements: list = field(default_factory=list)
    yielded: list = field(default_factory=list)

    def __str__(self):
        return "\n" + indent("".join(f"{statement}\n" for statement in self.statements), "  ")

    def walk(self):
        for statement in self.statements:
            yield statement
            for block in statement.blocks:
                yield from block.walk()

    def collect_used_values(self):
        used = set(self.yielded)
        for statement in self.walk():
            used.update(statement.operands, *(block.yielded for block in statement.blocks))
        return used


@dataclass(eq=False)
class Statement:
    """One op, or a few that the model treats as one."""

    parts: list
    """Strings and blocks, which make up the text."""
    operands: list
    results: list
    compute: Callable
    """Takes the `State` and the operands' data, and returns a list of the results' data."""
    declaration: list = field(default_factory=list)
    """The parts of a global or a function that the statement refers to."""

    def __str__(self):
        return "".join(map(str, self.parts))

    @property
    def blocks(self):
        return [part for part in (*self.parts, *self.declaration) if isinstance(part, Block)]


class State:
    """The data of each value, an array of lanes or a `View`, and the contents of memory."""

    def __init__(self):
        self.data, self.memory = {}, Memory()

    def execute(self, statement):
        results = statement.compute(self, *(self.data[value] for value in statement.operands))
        for value, data in zip(statement.results, results or (), strict=True):
            self.bind(value, data)

    def bind(self, value, data):
        self.data[value] = value.type.make_array(data) if isinstance(value.type, Type) else data

    def run_block(self, block, *arguments):
        for value, data in zip(block.arguments, arguments, strict=True):
            self.bind(value, data)
        for statement in block.statements:
            self.execute(statement)
        return [self.data[value] for value in block.yielded]


def format_arena_type(element):
    return f"memref<{ARENA_BYTE_COUNT // element.byte_stride}x{element}>"


@dataclass
class Program:
    seed: int
    body: Block
    arena: bytearray
    """The initial contents."""

    @property
    def name(self):
        return f"program{self.seed}"

    def format_text(self):
        body = str(self.body)
        views = "".join(
            f"\n  %arena_{name} = memref.view %arena[%start][] : {ARENA_TYPE} to "
            + format_arena_type(WIDE_INTEGER if name == WIDE_INTEGER.name else ELEMENTS[name])
            for name in sorted(set(re.findall(r"%arena_(\w+)", body)))
        )
        declarations = "".join(
            "".join(map(str, statement.declaration)) for statement in self.body.walk()
        )
        return (
            f"{declarations}func.func @{self.name}(%arena: {ARENA_TYPE}) "
            "attributes {llvm.emit_c_interface} {\n"
            f"  %start = arith.constant 0 : index{views}{body}  func.return\n}}\n"
        )

    def interpret(self):
        state = State()
        state.run_block(self.body)
        return state

    def find_mismatch(self, final_arena):
        """Describe the first difference between the bytes `final_arena` and the model's."""
        expected = bytearray(self.arena)
        for buffer, contents in self.interpret().memory.items():
            if buffer.arena_offset is not None:
                region = slice(buffer.arena_offset, buffer.arena_offset + buffer.byte_count)
                expected[region] = final_arena[region]
                if mismatch := _compare_contents(buffer, contents, final_arena[region]):
                    return f"buffer at byte {buffer.arena_offset}: {mismatch}"
        if expected != final_arena:
            offset = next(k for k, byte in enumerate(expected) if byte != final_arena[k])
            return f"byte {offset} was overwritten"
        return None


def _compare_contents(buffer: Buffer, contents: Contents, actual_bytes):
    actual = int.from_bytes(actual_bytes, "little")
    for bit_offset, (element, lane) in contents.inexact_lanes.items():
        if not element.is_match(lane, bits := actual >> bit_offset & element.mask):
            number = element.to_float(bits)
            return f"byte {bit_offset // 8}: expected {lane}, actual {number} ({bits:#x})"
    if difference := (actual ^ contents.bits) & contents.known_mask:
        start = ((difference & -difference).bit_length() - 1) // 128 * 16
        expected_bytes = (actual ^ difference).to_bytes(buffer.byte_count, "little")
        expected_text, actual_text = (
            bytes(data[start : start + 16]).hex(" ") for data in (expected_bytes, actual_bytes)
        )
        return f"from byte {start}: expected {expected_text}, actual {actual_text}"
    return None
