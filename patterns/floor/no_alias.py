"""Outlines each region with `NO_ALIAS_REGION` into a function whose arrays are `llvm.noalias`.

LLVM's inliner turns the attributes into alias scopes, which hold for one execution of the region.
"""

from xdsl.dialects import llvm, scf
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, UnitAttr

from vdialects.upstream.types import match_memref

from ..loop_hints import NO_ALIAS, NO_ALIAS_REGION
from ..outlining import generate_function_names, is_rebuildable_view, outline_region
from ..symbols import get_callee_name

NO_VECTORIZATION = StringAttr("noimplicitfloat")
OUTLINED_PREFIX = "vd.nest"


def outline_no_alias_regions(module: ModuleOp) -> set[str]:
    """Outline the regions, after the checks are inserted. Return the new functions' names."""
    names, outlined = generate_function_names(module, OUTLINED_PREFIX), set[str]()
    for op in list(module.walk(region_first=True)):
        if not isinstance(op, scf.ExecuteRegionOp) or NO_ALIAS_REGION not in op.attributes:
            continue
        last = op.region.blocks[0].last_op
        if len(op.region.blocks) > 1 or not isinstance(last, scf.YieldOp):
            continue
        results = tuple(last.operands)
        op.region.block.erase_op(last)
        function = outline_region(op, name := next(names), results, is_rebuildable_view)
        function.arg_attrs = ArrayAttr(
            DictionaryAttr({} if match_memref(type) is None else {NO_ALIAS: UnitAttr()})
            for type in function.function_type.inputs
        )
        module.body.block.add_op(function)
        outlined.add(name)
    return outlined


def keep_nests_vectorizable(module: ModuleOp, outlined: set[str]) -> None:
    """Keep each `outlined` function free of `NO_VECTORIZATION`, also that of its caller."""
    functions = {op.sym_name.data: op for op in module.ops if isinstance(op, llvm.FuncOp)}
    for name, function in functions.items() if outlined else ():
        if NO_VECTORIZATION not in (attributes := function.passthrough or ()):
            continue
        if name in outlined:
            function.passthrough = ArrayAttr(x for x in attributes if x != NO_VECTORIZATION)
        for call in (op for op in function.walk() if isinstance(op, llvm.CallOp)):
            if (callee := get_callee_name(call)) in outlined:
                functions[callee].no_inline = UnitAttr()
