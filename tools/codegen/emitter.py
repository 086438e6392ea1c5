"""Translates the LLVM dialect to LLVM IR text, and rejects ops that have no exact translation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.llvm.branches import Edge, SwitchOp, get_successor_edges
from vdialects.upstream.llvm.intrinsics import IMMEDIATE_PROPERTIES, NoAliasScopeDeclOp
from vdialects.upstream.llvm.memory import ATOMIC_RMW_KINDS, ORDERINGS
from vdialects.upstream.llvm.ops import get_no_wrap_flags
from vdialects.upstream.llvm.syntax import get_annotations

from ...patterns.engine import get_fast_math_flags
from ...patterns.loop_hints import FINAL_LOOP_ANNOTATION, find_unroll_count
from . import large_globals
from .kernel_metadata import format_kernel_metadata, format_named_metadata, is_kernel
from .line_tables import LineTable
from .llvm_initializers import format_initializer
from .llvm_properties import (
    Properties,
    drop_comdats,
    format_function_attributes,
    format_function_metadata,
    format_module_flags,
    format_value_attributes,
)
from .llvm_syntax import (
    EmissionError,
    format_address_space,
    format_llvm_constant,
    format_llvm_type,
    format_symbol,
    quote_string,
)

_BINARY_OPS = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem"
_CAST_OPS = (
    "trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast "
    "addrspacecast"
)
_OPERAND_LIST_OPS = "fneg freeze select extractelement insertelement"
_UNIT_FLAGS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}
_ACCESS_METADATA = {"nontemporal": "!nontemporal !{i32 1}", "invariant": "!invariant.load !{}"}
_INTRINSIC_NAMES = {"llvm.vastart": "llvm.va_start", "llvm.vaend": "llvm.va_end"}
_ASSEMBLY_FLAGS = {
    "has_side_effects": "sideeffect",
    "is_align_stack": "alignstack",
    "asm_dialect": "inteldialect",
}
_PREDICATES = {
    "llvm.icmp": [flag.value for flag in llvm.ICmpPredicateFlag],
    "llvm.fcmp": [flag.value.strip("_") for flag in llvm.FCmpPredicateFlag],
}
_MAX_NAME_HINT_LENGTH = 200
"""LLVM truncates long local names, which would remove the suffix that makes them unique."""
_FIRST_LOOP_ID = 1000000
"""Above the numbers of the module flags. Loops may share one node."""

OpEmitter = Callable[[Any, Properties], str]


class Emitter:
    """Emits LLVM IR text with one `emit_*` method for each kind of op."""

    poison = "poison"
    """The text of a poison constant."""
    has_opaque_pointers = True
    has_builtins = True
    """Whether LLVM knows any library function of the target by its name."""

    def __init__(self, cpu: str = "", features: str = "") -> None:
        """Use `cpu` and `features` for each function that has no `target_cpu` of its own."""
        self.target = {"target-cpu": cpu, "target-features": features}
        self.names: dict[SSAValue | Block, str] = {}
        self.loop_ids: dict[str, str] = {}
        """The metadata node for each loop property."""
        self.line_table: LineTable | None = None
        self.placeholders: dict[bytes, bytes] | None = None
        """If not None, receives the data of large constants, for `fill_placeholders`."""
        self.op_emitters: dict[str, OpEmitter] = {
            **{f"llvm.{name}": self.emit_binary_op for name in _BINARY_OPS.split()},
            **{f"llvm.{name}": self.emit_cast for name in _CAST_OPS.split()},
            **{f"llvm.{name}": self.emit_operand_list_op for name in _OPERAND_LIST_OPS.split()},
            **dict.fromkeys(_PREDICATES, self.emit_comparison),
            "llvm.alloca": self.emit_alloca,
            "llvm.atomicrmw": self.emit_memory_access,
            "llvm.br": self.emit_branch,
            "llvm.call": self.emit_call,
            "llvm.call_intrinsic": self.emit_intrinsic_call,
            "llvm.cmpxchg": self.emit_memory_access,
            "llvm.comdat": drop_comdats,
            "llvm.cond_br": self.emit_conditional_branch,
            "llvm.extractvalue": self.emit_member_access,
            "llvm.fence": self.emit_memory_access,
            "llvm.func": self.emit_function,
            "llvm.getelementptr": self.emit_gep,
            "llvm.inline_asm": self.emit_inline_assembly,
            "llvm.insertvalue": self.emit_member_access,
            "llvm.load": self.emit_memory_access,
            "llvm.mlir.global": self.emit_global,
            "llvm.module_flags": lambda op, properties: format_module_flags(properties),
            "llvm.return": self.emit_return,
            "llvm.shufflevector": self.emit_shuffle,
            "llvm.store": self.emit_memory_access,
            "llvm.switch": self.emit_switch,
            "llvm.unreachable": self.emit_operand_list_op,
        }

    def emit_module(self, module: ModuleOp) -> str:
        if getattr(module.attributes.get("llvm.module_asm"), "data", None):
            raise UnsupportedError.from_op(module, "cannot carry llvm.module_asm into LLVM IR")
        self.loop_ids.clear()
        parts = [self.emit_op(op) for op in module.ops]
        parts += (
            f"{node} = distinct !{{{node}, !{{{text}}}}}" for text, node in self.loop_ids.items()
        )
        parts += format_named_metadata(module)
        parts += self.line_table.list_metadata() if self.line_table else ()
        return "\n".join(part + "\n" for part in parts)

    def emit_aliases(self, functions_by_alias: Mapping[str, str]) -> str:
        """Return the definitions of aliases of functions, for which the dialect has no op."""
        return "".join(
            f"\n{format_symbol(alias)} = alias void (), ptr {format_symbol(function)}\n"
            for alias, function in functions_by_alias.items()
        )

    def emit_op(self, op: Operation) -> str:
        """Return the LLVM IR of `op`, or raise `UnsupportedError` at its location."""
        op_emitter = self.op_emitters.get(op.name)
        if op_emitter is None and op.name.startswith("llvm.intr."):
            op_emitter = self.emit_intrinsic_op
        try:
            if op_emitter is None:
                raise EmissionError("cannot be written as LLVM IR")
            properties = Properties(op)
            text = op_emitter(op, properties)
            properties.check_all_consumed()
        except EmissionError as error:
            raise UnsupportedError.from_op(op, str(error)) from None
        return text

    def format_type(self, type: Attribute) -> str:
        return format_llvm_type(type)

    def format_pointer_operand(self, pointer: SSAValue, pointee: Attribute) -> str:
        """Format the operand `pointer` of an instruction that accesses or indexes a `pointee`."""
        return self.format_operand(pointer)

    def format_operand(self, value: SSAValue) -> str:
        return f"{self.format_type(value.type)} {self.names[value]}"

    def format_operands(self, values: Sequence[SSAValue]) -> str:
        return ", ".join(map(self.format_operand, values))

    def format_inline_constant(self, op: Operation) -> str | None:
        """Return the operand text of a constant `op`, or None if `op` is an instruction."""
        try:
            if isinstance(op, llvm.ConstantOp):
                return format_llvm_constant(op.value, op.result.type)
        except EmissionError as error:
            raise UnsupportedError.from_op(op, str(error)) from None
        if isinstance(op, llvm.AddressOfOp):
            return format_symbol(op.global_name.root_reference.data)
        if op.name == llvm.ZeroOp.name:
            return "zeroinitializer"
        if op.name == "llvm.mlir.poison":
            return self.poison
        return "undef" if op.name == "llvm.mlir.undef" else None

    def emit_global(self, op: llvm.GlobalOp, properties: Properties) -> str:
        type = properties.consume("global_type")
        linkage = properties.consume("linkage").linkage.data
        properties.consume("value")
        data = large_globals.find_large_data(op) if self.has_opaque_pointers else None
        # LLVM may split a variable, even one that is `externally_initialized`.
        placeholders = self.placeholders if data and op.constant else None
        if data and placeholders is not None:
            value = large_globals.format_placeholder(data, placeholders)
        elif data:
            value = large_globals.format_byte_array(data)
        elif op.value is not None:
            value = format_llvm_constant(op.value, type)
        elif op.body.blocks:
            value = format_initializer(op.body, self.format_inline_constant, self.format_type)
        else:
            value = "" if linkage in ("external", "extern_weak") else "undef"
        tokens = [
            "" if value and linkage == "external" else linkage,
            "dso_local" if properties.consume("dso_local") else "",
            properties.consume_keyword("visibility_"),
            "thread_local" if properties.consume("thread_local_") else "",
            properties.consume_keyword("unnamed_addr"),
            f"addrspace({address_space})"
            if (address_space := properties.consume("addr_space"))
            else "",
            "externally_initialized"
            if properties.consume("externally_initialized") or placeholders is not None
            else "",
            "constant" if properties.consume("constant") else "global",
            "" if data else self.format_type(type),
            value,
        ]
        name = format_symbol(properties.consume("sym_name"))
        section = (
            f", section {quote_string(text)}" if (text := properties.consume("section")) else ""
        )
        alignment = self.format_alignment(properties)
        if data:
            alignment = f", align {large_globals.get_data_alignment(op)}"
        return f"{name} = {' '.join(filter(None, tokens))}{section}{alignment}"

    def emit_function(self, op: llvm.FuncOp, properties: Properties) -> str:
        type = properties.consume("function_type")
        blocks = list(op.body.blocks)
        instructions = self.assign_value_names(blocks)
        parameters = self.format_parameters(
            type.inputs.data, blocks[0].args if blocks else (), properties
        )
        if type.is_variadic:
            parameters.append("...")
        linkage = properties.consume("linkage").linkage.data
        tokens = [
            "define" if blocks else "declare",
            "" if linkage == "external" else linkage,
            "dso_local" if properties.consume("dso_local") else "",
            properties.consume_keyword("visibility_"),
            self.format_function_convention(op, properties),
            *format_value_attributes(properties, "res_attrs", 1, self.format_type)[0],
            self.format_type(type.output),
            f"{format_symbol(properties.consume('sym_name'))}({', '.join(parameters)})",
            properties.consume_keyword("unnamed_addr"),
            # Otherwise LLVM treats a function named `abs` as the C builtin, whatever its body.
            "nobuiltin" if blocks and self.has_builtins else "",
            *format_function_attributes(properties, self.target if blocks else {}),
            *self.list_target_attributes(op),
        ]
        metadata = format_function_metadata(properties)
        if not blocks:
            return " ".join(filter(None, tokens))
        metadata += format_kernel_metadata(op) if is_kernel(op) else ()
        metadata += [self.line_table.enter_function(op)] if self.line_table else []
        header = " ".join(filter(None, [*tokens, *metadata, "{"]))
        return "\n".join([header, *self.emit_body(blocks, instructions), "}"])

    def format_function_convention(self, op: llvm.FuncOp, properties: Properties) -> str:
        return self.format_calling_convention(properties)

    def list_target_attributes(self, op: llvm.FuncOp) -> list[str]:
        """Return the attributes that a target adds to the function `op`."""
        return []

    def format_parameters(
        self, types: Sequence[Attribute], values: Sequence[SSAValue], properties: Properties
    ) -> list[str]:
        """Format each parameter with its type, its attributes and its name in `values`, if any."""
        attributes = format_value_attributes(properties, "arg_attrs", len(types), self.format_type)
        return [
            " ".join(
                [
                    self.format_type(type),
                    *attributes[k],
                    *([self.names[values[k]]] if values else []),
                ]
            )
            for k, type in enumerate(types)
        ]

    def assign_value_names(self, blocks: Sequence[Block]) -> dict[Block, list[Operation]]:
        """Name all blocks and values before their uses, and return each block's instructions."""
        instructions: dict[Block, list[Operation]] = {}
        self.names.clear()
        for index, block in enumerate(blocks):
            self.names[block] = f"%b{index}"
            values: list[SSAValue] = list(block.args)
            instructions[block] = []
            for op in block.ops:
                if (text := self.format_inline_constant(op)) is not None:
                    self.names[op.results[0]] = text
                elif not isinstance(op, NoAliasScopeDeclOp):  # Scopes are hints, and are dropped.
                    instructions[block].append(op)
                    values += op.results
            for value in values:
                self.names[value] = (
                    f"%{(value.name_hint or 'v')[:_MAX_NAME_HINT_LENGTH]}.{len(self.names)}"
                )
        return instructions

    def emit_body(
        self, blocks: Sequence[Block], instructions: dict[Block, list[Operation]]
    ) -> Iterator[str]:
        """Yield the lines of a function body, with a phi for each block argument."""
        incoming: dict[Block, list[tuple[str, Sequence[SSAValue]]]] = {b: [] for b in blocks}
        for block in blocks:
            for source, (target, values) in self.collect_edges(block.last_op):
                incoming[target].append((source, values))
        for block in blocks:
            yield f"{self.names[block][1:]}:"
            for argument in block.args if block is not blocks[0] else ():
                edges = ", ".join(
                    f"[ {self.names[values[argument.index]]}, {label} ]"
                    for label, values in incoming[block]
                )
                yield f"  {self.names[argument]} = phi {self.format_type(argument.type)} {edges}"
            for op in instructions[block]:
                has_value = op.results and not isinstance(op.results[0].type, llvm.LLVMVoidType)
                assignment = f"{self.names[op.results[0]]} = " if has_value else ""
                text = f"  {assignment}{self.emit_op(op)}"
                yield self.line_table.attach_location(op, text) if self.line_table else text

    def collect_edges(self, op: Operation | None) -> Iterator[tuple[str, Edge]]:
        """Yield each outgoing edge of `op`, with the label of its predecessor block.

        A phi identifies edges by predecessor, so a duplicate edge needs a forwarding block.
        """
        seen_successors = set[Block]()
        for index, edge in enumerate(get_successor_edges(op)):
            assert op is not None and op.parent is not None
            yield (
                self.names[op.parent] + (f".edge{index}" if edge[0] in seen_successors else ""),
                edge,
            )
            seen_successors.add(edge[0])

    def format_successor_labels(self, op: Operation) -> tuple[list[str], str]:
        """Return the label operand for each edge of `op`, and the text of its forwarding blocks."""
        assert op.parent is not None
        labels: list[str] = []
        forwarding_blocks = ""
        for source, (target, _) in self.collect_edges(op):
            is_direct = source == self.names[op.parent]
            labels.append(f"label {self.names[target] if is_direct else source}")
            forwarding_blocks += (
                "" if is_direct else f"\n{source[1:]}:\n  br label {self.names[target]}"
            )
        return labels, forwarding_blocks

    def format_loop_metadata(self, op: Operation) -> str:
        """Drop any other annotation, because a forced vectorisation may reorder a float sum."""
        if (annotation := op.get_attr_or_prop("loop_annotation")) == FINAL_LOOP_ANNOTATION:
            text = '!"llvm.loop.disable_nonforced"'
        elif count := find_unroll_count(annotation):
            text = f'!"llvm.loop.unroll.count", i32 {count}'
        else:
            return ""
        node = self.loop_ids.setdefault(text, f"!{_FIRST_LOOP_ID + len(self.loop_ids)}")
        return f", !llvm.loop {node}"

    def emit_branch(self, op: llvm.BrOp, properties: Properties) -> str:
        return f"br label {self.names[op.successor]}{self.format_loop_metadata(op)}"

    def emit_conditional_branch(self, op: llvm.CondBrOp, properties: Properties) -> str:
        labels, forwarding_blocks = self.format_successor_labels(op)
        targets = ", ".join(labels) + self.format_loop_metadata(op)
        return f"br {self.format_operand(op.cond)}, {targets}{forwarding_blocks}"

    def emit_switch(self, op: SwitchOp, properties: Properties) -> str:
        properties.consume("case_values")
        (default, *labels), forwarding_blocks = self.format_successor_labels(op)
        type = self.format_type(op.value.type)
        cases = "".join(
            f" {type} {case_value}, {label}"
            for case_value, label in zip(op.case_numbers, labels, strict=True)
        )
        return f"switch {self.format_operand(op.value)}, {default} [{cases} ]{forwarding_blocks}"

    def emit_return(self, op: llvm.ReturnOp, properties: Properties) -> str:
        return f"ret {self.format_operands(op.operands) or 'void'}"

    def list_flags(self, op: Operation, properties: Properties) -> list[str]:
        """Return the fast-math, overflow and unit flags of `op`."""
        tokens = sorted(get_fast_math_flags(op)) if properties.consume("fastmathFlags") else []
        if overflow := properties.consume("overflowFlags"):
            bits = overflow if isinstance(overflow, int) else overflow.to_int()
            tokens += [token for bit, token in ((2, "nuw"), (1, "nsw")) if bits & bit]
        tokens += [token for name, token in _UNIT_FLAGS.items() if properties.consume(name)]
        if op.name == llvm.GEPOp.name:
            properties.consume("noWrapFlags")
            properties.consume("inbounds")
            tokens += get_no_wrap_flags(op)
        return tokens

    def format_flags(self, op: Operation, properties: Properties) -> str:
        return "".join(f" {flag}" for flag in self.list_flags(op, properties))

    def format_mnemonic(self, op: Operation, properties: Properties) -> str:
        return op.name.removeprefix("llvm.") + self.format_flags(op, properties)

    def format_alignment(self, properties: Properties) -> str:
        return f", align {alignment}" if (alignment := properties.consume("alignment")) else ""

    def format_calling_convention(self, properties: Properties) -> str:
        name = properties.consume("CConv").convention.data
        if name.startswith(("amdgpu_", "ptx_", "spir_")):
            return name.removesuffix("cc")
        return "" if name == "ccc" else name

    def emit_operand_list_op(self, op: Operation, properties: Properties) -> str:
        return f"{self.format_mnemonic(op, properties)} {self.format_operands(op.operands)}"

    def emit_binary_op(self, op: Operation, properties: Properties) -> str:
        lhs, rhs = op.operands
        return (
            f"{self.format_mnemonic(op, properties)} {self.format_operand(lhs)}, {self.names[rhs]}"
        )

    def emit_comparison(self, op: Operation, properties: Properties) -> str:
        lhs, rhs = op.operands
        predicate = _PREDICATES[op.name][int(properties.consume("predicate"))]
        return (
            f"{self.format_mnemonic(op, properties)} {predicate} {self.format_operand(lhs)}, "
            f"{self.names[rhs]}"
        )

    def emit_cast(self, op: Operation, properties: Properties) -> str:
        return (
            f"{self.emit_operand_list_op(op, properties)} to {self.format_type(op.results[0].type)}"
        )

    def emit_member_access(self, op: Operation, properties: Properties) -> str:
        indices = ", ".join(map(str, properties.consume("position")))
        return f"{self.emit_operand_list_op(op, properties)}, {indices}"

    def emit_shuffle(self, op: Operation, properties: Properties) -> str:
        mask = properties.consume("mask")
        lanes = ", ".join(f"i32 {self.poison if lane < 0 else lane}" for lane in mask)
        return f"{self.emit_operand_list_op(op, properties)}, <{len(mask)} x i32> <{lanes}>"

    def emit_alloca(self, op: llvm.AllocaOp, properties: Properties) -> str:
        element_type = self.format_type(properties.consume("elem_type"))
        address_space = format_address_space(op.res.type)
        suffix = self.format_alignment(properties) + (address_space and f",{address_space}")
        return f"alloca {element_type}, {self.format_operand(op.size)}{suffix}"

    def emit_gep(self, op: Operation, properties: Properties) -> str:
        pointer, *index_operands = op.operands
        dynamic_indices = iter(index_operands)
        indices = [
            self.format_operand(next(dynamic_indices))
            if index == llvm.GEP_USE_SSA_VAL
            else f"i32 {index}"
            for index in properties.consume("rawConstantIndices")
        ]
        pointee = properties.consume("elem_type")
        operands = [self.format_type(pointee), self.format_pointer_operand(pointer, pointee)]
        return f"{self.format_mnemonic(op, properties)} {', '.join(operands + indices)}"

    def format_access_operands(self, op: Operation) -> str:
        operands = list(map(self.format_operand, op.operands))
        if operands:  # A fence has none.
            index = int(isinstance(op, llvm.StoreOp))
            value = op.results[0] if isinstance(op, llvm.LoadOp) else op.operands[1 - index]
            operands[index] = self.format_pointer_operand(op.operands[index], value.type)
        return ", ".join(operands)

    def emit_memory_access(self, op: Operation, properties: Properties) -> str:
        names = ("ordering", "success_ordering", "failure_ordering")
        orderings = [ORDERINGS[number] for name in names if (number := properties.consume(name))]
        update, scope = properties.consume("bin_op"), properties.consume("syncscope")
        tokens = [
            op.name.removeprefix("llvm."),
            "atomic" if orderings and isinstance(op, llvm.LoadOp | llvm.StoreOp) else "",
            "weak" if properties.consume("weak") else "",
            "volatile" if properties.consume("volatile_") else "",
            "" if update is None else ATOMIC_RMW_KINDS[update].lstrip("_"),
            f"{self.format_type(op.results[0].type)}," if isinstance(op, llvm.LoadOp) else "",
            self.format_access_operands(op),
            f"syncscope({quote_string(scope)})" if scope else "",
            *orderings,
        ]
        metadata = "".join(
            f", {text}" for name, text in _ACCESS_METADATA.items() if properties.consume(name)
        )
        return " ".join(filter(None, tokens)) + self.format_alignment(properties) + metadata

    def format_call(self, op: Operation, callee: str, properties: Properties) -> str:
        arguments = self.format_parameters(op.operand_types, op.operands, properties)
        for name in IMMEDIATE_PROPERTIES:
            if (number := properties.consume(name)) is not None:
                arguments.append(f"{'i32' if name == 'bit' else 'i1'} {number}")
        result = self.format_call_result(op, properties)
        return f"call{self.format_flags(op, properties)} {result} {callee}({', '.join(arguments)})"

    def format_call_result(
        self, op: Operation, properties: Properties, address_space: str = ""
    ) -> str:
        """Format the result's attributes and type. The callee's `address_space` goes between."""
        type = self.format_type(op.results[0].type) if op.results else "void"
        attributes = format_value_attributes(properties, "res_attrs", 1, self.format_type)[0]
        return " ".join([*attributes, *address_space.split(), type])

    def emit_inline_assembly(self, op: llvm.InlineAsmOp, properties: Properties) -> str:
        properties.consume("tail_call_kind")
        if (operand_attributes := properties.consume("operand_attrs")) is not None:
            properties.unconsumed["arg_attrs"] = ArrayAttr(
                DictionaryAttr({f"llvm.{name}": value for name, value in entry.items()})
                for entry in get_annotations(operand_attributes, len(op.operands))
            )
        tokens = [
            "asm",
            *(token for name, token in _ASSEMBLY_FLAGS.items() if properties.consume(name)),
            (
                f"{quote_string(properties.consume('asm_string'))}, "
                f"{quote_string(properties.consume('constraints'))}"
            ),
        ]
        call = self.format_call(op, " ".join(tokens), properties)
        return f"{call} convergent" if properties.consume("convergent") else call

    def emit_intrinsic_call(self, op: llvm.CallIntrinsicOp, properties: Properties) -> str:
        if op.op_bundle_operands:
            raise EmissionError("cannot carry operand bundles into LLVM IR")
        return self.format_call(op, format_symbol(properties.consume("intrin")), properties)

    def emit_intrinsic_op(self, op: Operation, properties: Properties) -> str:
        if isinstance(op, llvm.MaskedStoreOp):
            properties.consume("alignment")  # Dropping it is safe: LLVM then assumes none.
        name = op.name.replace(".intr.", ".")
        return self.format_call(op, format_symbol(_INTRINSIC_NAMES.get(name, name)), properties)

    def format_indirect_callee(self, op: llvm.CallOp, pointer: SSAValue) -> str:
        return self.names[pointer]

    def emit_call(self, op: llvm.CallOp, properties: Properties) -> str:
        if op.op_bundle_operands:
            raise EmissionError("cannot carry operand bundles into LLVM IR")
        arguments = list(op.args)
        callee_symbol = properties.consume("callee")
        callee = (
            format_symbol(callee_symbol.root_reference.data)
            if callee_symbol
            else self.format_indirect_callee(op, arguments.pop(0))
        )
        address_space = "" if callee_symbol else format_address_space(op.args[0].type)
        type = self.format_call_result(op, properties, address_space)
        if variadic_type := properties.consume("var_callee_type"):
            type += f" ({', '.join([*map(self.format_type, variadic_type.inputs), '...'])})"
        parameters = self.format_parameters(
            [argument.type for argument in arguments], arguments, properties
        )
        tail_kind = properties.consume("TailCallKind").data.value
        tokens = [
            "" if tail_kind == "none" else tail_kind,
            "call" + self.format_flags(op, properties),
            self.format_calling_convention(properties),
            f"{type} {callee}({', '.join(parameters)})",
            *format_function_attributes(properties, {}),
        ]
        return " ".join(filter(None, tokens))
