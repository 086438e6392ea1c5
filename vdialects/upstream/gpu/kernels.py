"""The ops that define and launch kernels."""

from collections.abc import Sequence
from typing import Any, Self

from xdsl.dialects import gpu
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FlatSymbolRefAttr,
    FunctionType,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
    i32,
)
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, opt_prop_def, prop_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import SymbolOpInterface

from ...symbol_index import lookup_symbol
from ..refinement import refine_op_class, require_true
from ..syntax import (
    INDEX,
    parse_operands,
    parse_result_types,
    parse_types,
    print_items,
)
from .attributes import ObjectAttr
from .syntax import (
    WORKGROUP_COUNT,
    parse_arguments,
    parse_attributions,
    parse_tokens,
    print_arguments,
    print_attributions,
    print_tokens,
    verify_attributions,
)

KERNEL = "gpu.kernel"
_SHARED_SIZE = "dynamic_shared_memory_size"
_KNOWN_SIZES = ("known_block_size", "known_grid_size")


def is_kernel(op: Operation) -> bool:
    """Return whether `op` is a kernel, in MLIR's encoding or in xDSL's."""
    return KERNEL in op.attributes or (isinstance(op, gpu.FuncOp) and op.kernel is not None)


def _parse_shared_size(parser: Parser) -> list[SSAValue]:
    return [parser.parse_operand(i32)] if parser.parse_optional_keyword(_SHARED_SIZE) else []


def _print_shared_size(printer: Printer, op: gpu.LaunchOp | gpu.LaunchFuncOp) -> None:
    if op.dynamicSharedMemorySize is not None:
        print_items(printer, f" {_SHARED_SIZE} ", op.dynamicSharedMemorySize)


def _get_size_groups(op: gpu.LaunchOp | gpu.LaunchFuncOp) -> list[tuple[str, Sequence[SSAValue]]]:
    """Return the keyword and the three sizes of each level of the launch, outermost first."""
    sizes = op.operands[len(op.asyncDependencies) :]
    clusters = [("clusters", sizes[6:9])] if op.clusterSizeX is not None else []
    return [*clusters, ("blocks", sizes[:3]), ("threads", sizes[3:6])]


def _parse_launch_level(parser: Parser) -> tuple[list[Any], list[Any], list[SSAValue]]:
    """Parse `(%x, %y, %z) in (%sx = %a, ...)`. Return the ids, the size arguments and the sizes."""

    def parse_name() -> Parser.Argument:
        return parser.parse_argument(expect_type=False).resolve(INDEX)

    def parse_size() -> tuple[Parser.Argument, SSAValue]:
        name = parse_name()
        parser.parse_punctuation("=")
        return name, parser.parse_operand(INDEX)

    start = parser.pos
    ids = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_name)
    parser.parse_keyword("in")
    sizes = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_size)
    if len(ids) != 3 or len(sizes) != 3:
        parser.raise_error(f"expected 3 ids and 3 sizes, got {len(ids)} and {len(sizes)}", start)
    return list(ids), [name for name, _ in sizes], [size for _, size in sizes]


@refine_op_class(xdsl_verifier=False, module=FlatSymbolRefAttr, function=FlatSymbolRefAttr)
class LaunchOp(gpu.LaunchOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, tokens = parse_tokens(parser)
        has_clusters = parser.parse_optional_keyword("clusters")
        clusters = _parse_launch_level(parser) if has_clusters else [list[Any]()] * 3
        parser.parse_keyword("blocks")
        blocks = _parse_launch_level(parser)
        parser.parse_keyword("threads")
        threads = _parse_launch_level(parser)
        shared_size, properties = _parse_shared_size(parser), dict[str, Attribute]()
        for keyword in ("module", "function"):
            if parser.parse_optional_keyword(keyword):
                with parser.in_parens():
                    properties[keyword] = SymbolRefAttr(parser.parse_symbol_name())
        buffers, attributes = parse_attributions(parser, properties)
        ids = [*blocks[0], *threads[0], *blocks[1], *threads[1], *clusters[0], *clusters[1]]
        body = parser.parse_region([*ids, *buffers])
        return cls.build(
            operands=[tokens, *blocks[2], *threads[2], *(clusters[2] or [None] * 3), shared_size],
            result_types=[types],
            properties=properties,
            regions=[body],
            attributes=attributes | parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_tokens(printer, self)
        arguments = self.body.blocks[0].args
        offsets = {"blocks": (0, 6), "threads": (3, 9), "clusters": (12, 15)}
        for keyword, sizes in _get_size_groups(self):
            ids, names = (arguments[offset : offset + 3] for offset in offsets[keyword])
            print_items(printer, f" {keyword}(", ids, ") in (")
            printer.print_list(
                zip(names, sizes, strict=True), lambda p: print_items(printer, p[0], " = ", p[1])
            )
            printer.print_string(")")
        _print_shared_size(printer, self)
        for keyword in ("module", "function"):
            if keyword in self.properties:
                print_items(printer, f" {keyword}(", self.properties[keyword], ")")
        print_attributions(printer, self)
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False)
        printer.print_op_attributes(self.attributes, reserved_attr_names=(WORKGROUP_COUNT,))

    def verify_(self) -> None:
        require_true(self.body.blocks, "needs a body")
        count = self.num_config_region_args
        is_valid = self.body.blocks[0].arg_types[:count] == (INDEX,) * count
        require_true(is_valid, f"the first {count} arguments of its body must have type index")
        verify_attributions(self)


@refine_op_class(xdsl_verifier=False)
class LaunchFuncOp(gpu.LaunchFuncOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_sizes() -> Sequence[Any]:
            parser.parse_keyword("in")
            with parser.in_parens():
                if len(sizes := parse_operands(parser)) != 3:
                    parser.raise_error(f"expected 3 sizes, got {len(sizes)}")
            return sizes

        def parse_argument() -> SSAValue:
            operand = parser.parse_unresolved_operand()
            parser.parse_punctuation(":")
            return parser.resolve_operand(operand, parser.parse_type())

        types, tokens = parse_tokens(parser)
        kernel = parser.parse_attribute()
        clusters = parse_sizes() if parser.parse_optional_keyword("clusters") else ()
        sizes: list[Any] = []
        for keyword in ("blocks", "threads"):
            parser.parse_keyword(keyword)
            sizes += parse_sizes()
        type = parser.parse_type() if parser.parse_optional_punctuation(":") else INDEX
        sizes = [parser.resolve_operand(size, type) for size in (*sizes, *clusters)]
        shared_size, arguments = _parse_shared_size(parser), []
        if parser.parse_optional_keyword("args"):
            arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_argument)
        return cls.build(
            operands=[tokens, *sizes, *[None] * (9 - len(sizes)), shared_size, arguments, None],
            result_types=[types],
            properties={"kernel": kernel},
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_tokens(printer, self)
        print_items(printer, " ", self.kernel)
        for keyword, sizes in _get_size_groups(self):
            print_items(printer, f" {keyword} in (", sizes, ")")
        if self.gridSizeX.type != INDEX:
            print_items(printer, " : ", self.gridSizeX.type)
        _print_shared_size(printer, self)
        if self.kernelOperands:
            printer.print_string(" args(")
            printer.print_list(
                self.kernelOperands, lambda a: print_items(printer, a, " : ", a.type)
            )
            printer.print_string(")")
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        types = {size.type for _, sizes in _get_size_groups(self) for size in sizes}
        require_true(len(types) == 1, "the grid and block sizes must have one type")
        require_true(len(self.kernel.nested_references) == 1, "expected @module::@kernel")
        if isinstance(container := find_kernel_container(self), BinaryOp):
            return
        require_true(container, f"there is no gpu.module @{self.kernel.root_reference.data}")
        kernel = find_kernel(self)
        require_true(kernel and is_kernel(kernel), f"there is no kernel {self.kernel}")
        if isinstance(kernel, gpu.FuncOp):
            expected = kernel.function_type.inputs.data
            require_true(
                self.kernelOperands.types == expected,
                f"{self.kernel} takes ({', '.join(map(str, expected))})",
            )


def find_kernel_container(launch: gpu.LaunchFuncOp) -> Operation | None:
    """Return the `gpu.module` or the `gpu.binary` that holds the kernel of `launch`."""
    scope = launch.parent_op()
    while scope is not None and scope.name != "builtin.module":
        scope = scope.parent_op()
    op = scope and lookup_symbol(launch.kernel.root_reference.data, scope.regions[0].block)
    return op if isinstance(op, gpu.ModuleOp | BinaryOp) else None


def find_kernel(launch: gpu.LaunchFuncOp) -> Operation | None:
    """Return the function that `launch` starts, unless it is compiled already."""
    if not isinstance(container := find_kernel_container(launch), gpu.ModuleOp):
        return None
    name = launch.kernel.nested_references.data[0]
    return next((op for op in container.body.ops if op.get_attr_or_prop("sym_name") == name), None)


@refine_op_class(xdsl_verifier=False, targets=ArrayAttr, offloadingHandler=Attribute)
class ModuleOp(gpu.ModuleOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: dict[str, Attribute] = {"sym_name": parser.parse_symbol_name()}
        targets = parser.parse_optional_comma_separated_list(
            parser.Delimiter.SQUARE, parser.parse_attribute
        )
        if targets is not None:
            properties["targets"] = ArrayAttr(targets)
        attributes = parser.parse_optional_attr_dict_with_keyword()
        body = parser.parse_region()
        if not body.blocks:
            body.add_block(Block())
        return cls.create(
            properties=properties, attributes=attributes.data if attributes else {}, regions=[body]
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", SymbolRefAttr(self.sym_name))
        if "targets" in self.properties:
            print_items(printer, " ", self.properties["targets"])
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        printer.print_region(self.body, print_empty_block=False)


@refine_op_class(
    xdsl_verifier=False,
    arg_attrs=ArrayAttr,
    res_attrs=ArrayAttr,
    workgroup_attrib_attrs=ArrayAttr,
    private_attrib_attrs=ArrayAttr,
    known_block_size=DenseArrayBase,
    known_grid_size=DenseArrayBase,
)
class FuncOp(gpu.FuncOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name = parser.parse_symbol_name()
        arguments, annotations = parse_arguments(parser)
        type = FunctionType.from_lists([a.type for a in arguments], parse_result_types(parser))
        properties: dict[str, Attribute] = {"function_type": type}
        if annotations is not None:
            properties["arg_attrs"] = annotations
        buffers, attributes = parse_attributions(parser, properties)
        if parser.parse_optional_keyword("kernel"):
            attributes[KERNEL] = UnitAttr()
        if extra := parser.parse_optional_attr_dict_with_keyword():
            attributes |= extra.data
        properties |= {key: attributes.pop(key) for key in _KNOWN_SIZES if key in attributes}
        return cls.create(
            properties=properties,
            attributes={"sym_name": name, **attributes},
            regions=[parser.parse_region([*arguments, *buffers])],
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", SymbolRefAttr(self.sym_name))
        arguments = self.body.blocks[0].args[: len(self.function_type.inputs)]
        print_arguments(printer, arguments, self.properties.get("arg_attrs"))
        if self.function_type.outputs:
            print_items(printer, " -> (", self.function_type.outputs.data, ")")
        print_attributions(printer, self)
        printer.print_string(" kernel" * is_kernel(self))
        printer.print_op_attributes(
            self.attributes | {k: v for k, v in self.properties.items() if k in _KNOWN_SIZES},
            reserved_attr_names=("sym_name", KERNEL, WORKGROUP_COUNT),
            print_keyword=True,
        )
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False)

    def verify_(self) -> None:
        inputs, outputs = self.function_type.inputs.data, self.function_type.outputs.data
        require_true(self.body.blocks, "needs a body")
        is_valid = self.body.blocks[0].arg_types[: len(inputs)] == inputs
        require_true(is_valid, "the arguments of its body must start with those of its type")
        require_true(not (is_kernel(self) and outputs), "a kernel has no results")
        verify_attributions(self)


@refine_op_class()
class ReturnOp(gpu.ReturnOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return parse_terminator(cls, parser)

    def print(self, printer: Printer) -> None:
        print_terminator(printer, self)

    def verify_(self) -> None:
        function: Any = self.parent_op()
        expected = function.function_type.outputs.data
        is_valid = self.operand_types == expected
        require_true(is_valid, f"must return ({', '.join(map(str, expected))})")


def parse_terminator[Op: Operation](cls: type[Op], parser: Parser) -> Op:
    """Parse an optional `%a, %b : type, type`."""
    attributes, operands = parser.parse_optional_attr_dict(), list[SSAValue]()
    if (first := parser.parse_optional_unresolved_operand()) is not None:
        others = parse_operands(parser) if parser.parse_optional_punctuation(",") else []
        parser.parse_punctuation(":")
        operands += parser.resolve_operands([first, *others], parse_types(parser), parser.pos)
    return cls.create(operands=operands, attributes=attributes)


def print_terminator(printer: Printer, op: Operation) -> None:
    printer.print_op_attributes(op.attributes)
    if op.operands:
        print_items(printer, " ", op.operands, " : ", op.operand_types)


@irdl_op_definition
class BinaryOp(IRDLOperation):
    """The compiled form of a `gpu.module`."""

    name = "gpu.binary"
    sym_name = prop_def(StringAttr)
    objects = prop_def(ArrayAttr[ObjectAttr])
    offloadingHandler = opt_prop_def(Attribute)
    traits = traits_def(SymbolOpInterface())

    @property
    def payload(self) -> bytes:
        """The bytes of the first object, which a driver loads."""
        return self.objects.data[0].data.payload

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, attributes = parser.parse_symbol_name(), parser.parse_optional_attr_dict()
        properties = {"sym_name": name, "objects": parser.parse_attribute()}
        return cls.create(properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", SymbolRefAttr(self.sym_name))
        printer.print_op_attributes(self.attributes)
        print_items(printer, " ", self.objects)

    def verify_(self) -> None:
        require_true(self.objects.data, "needs an object")


OPS = (BinaryOp, FuncOp, LaunchFuncOp, LaunchOp, ModuleOp, ReturnOp)
