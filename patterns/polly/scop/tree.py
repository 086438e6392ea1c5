"""Converts schedule trees to and from IR. The `polly` ops define the semantics of the nodes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from xdsl.dialects.builtin import DictionaryAttr, IntegerAttr, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Block, Operation, Region

from vdialects import polly

from ...attributes import read_attribute
from ...isl.linear import Linear, variable
from ...isl.sets import ScopError, format_interval, parse_linear

_BAND_FLAGS = ("masked", "parallel", "floating", "aligned", "prefetch", "guarded")
_BAND_SIZES = ("tile", "unroll", "vector", "threads", "repeat", "stage")


@dataclass(frozen=True)
class Run:
    statement: str


@dataclass(frozen=True)
class Band:
    loop: str
    values: Mapping[str, Linear]
    body: Tree
    tile: int = 0
    unroll: int = 0
    vector: int = 0
    masked: bool = False
    parallel: bool = False
    floating: bool = False
    aligned: bool = False
    prefetch: bool = False
    guarded: bool = False
    threads: int = 0
    repeat: int = 0
    stage: int = 0

    @property
    def start(self) -> Linear:
        """The first value of the loop's current iteration."""
        return variable(self.loop) * (1 if self.floating else self.tile or 1)

    def format_membership(self, value: Linear) -> str:
        """Return the constraint that `value` belongs to the loop's current iteration."""
        if self.tile:
            return format_interval(self.start, value, self.tile)
        return f"{value} = {self.loop}"


@dataclass(frozen=True)
class Filter:
    conditions: Mapping[str, str]
    body: Tree


@dataclass(frozen=True)
class Extension:
    statement: str
    fill: Tree
    body: Tree


@dataclass(frozen=True)
class Isolate:
    full: Band
    rest: Tree


@dataclass(frozen=True)
class Launch:
    threads: int
    body: Tree

    @property
    def grid_bands(self) -> list[Band]:
        """The bands that divide the instances among blocks and threads, outermost first."""
        return [node for node in walk_tree(self.body) if isinstance(node, Band) and node.threads]


Node = Run | Band | Filter | Extension | Isolate | Launch
Tree = tuple[Node, ...]
"""A sequence of nodes."""


def get_children(node: Node) -> Tree:
    match node:
        case Run():
            return ()
        case Extension():
            return node.fill + node.body
        case Isolate():
            return (node.full, *node.rest)
        case _:
            return node.body


def walk_tree(tree: Tree) -> Iterator[Node]:
    for node in tree:
        yield node
        yield from walk_tree(get_children(node))


def collect_statements(tree: Tree) -> list[str]:
    return list(dict.fromkeys(node.statement for node in walk_tree(tree) if isinstance(node, Run)))


def _read_string_dictionary(dictionary: DictionaryAttr) -> dict[str, str]:
    texts: dict[str, str] = {}
    for name, text in dictionary.data.items():
        if not isinstance(text, StringAttr):
            raise ScopError(f"expected a string for {name}, got {text}")
        texts[name] = text.data
    return texts


def read_tree(region: Region) -> Tree:
    return tuple(map(_read_node, polly.get_region_ops(region)))


def _read_node(op: Operation) -> Node:
    match op:
        case polly.BandOp():
            values = {
                name: parse_linear(text)
                for name, text in _read_string_dictionary(op.values).items()
            }
            sizes = {name: read_attribute(getattr(op, name)) or 0 for name in _BAND_SIZES}
            flags = {name: getattr(op, name) is not None for name in _BAND_FLAGS}
            return replace(Band(op.loop.data, values, read_tree(op.body)), **sizes, **flags)
        case polly.LaunchOp():
            return Launch(op.threads.value.data, read_tree(op.body))
        case polly.FilterOp():
            return Filter(_read_string_dictionary(op.conditions), read_tree(op.body))
        case polly.ExtensionOp():
            return Extension(op.statement.string_value(), read_tree(op.fill), read_tree(op.body))
        case polly.IsolateOp():
            (full,) = read_tree(op.full)
            assert isinstance(full, Band)
            return Isolate(full, read_tree(op.rest))
        case _:
            assert isinstance(op, polly.RunOp)
            return Run(op.statement.string_value())


def write_tree(tree: Tree) -> Region:
    return Region(Block(map(_write_node, tree)))


def _write_string_dictionary(values: Mapping[str, object]) -> DictionaryAttr:
    return DictionaryAttr({name: StringAttr(str(value)) for name, value in values.items()})


def _write_node(node: Node) -> Operation:
    match node:
        case Run():
            return polly.RunOp.build(properties={"statement": SymbolRefAttr(node.statement)})
        case Band():
            sizes = {name: getattr(node, name) for name in _BAND_SIZES}
            statements = collect_statements(node.body)
            properties = {
                "loop": StringAttr(node.loop),
                "values": _write_string_dictionary(
                    {s: v for s, v in node.values.items() if s in statements}
                ),
                **{name: IntegerAttr(size, 64) for name, size in sizes.items() if size},
                **{name: UnitAttr() for name in _BAND_FLAGS if getattr(node, name)},
            }
            return polly.BandOp.build(properties=properties, regions=[write_tree(node.body)])
        case Filter():
            conditions = {"conditions": _write_string_dictionary(node.conditions)}
            return polly.FilterOp.build(properties=conditions, regions=[write_tree(node.body)])
        case Extension():
            return polly.ExtensionOp.build(
                properties={"statement": SymbolRefAttr(node.statement)},
                regions=[write_tree(node.fill), write_tree(node.body)],
            )
        case Launch():
            threads = {"threads": IntegerAttr(node.threads, 64)}
            return polly.LaunchOp.build(properties=threads, regions=[write_tree(node.body)])
        case Isolate():
            return polly.IsolateOp.build(regions=[write_tree((node.full,)), write_tree(node.rest)])
