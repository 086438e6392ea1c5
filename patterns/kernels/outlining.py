"""The pass `vd-outline-kernels`.

gpu.launch blocks(b) threads(t):         gpu.module @kernels:
    B[64 * b + t] = A[64 * b + t]   ==>      gpu.func @f_kernel0(A, B) kernel: ...
                                         gpu.launch_func @kernels::@f_kernel0 args(A, B)
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from xdsl.context import Context
from xdsl.dialects import func, gpu, scf
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    FunctionType,
    IntegerAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i64,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream import create_op
from vdialects.upstream.gpu.kernels import KERNEL, LaunchFuncOp
from vdialects.upstream.gpu.syntax import WORKGROUP_COUNT, get_attributions
from vdialects.upstream.types import match_memref

from ..builder import INDEX, OpBuilder, move_region
from ..loop_hints import NO_ALIAS, NO_ALIAS_REGION
from ..outlining import is_rebuildable_view, outline_region
from ..symbols import find_enclosing_function, get_symbol_name
from . import MIN_BLOCKS
from .dependencies import DependencyCopier
from .launches import is_device_code

_INDEX_OPS = (gpu.BlockIdOp, gpu.ThreadIdOp, gpu.GridDimOp, gpu.BlockDimOp)
"""The op for each group of three leading arguments of a launch's body."""


def _generate_names(stem: str, used_names: set[str | None]) -> Iterator[str]:
    return (name for number in count() if (name := f"{stem}{number}") not in used_names)


def _wrap_body(launch: gpu.LaunchOp) -> Operation:
    """Move the ops of `launch` into one block of a new op, which captures the body's arguments."""
    entry = launch.body.blocks[0]
    for block in launch.body.blocks:
        if isinstance(block.last_op, gpu.TerminatorOp):
            Rewriter.replace_op(block.last_op, scf.YieldOp())
    assert entry.first_op is not None
    entry.split_before(entry.first_op)
    launch.body.detach_block(entry)
    body = move_region(launch.body)
    launch.body.add_block(entry)
    if len(body.blocks) > 1:
        (inner := scf.ExecuteRegionOp([], body)).location = launch.location
        body = Region(Block([inner]))
    elif body.block.last_op is not None:
        body.block.erase_op(body.block.last_op)
    entry.add_op(wrapper := scf.ExecuteRegionOp([], body))
    wrapper.location = launch.location
    return wrapper


def _convert_arguments(
    block: Block, captures: Sequence[SSAValue], launch: gpu.LaunchOp
) -> tuple[list[SSAValue], int]:
    """Turn the arguments that stand for those of `launch` into index ops and attributions.

    Return the captures that remain arguments, and the number of workgroup attributions.
    """
    arguments: dict[SSAValue, SSAValue] = dict(zip(captures, block.args, strict=True))
    build, workgroup_count = OpBuilder.at(InsertPoint.at_start(block), launch.location), 0
    for source in launch.body.blocks[0].args:
        if (argument := arguments.pop(source, None)) is None:
            continue
        if source.index < launch.num_config_region_args:
            group, axis = divmod(source.index, 3)
            replacement = build(_INDEX_OPS[group], type=INDEX, dimension="xyz"[axis])
        else:
            replacement = block.insert_arg(source.type, len(block.args))
            workgroup_count += source in get_attributions(launch)[0]
        replacement.name_hint = source.name_hint
        argument.replace_all_uses_with(replacement)
        block.erase_arg(block.args[block.args.index(argument)])
    return list(arguments), workgroup_count


def _outline_launch(launch: gpu.LaunchOp, name: str, copier: DependencyCopier) -> None:
    if launch.clusterSizeX is not None:
        raise UnsupportedError.from_op(launch, "clusters of blocks are not supported")
    copier.hoist_globals(launch)
    function = outline_region(
        _wrap_body(launch),
        name,
        can_clone=lambda x: is_rebuildable_view(x) or copier.is_embedded(x),
    )
    block, (call,) = function.body.block, launch.body.block.ops
    operands, workgroup_count = _convert_arguments(block, call.operands, launch)
    assert isinstance(block.last_op, func.ReturnOp)
    Rewriter.replace_op(block.last_op, create_op(gpu.ReturnOp))
    types = [operand.type for operand in operands]
    properties: dict[str, Attribute] = {"function_type": FunctionType.from_lists(types, [])}
    if NO_ALIAS_REGION in launch.attributes:
        properties["arg_attrs"] = ArrayAttr(
            DictionaryAttr({} if match_memref(type) is None else {NO_ALIAS: UnitAttr()})
            for type in types
        )
    attributes = {
        "sym_name": StringAttr(name),
        KERNEL: UnitAttr(),
        WORKGROUP_COUNT: IntegerAttr(workgroup_count, i64),
        **{key: value for key, value in launch.attributes.items() if key == MIN_BLOCKS},
    }
    body = move_region(function.body)
    kernel = create_op(gpu.FuncOp, (), (), properties, attributes=attributes, regions=[body])
    copier.target.body.block.add_op(kernel)
    copier.copy_dependencies(kernel)
    sizes = launch.operands[len(launch.asyncDependencies) :]
    replacement = LaunchFuncOp(
        SymbolRefAttr(copier.target.sym_name, [name]),
        sizes[:3],
        sizes[3:6],
        kernelOperands=operands,
        async_launch=launch.asyncToken is not None,
        asyncDependencies=launch.asyncDependencies,
        dynamicSharedMemorySize=launch.dynamicSharedMemorySize,
    )
    kernel.location = replacement.location = launch.location
    Rewriter.replace_op(launch, replacement)


def outline_kernels(module: ModuleOp) -> None:
    """Replace each `gpu.launch` with a `gpu.launch_func` of a kernel in one new `gpu.module`."""
    if not (launches := [op for op in module.walk() if isinstance(op, gpu.LaunchOp)]):
        return
    if nested := next(filter(is_device_code, launches), None):
        raise UnsupportedError.from_op(nested, "a kernel cannot launch another kernel")
    used_names = set(map(get_symbol_name, module.ops))
    name = StringAttr(next(_generate_names("kernels", used_names)))
    target = create_op(gpu.ModuleOp, properties={"sym_name": name}, regions=[Region(Block())])
    assert isinstance(target, gpu.ModuleOp)
    target.location, copier = launches[0].location, DependencyCopier(module, target)
    module.body.block.add_op(target)
    module.attributes["gpu.container_module"] = UnitAttr()
    for launch in launches:
        function = find_enclosing_function(launch)
        stem = f"{(function and get_symbol_name(function)) or ''}_kernel"
        used_names.add(kernel_name := next(_generate_names(stem, used_names)))
        _outline_launch(launch, kernel_name, copier)
    copier.erase_unused_originals(module)


@dataclass(frozen=True)
class OutlineKernelsPass(ModulePass):
    """Move the body of each `gpu.launch` into a `gpu.func`, with the symbols that it uses.

    Constants and views are rebuilt in the kernel, so an array keeps its marks and its bounds.
    """

    name = "vd-outline-kernels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        outline_kernels(op)
