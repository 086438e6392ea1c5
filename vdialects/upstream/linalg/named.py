"""The named `linalg` ops: elementwise functions, contractions, convolutions and poolings.

Each is one row of a table, from which its indexing maps and its body follow.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, cast

from xdsl.dialects import linalg
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, DenseIntElementsAttr, ShapedType
from xdsl.dialects.linalg.abstract_ops import NamedOperation
from xdsl.dialects.linalg.attrs import IteratorTypeAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, opt_prop_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ..refinement import refine_op_class, require_true
from ..syntax import KeywordAttr, parse_result_types, print_items
from .bodies import FUNCTION_ARITIES, BodyBuilder
from .shared import (
    MEMOIZED_MAPS,
    create_map_array,
    get_rank,
    infer_iterator_types,
    parse_ins_and_outs,
    print_ins_and_outs,
    print_tensor_results,
    verify_structure,
)

_MAPS = "indexing_maps"
_XDSL_CLASSES = {op.name: op for op in linalg.Linalg.operations}


@irdl_attr_definition
class TypeFnAttr(KeywordAttr):
    name = "linalg.type_fn"
    CHOICES: ClassVar = ("cast_signed", "cast_unsigned")


@irdl_attr_definition
class ElementwiseKindAttr(KeywordAttr):
    name = "linalg.elementwise_kind"
    CHOICES: ClassVar = tuple(FUNCTION_ARITIES)


class _NamedOp(NamedOperation):
    """An op with one output, whose syntax has neither its body nor its default indexing maps."""

    FUNCTION: ClassVar[str | None] = None
    """The key of `FUNCTION_ARITIES` that computes the output. None copies the input."""

    @classmethod
    def get_input_count(cls, properties: Mapping[str, Attribute]) -> int:
        raise NotImplementedError

    @classmethod
    def build_result(cls, body: BodyBuilder, properties: Mapping[str, Attribute]) -> SSAValue:
        """Build the value that the body yields."""
        raise NotImplementedError

    @classmethod
    def _verify_operand_counts(
        cls, input_count: int, output_count: int, properties: Mapping[str, Attribute]
    ) -> None:
        expected = cls.get_input_count(properties)
        require_true(
            (input_count, output_count) == (expected, 1),
            f"needs {expected} ins and 1 outs, got {input_count} and {output_count}",
        )

    @classmethod
    def get_hidden_region(
        cls,
        inputs: Sequence[SSAValue],
        outputs: Sequence[SSAValue],
        properties: Mapping[str, Attribute] = {},
    ) -> Region:
        cls._verify_operand_counts(len(inputs), len(outputs), properties)
        body = BodyBuilder([*inputs, *outputs])
        return body.finish_region(cls.build_result(body, properties))

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        maps = self.properties.get(_MAPS)
        return cast(Any, maps or create_map_array(self.get_default_indexing_maps()))

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        return infer_iterator_types(self.get_indexing_maps().data[-1].data)

    def verify_(self) -> None:
        self._verify_operand_counts(len(self.inputs), len(self.outputs), self.properties)
        verify_structure(self)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, declared = parser.pos, cls.get_irdl_definition().properties
        entries: dict[str, Attribute] = {}
        for keyword in ("kind", _MAPS):
            if keyword in declared and parser.parse_optional_keyword(keyword):
                parser.parse_punctuation("=")
                entries[keyword] = parser.parse_attribute()
        entries |= parser.parse_optional_attr_dict()
        inputs, outputs = parse_ins_and_outs(parser)
        if parser.parse_optional_keyword("attrs"):  # As xDSL prints its elementwise ops.
            parser.parse_punctuation("=")
        entries |= parser.parse_optional_attr_dict()
        properties = {name: entries.pop(name) for name in declared if name in entries}
        result_types = parse_result_types(parser)
        try:
            body = cls.get_hidden_region(inputs, outputs, properties)
        except VerifyException as error:
            parser.raise_error(f"{cls.name}: {error}", start)
        op = cls.build(
            operands=[inputs, outputs],
            result_types=[result_types],
            properties=properties,
            attributes=entries,
            regions=[body],
        )
        if _MAPS in declared and (maps := op.get_indexing_maps()):
            op.properties[_MAPS] = maps
        return op

    def print(self, printer: Printer) -> None:
        if (kind := self.properties.get("kind")) is not None:
            print_items(printer, " kind=", kind)
        if (maps := self.get_indexing_maps()) != create_map_array(self.get_default_indexing_maps()):
            print_items(printer, f" {_MAPS} = ", maps)
        entries = dict(sorted((self.properties | self.attributes).items()))
        elided = ("kind", _MAPS, MEMOIZED_MAPS, "operandSegmentSizes")
        printer.print_op_attributes(entries, reserved_attr_names=elided)
        print_ins_and_outs(printer, self)
        print_tensor_results(printer, self)


def _is_unsigned_cast(properties: Mapping[str, Attribute]) -> bool:
    return properties.get("cast") == TypeFnAttr("cast_unsigned")


class _ElementwiseOp(_NamedOp):
    """Applies a function to the elements at each index. An input of rank 0 is broadcast."""

    @classmethod
    def _get_function(cls, properties: Mapping[str, Attribute]) -> str | None:
        if cls.name != "linalg.elementwise":
            return cls.FUNCTION
        kind = properties.get("kind")
        require_true(isinstance(kind, ElementwiseKindAttr), "needs a #linalg.elementwise_kind")
        return cast(ElementwiseKindAttr, kind).data

    @classmethod
    def get_input_count(cls, properties: Mapping[str, Attribute]) -> int:
        return FUNCTION_ARITIES.get(cls._get_function(properties) or "", 1)

    @classmethod
    def build_result(cls, body: BodyBuilder, properties: Mapping[str, Attribute]) -> SSAValue:
        if (function := cls._get_function(properties)) is None:
            return body.cast_to_output(body.block.args[0], _is_unsigned_cast(properties))
        return body.apply_function(function, *body.block.args[:-1])

    def get_default_indexing_maps(self) -> Sequence[AffineMap]:
        rank = get_rank(self.operands[-1])
        identity, scalar = AffineMap.identity(rank), AffineMap(rank, 0, ())
        is_broadcasting = self.name != "linalg.elementwise"
        return [scalar if is_broadcasting and not get_rank(v) else identity for v in self.operands]

    def verify_(self) -> None:
        if self.name == "linalg.fill":
            for type in self.inputs.types:
                message = f"needs an integer, an index or a float to fill with, got {type}"
                require_true(not isinstance(type, ShapedType), message)
        _NamedOp.verify_(self)


class _EinsumOp(_NamedOp):
    """Casts the inputs to the output's type, and accumulates their product into the output.

    A pooling accumulates its first input alone: the second gives the window's size. A quantized op
    first subtracts its two scalar inputs from the factors.
    """

    SUBSCRIPTS: ClassVar[str]
    """In einsum notation, where `h+p` is a sliding window. The order of the loops follows a `;`,
    unless it is the order of first appearance, starting with the output. Empty for `contract`."""

    @classmethod
    def get_input_count(cls, properties: Mapping[str, Attribute]) -> int:
        return cls.SUBSCRIPTS.count(",") + 1 if cls.SUBSCRIPTS else 2

    @classmethod
    def build_result(cls, body: BodyBuilder, properties: Mapping[str, Attribute]) -> SSAValue:
        *inputs, accumulator = body.block.args
        is_unsigned_cast = _is_unsigned_cast(properties) or cls.name.endswith("_unsigned")

        def build_factor(index: int) -> SSAValue:
            values = [body.cast_to_output(value, is_unsigned_cast) for value in inputs[index::2]]
            return body.apply_function("sub", *values) if len(values) == 2 else values[0]

        term = build_factor(0)
        if not cls.name.startswith("linalg.pooling"):
            term = body.apply_function("mul", term, build_factor(1))
        return body.apply_function(cls.FUNCTION or "add", accumulator, term)

    def _get_window_steps(self, name: str) -> Sequence[int]:
        steps: Any = self.properties.get(name)
        return (1,) * self.SUBSCRIPTS.count("+") if steps is None else steps.get_values()

    def get_default_indexing_maps(self) -> Sequence[AffineMap]:
        if not self.SUBSCRIPTS:
            return ()
        subscripts, _, order = self.SUBSCRIPTS.partition(";")
        operands = subscripts.replace("->", ",").split(",")
        letters = list(dict.fromkeys(filter(str.isalpha, order + operands[-1] + subscripts)))
        windows = zip(*map(self._get_window_steps, ("strides", "dilations")), strict=True)

        def parse_subscript(text: str) -> AffineExpr:
            dims = [AffineDimExpr(letters.index(letter)) for letter in text.split("+")]
            if len(dims) == 1:
                return dims[0]
            stride, dilation = next(windows)
            return dims[0] * stride + dims[1] * dilation

        return [
            AffineMap(len(letters), 0, tuple(map(parse_subscript, operand.split())))
            for operand in operands
        ]

    def verify_(self) -> None:
        require_true(self.SUBSCRIPTS or self.properties.get(_MAPS), f"needs {_MAPS}")
        window_rank = self.SUBSCRIPTS.count("+")
        for name in self.properties.keys() & {"strides", "dilations"}:
            steps = self._get_window_steps(name)
            is_valid = len(steps) == window_rank and min(steps) > 0
            require_true(is_valid, f"needs {window_rank} positive {name}")
        _NamedOp.verify_(self)


def _define_op(
    name: str, base: type[_NamedOp], properties: Mapping[str, Any], **constants: str | None
) -> type[Operation]:
    """Define `linalg.<name>`, as a subclass of xDSL's op if there is one.

    `properties` gives the constraint of each optional property.
    """
    members: dict[str, Any] = {"name": f"linalg.{name}", "verify_": base.verify_, **constants}
    if (xdsl_class := _XDSL_CLASSES.get(members["name"])) is not None:
        subclass: Any = type(xdsl_class.__name__, (base, xdsl_class), members)
        return refine_op_class(xdsl_verifier=False, **properties)(subclass)
    members |= {key: opt_prop_def(constraint) for key, constraint in properties.items()}
    members["__annotations__"] = dict.fromkeys(constants, ClassVar)
    return irdl_op_definition(cast(Any, type(name, (base,), members)))


def _define_einsum_op(name: str, subscripts: str, combiner: str = "add") -> type[Operation]:
    properties: dict[str, Any] = {}
    if name in ("batch_matmul", "batch_reduce_matmul", "contract", "matmul"):
        properties = {_MAPS: ArrayAttr[AffineMapAttr], "cast": TypeFnAttr}
    elif "+" in subscripts and name.count("_") > 1:
        properties = dict.fromkeys(("strides", "dilations"), DenseIntElementsAttr)
    elif name == "quantized_matmul":  # xDSL's op has this property by default.
        properties = {MEMOIZED_MAPS: ArrayAttr[AffineMapAttr]}
    return _define_op(name, _EinsumOp, properties, SUBSCRIPTS=subscripts, FUNCTION=combiner)


_PRODUCTS = {
    "batch_matmul": "b m k, b k n -> b m n",
    "batch_matvec": "b m k, b k -> b m",
    "batch_mmt4d": "b m k i l, b n k j l -> b m n i j; b m n k i j l",
    "batch_reduce_matmul": "b m k, b k n -> m n; b m n k",
    "batch_vecmat": "b k, b k n -> b n",
    "contract": "",
    "conv_1d": "w+q, q -> w",
    "conv_1d_ncw_fcw": "n c w+q, f c q -> n f w",
    "conv_1d_nwc_wcf": "n w+q c, q c f -> n w f",
    "conv_2d": "h+p w+q, p q -> h w",
    "conv_2d_nchw_fchw": "n c h+p w+q, f c p q -> n f h w",
    "conv_2d_ngchw_fgchw": "n g c h+p w+q, f g c p q -> n g f h w",
    "conv_2d_ngchw_gfchw": "n g c h+p w+q, g f c p q -> n g f h w",
    "conv_2d_nhwc_fhwc": "n h+p w+q c, f p q c -> n h w f",
    "conv_2d_nhwc_hwcf": "n h+p w+q c, p q c f -> n h w f",
    "conv_2d_nhwgc_gfhwc": "n h+p w+q g c, g f p q c -> n h w g f",
    "conv_3d": "d+o h+p w+q, o p q -> d h w",
    "conv_3d_ncdhw_fcdhw": "n c d+o h+p w+q, f c o p q -> n f d h w",
    "conv_3d_ndhwc_dhwcf": "n d+o h+p w+q c, o p q c f -> n d h w f",
    "depthwise_conv_1d_ncw_cw": "n c w+q, c q -> n c w; n w c q",
    "depthwise_conv_1d_nwc_wc": "n w+q c, q c -> n w c",
    "depthwise_conv_1d_nwc_wcm": "n w+q c, q c m -> n w c m",
    "depthwise_conv_2d_nchw_chw": "n c h+p w+q, c p q -> n c h w; n h w c p q",
    "depthwise_conv_2d_nhwc_hwc": "n h+p w+q c, p q c -> n h w c",
    "depthwise_conv_2d_nhwc_hwcm": "n h+p w+q c, p q c m -> n h w c m",
    "depthwise_conv_3d_ncdhw_cdhw": "n c d+o h+p w+q, c o p q -> n c d h w; n d h w o p q c",
    "depthwise_conv_3d_ndhwc_dhwc": "n d+o h+p w+q c, o p q c -> n d h w c; n d h w o p q c",
    "depthwise_conv_3d_ndhwc_dhwcm": "n d+o h+p w+q c, o p q c m -> n d h w c m; n d h w m o p q c",
    "dot": "k, k ->",
    "matmul": "m k, k n -> m n",
    "matvec": "m k, k -> m",
    "mmt4d": "m k i l, n k j l -> m n i j; m n k i j l",
    "vecmat": "k, k n -> n",
}
_QUANTIZED_PRODUCTS = (
    *("quantized_batch_matmul", "quantized_matmul", "conv_2d_nchw_fchw_q", "conv_2d_ngchw_gfchw_q"),
    *("conv_2d_nhwc_fhwc_q", "conv_2d_nhwc_hwcf_q", "conv_2d_nhwgc_gfhwc_q"),
    *("conv_3d_ndhwc_dhwcf_q", "depthwise_conv_2d_nhwc_hwc_q", "depthwise_conv_2d_nhwc_hwcm_q"),
)
_POOLINGS = {
    "ncw": ("n c w+q, q -> n c w", "max sum"),
    "nwc": ("n w+q c, q -> n w c", "max max_unsigned min min_unsigned sum"),
    "nchw": ("n c h+p w+q, p q -> n c h w", "max sum"),
    "nhwc": ("n h+p w+q c, p q -> n h w c", "max max_unsigned min min_unsigned sum"),
    "ndhwc": ("n d+o h+p w+q c, o p q -> n d h w c", "max min sum"),
}
_FUNCTION_NAMES = {"max": "max_signed", "min": "min_signed", "sum": "add"}
"""The function of each op whose name differs from it."""
_ELEMENTWISE_NAMES = (
    "abs add ceil div div_unsigned erf exp floor log max min mul negf powf reciprocal round rsqrt "
    "select sqrt square sub tanh"
).split()


def _add_zero_points(name: str) -> str:
    """Return the subscripts of the quantized op `name`."""
    return _PRODUCTS[name.removeprefix("quantized_").removesuffix("_q")].replace("->", ",, ->")


OPS: tuple[type[Operation], ...] = (
    *(_define_einsum_op(name, subscripts) for name, subscripts in _PRODUCTS.items()),
    *(_define_einsum_op(name, _add_zero_points(name)) for name in _QUANTIZED_PRODUCTS),
    *(
        _define_einsum_op(f"pooling_{layout}_{kind}", subscripts, _FUNCTION_NAMES.get(kind, kind))
        for layout, (subscripts, kinds) in _POOLINGS.items()
        for kind in kinds.split()
    ),
    *(
        _define_op(name, _ElementwiseOp, {}, FUNCTION=_FUNCTION_NAMES.get(name, name))
        for name in _ELEMENTWISE_NAMES
    ),
    _define_op("copy", _ElementwiseOp, {"cast": TypeFnAttr}),
    _define_op("fill", _ElementwiseOp, {}),
    _define_op(
        "elementwise",
        _ElementwiseOp,
        {"kind": ElementwiseKindAttr, _MAPS: ArrayAttr[AffineMapAttr]},
    ),
)
