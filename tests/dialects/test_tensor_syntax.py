"""The ops on tensors parse, verify and print as MLIR's do."""

import re
from pathlib import Path

import pytest
from support.inputs import format_module, run_mlir_opt

from vdialects.errors import InputError
from vdialects.patterns.normalize.generalization import generalize_linalg_ops
from vdialects.tools.frontend import load_module
from vdialects.upstream.linalg import named
from vdialects.upstream.verifier import verify_module

SOURCE = Path(__file__).with_name("tensor_ops.mlir").read_text()


def format_named_op(cls, index, container, source, target, attributes=""):
    """Return a function that applies `cls` to its arguments, whose sizes are dynamic."""
    subscripts = getattr(cls, "SUBSCRIPTS", None)
    if subscripts is None:
        ranks = [2] * (cls.get_input_count({}) + 1)
    else:
        operands = subscripts.partition(";")[0].replace("->", ",").split(",")
        ranks = [len(operand.split()) for operand in operands]
    elements = [source] * (len(ranks) - 1) + [target]
    elements[0] = "i1" if cls.name == "linalg.select" else elements[0]
    types = [f"{container}<{'?x' * r}{e}>" for r, e in zip(ranks, elements, strict=True)]
    if cls.name == "linalg.fill":
        types[0] = target
    if len(types) == 5:
        types[2:4] = "i16", "i16"
    if "strides" in cls.get_irdl_definition().properties and index % 4:
        steps = [2, 3, 4][: subscripts.count("+")]
        type = f"vector<{len(steps)}xi64>" if index % 2 else f"tensor<{len(steps)}xi64>"
        attributes = f"{{strides = dense<{steps}> : {type}, dilations = dense<5> : {type}}}"
    names = [f"%a{k}" for k in range(len(types))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    op = (
        f"{cls.name} {attributes} ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) "
        f"outs({names[-1]} : {types[-1]})"
    )
    if container == "memref":
        return f"func.func @f{index}({arguments}) {{\n{op}\nreturn\n}}"
    result = types[-1]
    body = f"%r = {op} -> {result}\nreturn %r : {result}"
    return f"func.func @f{index}({arguments}) -> {result} {{\n{body}\n}}"


def format_named_ops():
    """Return a module with each named op on floats and on integers, and with casts."""
    cases = []
    for cls in named.OPS:
        name = cls.name.removeprefix("linalg.")
        if name in ("contract", "elementwise"):
            continue
        has_casts = hasattr(cls, "SUBSCRIPTS") or name == "copy"
        if "unsigned" not in name:
            cases.append((cls, "tensor", "f16" if has_casts else "f32", "f32"))
        if has_casts or name in "add div div_unsigned fill max min mul select sub".split():
            cases.append((cls, "memref", "i8" if has_casts else "i32", "i32"))
        if name in ("add", "mul", "max", "matmul"):
            cases.append((cls, "tensor", "i1", "i1"))
        # MLIR 22 ignores the attribute of `batch_reduce_matmul`.
        if "cast" in cls.get_irdl_definition().properties and name != "batch_reduce_matmul":
            for source, target in (("i8", "f32"), ("f64", "i16"), ("i8", "i64"), ("i64", "i8")):
                for cast in ("", "{cast = #linalg.type_fn<cast_unsigned>}"):
                    cases.append((cls, "tensor", source, target, cast))
    return "\n".join(format_named_op(cls, k, *rest) for k, (cls, *rest) in enumerate(cases))


def canonicalize(text, *options):
    """Return the lines that MLIR prints for `text`, in generic form."""
    return run_mlir_opt(
        text, *options, "--mlir-print-op-generic", "--mlir-print-local-scope"
    ).splitlines()


def strip_names(text):
    """Return the lines of `text` without the names of values and without spaces."""
    text = re.sub(r"%[\w#]+(:\d+)?(, %[\w#]+(?=(, %\w+)* = ))*", "%", text)
    return [line.replace(" ", "") for line in text.splitlines() if re.search(_PRINTED_OPS, line)]


_PRINTED_OPS = r"\b(linalg|tensor|bufferization)\.\w+"


@pytest.mark.parametrize("options", [(), ("--mlir-print-op-generic",)], ids=["custom", "generic"])
def test_tensor_ops_round_trip_through_mlir(options):
    module = load_module(run_mlir_opt(SOURCE, *options))
    expected = canonicalize(SOURCE)
    assert canonicalize(format_module(module)) == expected
    assert canonicalize(format_module(module, print_generic_format=True)) == expected


def test_tensor_ops_print_in_the_syntax_of_mlir():
    expected = run_mlir_opt(SOURCE, "--mlir-print-local-scope")
    assert strip_names(format_module(load_module(SOURCE))) == strip_names(expected)


def test_named_ops_print_and_generalize_as_in_mlir():
    source = format_named_ops()
    module = load_module(source)
    assert canonicalize(format_module(module)) == canonicalize(source)
    generalize_linalg_ops(module)
    verify_module(module)
    generalize = "--linalg-generalize-named-ops"
    assert canonicalize(format_module(module), generalize) == canonicalize(source, generalize)
    assert {op.name for op in module.walk() if op.regions} == {
        "builtin.module",
        "func.func",
        "linalg.generic",
    }


def test_structured_ops_generalize_as_in_mlir():
    source = SOURCE[: SOURCE.index("func.func")] + SOURCE[SOURCE.index("func.func @structured") :]
    generalize_linalg_ops(module := load_module(source))
    generalize = "--linalg-generalize-named-ops"
    assert canonicalize(format_module(module), generalize) == canonicalize(source, generalize)


def test_softmax_decomposes_as_in_mlir():
    source = """
func.func @f(%x: !t, %y: !t) -> !t {
  %r = linalg.softmax dimension(1) ins(%x : !t) outs(%y : !t) -> !t
  return %r : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %ops = transform.structured.decompose_interface %softmax : (!op) -> !op
    transform.yield
  }
}""".replace("!t", "tensor<?x5x3xf32>").replace("!op", "!transform.any_op")
    expected = run_mlir_opt(source, "--transform-interpreter").partition("  module attr")[0] + "}"
    generalize_linalg_ops(module := load_module(source.partition("module")[0]))
    generalize = "--linalg-generalize-named-ops"
    assert canonicalize(format_module(module), generalize) == canonicalize(expected, generalize)


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("tensor.empty() : tensor<?xf32>", "tensor.empty: tensor<?xf32> needs 1 sizes, got 0"),
        ("tensor.cast %t : !t to tensor<4x4xi32>", "differ in element type"),
        (
            "tensor.extract_slice %t[3, 0] [2, 4] [1, 1] : !t to tensor<2x4xf32>",
            "leaves dimension 0",
        ),
        ("tensor.extract_slice %t[0, 0] [2, 4] [1, 1] : !t to tensor<4xf32>", "sizes do not match"),
        ("tensor.collapse_shape %t [[0, 1]] : !t into tensor<15xf32>", "does not collapse"),
        ("tensor.generate { tensor.yield %x : f32 } : !t", "the body must take 2 indices"),
        ("tensor.gather %t[%t] gather_dims([0]) : (!t, !t) -> !t", "must hold 1 integers"),
        (
            "linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %t : !t -> !t",
            "does not hold the tiles",
        ),
        ("linalg.add ins(%t : !t) outs(%t : !t) -> !t", "linalg.add: needs 2 ins and 1 outs"),
        ("linalg.div_unsigned ins(%t, %t : !t, !t) outs(%t : !t) -> !t", "does not apply to f32"),
        ("linalg.exp ins(%t : !t) outs(%t : !t) -> tensor<4xf32>", "the results must have"),
        ("linalg.contract ins(%t, %t : !t, !t) outs(%t : !t) -> !t", "needs indexing_maps"),
        ("linalg.softmax dimension(2) ins(%t : !t) outs(%t : !t) -> !t", "dimensions from 0 to 1"),
        ("linalg.transpose ins(%t : !t) outs(%t : !t) permutation = [0, 0]", "must be distinct"),
    ],
)
def test_invalid_tensor_op_error_names_op_and_location(op, message):
    source = f"!t = tensor<4x4xf32>\nfunc.func @f(%t: !t, %x: f32) {{\n  %r = {op}\n  return\n}}"
    with pytest.raises(InputError, match=rf"^<source>:3:\d+: .*{re.escape(message)}"):
        load_module(source)
