"""Implements declared method stubs as calls of the isl C functions in islpy's library."""

import ctypes
import operator
import re
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable
from ctypes import c_char_p, c_int, c_ulong, c_void_p
from functools import partial
from typing import Any

import islpy

_islpy: Any = islpy
_call: Any = operator.call
# PyDLL holds the GIL: any thread may free an object, and isl's reference counts are not atomic.
_LIBRARY = ctypes.PyDLL(_islpy._isl.__file__)
_TESTED_VERSION = "2026.2.2"
_free = ctypes.CDLL(None).free
_free.argtypes, _free.restype = [c_void_p], None

_ERROR_RESULTS = {"bool": -1, "None": NotImplemented}
"""For each result type, the value that a failed call returns. The default is a null pointer."""


class Error(Exception):
    """An isl call failed, because of invalid input or an aborted or exhausted context."""


class Object:
    """Owns one reference to an isl object. The subclass `PwAff` wraps `isl_pw_aff`."""

    _as_parameter_: int | None = None
    """What `ctypes` passes for this object."""

    def __init__(self, address: int) -> None:
        self.address = self._as_parameter_ = address

    def __reduce__(self) -> str:
        raise TypeError("an isl object cannot be copied or pickled")


def make_stub_decorator[Method: Callable[..., object]](*names: str) -> Callable[[Method], Method]:
    """Return a decorator for stubs whose C function has `__isl_take` on the parameters `names`."""

    def mark_stub(method: Method) -> Method:
        vars(method)["consumed"] = names
        return method

    return mark_stub


def load_function(name: str, result_type: Any, *argument_types: Any) -> Any:
    try:
        c_function = _LIBRARY[name]
    except AttributeError:
        raise ImportError(
            f"islpy {_islpy.__version__} does not export the C function {name}; "
            f"run: pip install islpy=={_TESTED_VERSION}"
        ) from None
    c_function.restype, c_function.argtypes = result_type, argument_types
    return c_function


def get_c_prefix(class_name: str) -> str:
    return "isl" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", class_name)


def _get_parameter_converter(
    type_name: str, is_consumed: bool
) -> tuple[Any, Callable[[Any], object]]:
    """Return the C type of a parameter, and the function that converts an argument to it."""
    if type_name in ("int", "str"):
        return (c_int, int) if type_name == "int" else (c_char_p, str.encode)
    if not is_consumed:
        return c_void_p, operator.attrgetter("address")
    copy = load_function(f"{get_c_prefix(type_name)}_copy", c_void_p, c_void_p)
    return c_void_p, lambda object: copy(object.address)


def _consume_c_string(address: int) -> str:
    text = ctypes.string_at(address)
    _free(address)
    return text.decode()


def _suspend_quota(class_name: str, print_object: Callable[..., object]) -> Callable[..., object]:
    """Wrap a printer. isl's dereference a null pointer if the quota runs out while they run."""
    get_context = load_function(f"{get_c_prefix(class_name)}_get_ctx", c_void_p, c_void_p)
    get_quota = load_function("isl_ctx_get_max_operations", c_ulong, c_void_p)
    set_quota = load_function("isl_ctx_set_max_operations", None, c_void_p, c_ulong)

    def print_without_quota(value: Object) -> object:
        quota = get_quota(context := get_context(value.address))
        set_quota(context, 0)
        try:
            return print_object(value)
        finally:
            set_quota(context, quota)

    return print_without_quota


def _bind_method(
    class_name: str, stub: Any, classes: dict[str, type[Object]]
) -> Callable[..., object]:
    name, code = f"{get_c_prefix(class_name)}_{stub.__name__}", stub.__code__
    annotations = get_annotations(stub, format=Format.STRING)
    parameters = (
        _get_parameter_converter(annotations.get(parameter, class_name), parameter in stub.consumed)
        for parameter in code.co_varnames[: code.co_argcount]
    )
    types, converters = zip(*parameters, strict=True)
    result = annotations["return"]
    primitives: dict[str, tuple[Any, Callable[[Any], object]]] = {
        "None": (None, lambda _: None),
        "bool": (c_int, bool),
        "int": (c_int, int),
        # The caller frees the result of `to_str`; isl owns the strings that are names.
        "str": (c_void_p, _consume_c_string) if "_to_" in name else (c_char_p, bytes.decode),
    }
    result_type, convert = primitives.get(result) or (c_void_p, classes[result])
    c_function, error_result = load_function(name, result_type, *types), _ERROR_RESULTS.get(result)

    def call_function(*values: object) -> object:
        if (returned := c_function(*map(_call, converters, values, strict=True))) == error_result:
            raise Error(f"{name} failed")
        return convert(returned)

    is_printer = stub.__name__ == "to_str" and class_name != "Val"
    return _suspend_quota(class_name, call_function) if is_printer else call_function


def bind_stubs(wrappers: Iterable[type[Object]]) -> None:
    """Replace each decorated stub in `wrappers` with a call of its C function."""
    classes = {cls.__name__: cls for cls in wrappers}
    for class_name, cls in classes.items():
        # Not a Python function, which would discard a `KeyboardInterrupt`.
        release = partial(load_function(f"{get_c_prefix(class_name)}_free", None, c_void_p))
        type.__setattr__(cls, "__del__", release)
        for name, member in list(vars(cls).items()):
            if hasattr(stub := getattr(member, "__func__", member), "consumed"):
                method = _bind_method(class_name, stub, classes)
                setattr(cls, name, method if stub is member else staticmethod(method))
