"""Packs the operands of a register tile into local arrays, in the order in which it reads them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.ir import Block, Operation, Region, SSAValue

from vdialects import polly

from ...isl.linear import Linear, number, variable
from ...isl.sets import Set, extract_bounds, format_list
from ..scop.dependences import SOURCE, list_pair_iterators, suffix_expression
from ..scop.model import Statement, get_backward_slice
from ..scop.temporaries import declare_array
from ..scop.tree import Band, Extension, Filter, Isolate, Run, Tree
from ..scop.tree_dependences import constrain_to_bands, constrain_to_path
from .kernel_tree import KernelTreeBuilder, TreeContext, nest_bands
from .search_space.bands import ScheduleDimension
from .search_space.kernel import PackedValues

_LAST_WRITE = "latest__"
type Axis = tuple[Linear, Linear]
"""The subscript and the size of one axis of a panel."""


def _get_tile_axis(band: Band, statement: Statement) -> Axis:
    return band.values[statement.name] - variable(band.loop) * band.tile, number(band.tile)


def add_copy_statement(
    context: TreeContext,
    reader: Statement,
    value: SSAValue,
    unused: Collection[str],
    points: Set,
    layout: Sequence[Axis],
) -> str:
    """Stage `value` by a new statement over `points`, which lacks the `unused` iterators."""
    scop, name = context.dependences.scop, context.names.create_name("P")
    local = declare_array(scop, value.type, [[size] for _, size in layout], "panel")
    subscripts = StringAttr(format_list(subscript for subscript, _ in layout))
    copies: dict[SSAValue, SSAValue] = {}
    body = Block([op.clone(copies) for op in get_backward_slice(value, reader)])
    body.add_op(polly.StoreOp(copies[value], local, subscripts))
    iterators = [n for n in reader.iterators if n not in unused]
    op = polly.StatementOp(name, iterators, str(points.coalesce_pieces()), None, Region(body))
    op.location = reader.op.location
    scop.op.statements.block.add_op(op)
    properties = {"subscripts": subscripts, "statement": SymbolRefAttr(name)}
    staged = polly.StagedOp.build(
        operands=[value, local], properties=properties, result_types=[value.type]
    )
    value.replace_uses_with_if(staged.result, lambda use: use.operation is not staged)
    assert isinstance(value.owner, Operation)
    reader.op.body.block.insert_op_after(staged, value.owner)
    scop.statements[name] = Statement.from_op(op)
    return name


class PackedTreeBuilder(KernelTreeBuilder):
    """Builds the tree of a kernel that has panels.

    C[i, j] += A[i, k] * B[k, j]   =>   P[k, j] = B[k, j]; ...; C[i, j] += A[i, k] * P[k, j]
    """

    def _build_blocks(self, outer: Sequence[Band], blocks: Sequence[Band]) -> Tree:
        """Pack for the values of `jam` that follow the last write to the panels' inputs."""
        kernel, scope = self.kernel, [*self.context.path, *outer]
        if not (writes := self._find_clobbering_writes(kernel.panels, scope)):
            return self._build_packed_blocks(scope, *blocks)
        unpacked = super()._build_blocks(outer, blocks)
        _, upper = extract_bounds(_LAST_WRITE, writes.compute_hull().get_constraints())
        # Only a bound that varies with the tile leaves instances above it.
        last = next((x for x in upper if x.has_variable(outer[-2].loop, outer[-1].loop)), None)
        if last is None:
            self.kernel = replace(kernel, panels=(), micro_panels=())
            return unpacked
        jam, packed = blocks[0].values, self._build_packed_blocks(scope, *blocks)
        return tuple(
            Filter({s.name: f"{jam[s.name]} {order} {last}" for s in kernel.group}, tree)
            for order, tree in (("<=", unpacked), (">", packed))
        )

    def _find_clobbering_writes(self, packed: PackedValues, scope: Sequence[Band]) -> Set:
        """Return the values of `jam` up to which an iteration of `scope` writes to `packed`."""
        assert self.kernel.jam is not None
        jam, writes = self.values[self.kernel.jam], list[Set]()
        for reader, value in packed:
            for writer in self.kernel.group:
                flows = self.context.dependences.find_value_flows(writer, reader, value)
                if flows and (flows := flows & constrain_to_path(scope, writer, reader)):
                    index = suffix_expression(jam[writer.name], writer, SOURCE)
                    flows &= f"{_LAST_WRITE} <= {index}"
                    iterators = list_pair_iterators(writer, reader)
                    writes.append(flows.overapproximate_projection(iterators))
        return Set.from_union(writes)

    def _build_packed_blocks(self, scope: list[Band], jam_block: Band, vector_block: Band) -> Tree:
        kernel, loop, jam, vector = (
            self.kernel,
            self.kernel.loop,
            self.kernel.jam,
            self.kernel.vector,
        )
        assert jam is not None and vector is not None
        vector_tile, loop_tile = scope[-2:]
        tree = nest_bands([vector_block], self._build_register_tile())
        if not self._find_clobbering_writes(kernel.micro_panels, [*scope, jam_block]):
            for reader, value in kernel.micro_panels:
                layout = [_get_tile_axis(band, reader) for band in (jam_block, loop_tile)]
                copy = self._add_copy(reader, value, vector, [*scope, jam_block], layout)
                tree = (Extension(copy, self._build_fill(copy, reader, jam, loop, None), tree),)
        tree = nest_bands([jam_block], tree)
        count = vector_tile.tile // vector_block.tile
        block = variable(vector_block.loop) - variable(vector_tile.loop) * count, number(count)
        for reader, value in kernel.panels:
            layout = [block, *(_get_tile_axis(band, reader) for band in (loop_tile, vector_block))]
            copy = self._add_copy(reader, value, jam, scope, layout)
            fill = self._build_fill(copy, reader, loop, vector, vector_block)
            tree = (Extension(copy, fill, tree),)
        return tree

    def _add_copy(
        self,
        reader: Statement,
        value: SSAValue,
        invariant: ScheduleDimension,
        scope: Sequence[Band],
        layout: Sequence[Axis],
    ) -> str:
        """Add a statement that packs `value` in each iteration of `scope`. Return its name."""
        unused = [invariant.bases[reader]]
        points = constrain_to_bands(reader.domain, scope, reader).project_out(unused)
        return add_copy_statement(self.context, reader, value, unused, points, layout)

    def _build_fill(
        self,
        copy: str,
        reader: Statement,
        row: ScheduleDimension,
        lane: ScheduleDimension,
        block: Band | None,
    ) -> Tree:
        """Build the loops of `copy`, vectorised along `lane`, in the reader's `block` if any."""
        values = {dim: {copy: self.values[dim][reader.name]} for dim in (row, lane)}

        def create_band(prefix: str, dim: ScheduleDimension, body: Tree, **options: int) -> Band:
            return replace(self.context.create_band(prefix, dim, values[dim], **options), body=body)

        native, run = self.kernel.body.native_lanes, (Run(copy),)
        vector = (create_band("l", lane, run, vector=block.tile if block else native),)
        scalar = (create_band("c", lane, run),)
        if block is None:
            isolate = Isolate(create_band("b", lane, vector, tile=native), scalar)
            return (create_band("c", row, (isolate,)),)
        block = replace(block, values=values[lane])
        if reader not in self.kernel.find_transposed_statements():
            isolate = Isolate(replace(block, body=vector), nest_bands([block], scalar))
            return (create_band("c", row, (isolate,)),)
        columns = (create_band("u", row, vector, unroll=native),)
        squares = create_band("b", row, columns, tile=native)
        return nest_bands([block], (Isolate(squares, (create_band("c", row, scalar),)),))
