"""Describes the statement copier to the modules that it calls for an opaque loop."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from xdsl.ir import Block, Region, SSAValue

from ...builder import OpBuilder
from ...isl.linear import Linear
from ...machine import Machine
from ..scop.indices import IndexEmitter

type Values = Sequence[SSAValue]


class Copier(Protocol):
    """The part of `StatementCopier` that copies the regions of a loop."""

    names: Mapping[str, Linear]
    emitter: IndexEmitter
    lane_count: int
    mask: SSAValue | None
    is_conditional: bool
    machine: Machine

    @property
    def build(self) -> OpBuilder: ...
    def enter_block(self, block: Block) -> Copier: ...
    def copy_region(self, region: Region) -> Values: ...
    def is_uniform(self, values: Values) -> bool: ...
    def get_scalar(self, value: SSAValue, lane: int) -> SSAValue: ...
    def get_vector(self, value: SSAValue) -> SSAValue: ...
    def define_value(self, old: SSAValue, new: SSAValue, *, is_uniform: bool) -> None: ...
