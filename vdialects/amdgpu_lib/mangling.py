"""The symbols of library functions: OpenCL's mangled names, and ROCm's `__ocml_` names."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import f16, f32, f64, i32
from xdsl.ir import Attribute

from ..upstream.types import get_element_type, get_lane_count, match_vector
from .functions import FUNCTION_TABLE, STANDARD, LibraryFunction

OPENCL_WIDTHS = (2, 3, 4, 8, 16)
PRIVATE_ADDRESS_SPACE = 5

_TYPE_CODES: dict[Attribute, str] = {f16: "Dh", f32: "f", f64: "d", i32: "i"}
_MANGLED_SYMBOL = re.compile(r"_Z([1-9]\d?)(\w+)", re.ASCII)
_OCML_SYMBOL = re.compile(r"__ocml_(\w+)_2?f(?:16|32|64)")
_PREFIXED_NAME = re.compile(r"(native_|half_|)(.*)")


def find_function_by_symbol(symbol: str) -> LibraryFunction | None:
    """Return the library function that `symbol` names, ignoring its operand types, or None."""
    if match := _MANGLED_SYMBOL.fullmatch(symbol):
        name = match[2][: int(match[1])]
    elif match := _OCML_SYMBOL.fullmatch(symbol):
        name = match[1]
    else:
        return None
    parts = _PREFIXED_NAME.fullmatch(name)
    assert parts is not None
    return FUNCTION_TABLE.get((parts[1], parts[2]))


def _mangle_type(type: Attribute) -> str:
    prefix = "" if match_vector(type) is None else f"Dv{get_lane_count(type)}_"
    return prefix + _TYPE_CODES.get(get_element_type(type), "?")


def mangle_function_name(
    function: LibraryFunction, types: Sequence[Attribute], address_space: int | None = None
) -> str:
    """Return the Itanium-mangled OpenCL symbol of `function` for the operand `types`.

    `types` excludes the pointer operand of `sincos`, which is in `address_space`.
    """
    name = function.form + function.name
    first_code = _mangle_type(types[0])
    substitution = first_code if match_vector(types[0]) is None else "S_"
    other_codes = "".join(
        substitution if type == types[0] else _mangle_type(type) for type in types[1:]
    )
    pointer = "" if address_space is None else f"PU3AS{address_space}{substitution}"
    return f"_Z{len(name)}{name}{first_code}{other_codes}{pointer}"


def collect_symbol_names(
    function: LibraryFunction, types: Sequence[Attribute], address_space: int | None = None
) -> list[str]:
    """Return every symbol under which a library may define `function` for the operand `types`."""
    mangled = mangle_function_name(function, types, address_space)
    # Clang omits the generic address space from the symbol, and ROCm includes it.
    names = list(dict.fromkeys([mangled, mangled.replace("PU3AS0", "P")]))
    type = types[0]
    prefix = f"__ocml_{function.form}{function.name}_"
    if match_vector(type) is None:
        names.append(f"{prefix}{type}")
    elif function.form == STANDARD and (get_lane_count(type), get_element_type(type)) == (2, f16):
        names.append(f"{prefix}2f16")
    return names
