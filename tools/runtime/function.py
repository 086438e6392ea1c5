"""Calls compiled code from Python.

A call checks the arguments, packs them into the buffer of the entry point, and makes one
foreign call, which releases the GIL.
"""

import ctypes
import operator
import struct
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from math import prod
from typing import Any, cast

import numpy as np

from vdialects.errors import ArgumentError, RunError

from ...patterns.device import CPU, CUDA
from .compiled_module import CompiledModule
from .constructors import start_program
from .devices import DEVICE_EXPORTS, LoadedKernels, find_driver_symbols
from .dlpack import is_on_cuda_device, view_device_array
from .foreign_arrays import view_foreign_array
from .heap import HEAP_EXPORTS, Heap
from .interrupts import FAIL, Entry, create_entries, get_polled_functions
from .loader import Library, find_undefined_symbols
from .perf_map import append_perf_map, is_perf_map_requested
from .runner_utils import find_runner_functions
from .signature import Signature, ValueSpec

_WORD_BYTES = 8
_SIGNED_FORMATS = {1: "b", 2: "h", 4: "i", 8: "q"}

Array = np.ndarray[Any, Any]

# NumPy's C interface puts the data pointer directly after the object header, so
# `_DATA_POINTERS[id(array) // _WORD_BYTES]` reads it. `__array_interface__` is much slower.
_DATA_POINTERS = ctypes.cast(object.__basicsize__, ctypes.POINTER(ctypes.c_size_t))
if _DATA_POINTERS[id(_probe := np.zeros(1)) // _WORD_BYTES] != _probe.ctypes.data:
    raise ImportError(f"the arrays of NumPy {np.__version__} have an unsupported C layout")


def get_packed_size(spec: ValueSpec) -> int:
    """Return the bytes that `spec` occupies in the entry point's buffer, in complete words."""
    if spec.kind == "array":
        return _WORD_BYTES * (3 + 2 * len(spec.shape))
    byte_count = np.dtype(spec.dtype).itemsize * prod(n or 0 for n in spec.shape)
    return -(-byte_count // _WORD_BYTES) * _WORD_BYTES


class _ArgumentMismatchError(Exception):
    """Reports why one argument does not match its `ValueSpec`."""


class _ForeignArrayError(Exception):
    """An argument needs `Function.view_arguments`, which calls on NumPy arrays thus skip."""


def _create_scalar_packer(spec: ValueSpec) -> Callable[[Any], bytes]:
    dtype = np.dtype(spec.dtype)
    if dtype.kind == "f":
        pack = struct.Struct(f"<{dtype.char}{_WORD_BYTES - dtype.itemsize}x").pack

        def pack_float(value: Any) -> bytes:
            try:
                return pack(value)
            except struct.error:
                raise _ArgumentMismatchError(f"needs a number, got {value!r}") from None
            except OverflowError:
                raise _ArgumentMismatchError(f"cannot hold {value!r}") from None

        return pack_float

    bit_width = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    minimum, modulus = -(1 << bit_width - 1), 1 << bit_width

    def pack_integer(value: Any) -> bytes:
        try:
            number = operator.index(bool(value) if value.__class__ is np.bool_ else value)
        except TypeError:
            raise _ArgumentMismatchError(f"needs an integer, got {value!r}") from None
        if not minimum <= number < modulus:
            raise _ArgumentMismatchError(f"cannot hold {number}")
        return (number % modulus).to_bytes(_WORD_BYTES, "little")

    return pack_integer


def _check_elements(value: Any, spec: ValueSpec) -> None:
    """Check the class, dtype and shape of `value`. An integer dtype may be signed or unsigned."""
    if not issubclass(type(value), np.ndarray):
        raise _ForeignArrayError
    array = cast(Array, value)
    signed_dtype = spec.dtype.removeprefix("u")
    if array.dtype != signed_dtype and not (
        signed_dtype.startswith("int") and array.dtype == f"u{signed_dtype}"
    ):
        raise _ArgumentMismatchError(f"needs dtype {spec.dtype}, got {array.dtype}")
    if array.ndim != len(spec.shape):
        raise _ArgumentMismatchError(
            f"needs {len(spec.shape)} dimensions, got the shape {array.shape}"
        )
    for axis, (expected, size) in enumerate(zip(spec.shape, array.shape, strict=True)):
        if expected not in (None, size):
            raise _ArgumentMismatchError(
                f"needs size {expected} on axis {axis}, got the shape {array.shape}"
            )


def _create_vector_packer(spec: ValueSpec) -> Callable[[Any], bytes]:
    def pack_vector(value: Any) -> bytes:
        _check_elements(value, spec)
        return value.tobytes().ljust(get_packed_size(spec), b"\0")

    return pack_vector


def _pack_layout(array: Array, spec: ValueSpec) -> bytes:
    """Check `array` against `spec`, and pack the offset, sizes and strides of its descriptor."""
    _check_elements(array, spec)
    dense_strides = [prod(array.shape[axis + 1 :]) for axis in range(array.ndim)]
    strides: list[int] = []
    for axis, expected in enumerate(dense_strides if spec.strides is None else spec.strides):
        stride, remainder = divmod(array.strides[axis], array.itemsize)
        if array.size == 0 or array.shape[axis] == 1:
            # NumPy leaves the stride arbitrary where it is never used.
            stride = dense_strides[axis] if expected is None else expected
        elif remainder or expected not in (None, stride):
            requirement = (
                "whole elements" if expected is None else f"{expected * array.itemsize} bytes"
            )
            raise _ArgumentMismatchError(
                f"needs a stride of {requirement} on axis {axis}, got the strides {array.strides}; "
                "pass numpy.ascontiguousarray(...) or give the memref a strided layout"
            )
        strides.append(stride)
    return struct.pack(f"<{1 + 2 * array.ndim}q", spec.offset or 0, *array.shape, *strides)


def _create_array_packer(spec: ValueSpec) -> Callable[[Any], bytes]:
    """Return a function that checks an array against `spec`, and packs its memref descriptor."""
    itemsize = np.dtype(spec.dtype).itemsize
    byte_offset = (spec.offset or 0) * itemsize
    # The allocated pointer is null: compiled code must not free the array.
    pack_pointers = struct.Struct("<8xq").pack
    is_written, ndarray = spec.is_written, np.ndarray
    # Cache the last descriptor: calls usually repeat the geometry, and often the address.
    last_call: tuple[object, bytes, int | None, bytes] = (None, b"", None, b"")

    def pack_array(array: Any) -> bytes:
        nonlocal last_call
        if not issubclass(type(array), ndarray):
            _check_elements(array, spec)
        geometry, address = (
            (array.dtype, array.shape, array.strides),
            _DATA_POINTERS[id(array) // _WORD_BYTES],
        )
        last_geometry, layout, last_address, packed = last_call
        if address != last_address or geometry != last_geometry:
            layout = layout if geometry == last_geometry else _pack_layout(array, spec)
            if address % itemsize and array.size:
                raise _ArgumentMismatchError(f"needs elements aligned to {itemsize} bytes")
            packed = pack_pointers(address - byte_offset) + layout
            last_call = geometry, layout, address, packed
        if is_written and not array.flags.writeable:
            raise _ArgumentMismatchError("is written to, but the array is read-only")
        return packed

    return pack_array


_PACKER_FACTORIES = {
    "scalar": _create_scalar_packer,
    "vector": _create_vector_packer,
    "array": _create_array_packer,
}


def _read_array(spec: ValueSpec, fields: Sequence[int]) -> Array:
    """Return a NumPy-owned copy of the array that the descriptor `fields` refers to."""
    dtype, rank = np.dtype(spec.dtype), len(spec.shape)
    _, aligned, offset = fields[:3]
    shape = tuple(fields[3 : 3 + rank])
    if 0 in shape:
        return np.empty(shape, dtype)
    first_element: Any = (ctypes.c_char * dtype.itemsize).from_address(
        aligned + offset * dtype.itemsize
    )
    strides = [stride * dtype.itemsize for stride in fields[3 + rank :]]
    return np.lib.stride_tricks.as_strided(
        np.frombuffer(first_element, dtype), shape, strides
    ).copy()


def _create_size_reader(signature: Signature) -> Callable[[bytes], tuple[int, ...]]:
    """Return a function that reads `signature.bounds.sizes` from the packed arguments."""
    argument_offsets = list(accumulate(map(get_packed_size, signature.arguments), initial=0))
    struct_format = "<"
    for argument, axis in signature.bounds.sizes:
        byte_offset = argument_offsets[argument] + (0 if axis is None else _WORD_BYTES * (3 + axis))
        byte_count = (
            _WORD_BYTES
            if axis is not None
            else np.dtype(signature.arguments[argument].dtype).itemsize
        )
        struct_format += (
            f"{byte_offset - struct.calcsize(struct_format)}x{_SIGNED_FORMATS[byte_count]}"
        )
    return struct.Struct(struct_format).unpack_from


class Function:
    """A compiled function. Arrays are passed without a copy; results are returned."""

    reduction: tuple[object, ...]
    """The result of `__reduce__`, which the function's program sets."""

    def __init__(
        self,
        signature: Signature,
        address: int,
        entry: Entry,
        owner: object,
        heap: Heap | None = None,
    ) -> None:
        self.signature = signature
        self.address = address
        """The entry point's address. It takes the packed arguments, then space for the results."""
        self._owner = owner  # Keeps the code loaded.
        self._heap = heap
        self._entry = entry
        self._packers = [_PACKER_FACTORIES[spec.kind](spec) for spec in signature.arguments]
        self._read_sizes = _create_size_reader(signature)
        self._is_out_of_bounds = signature.bounds.compile_overrun_test()
        self._result_bytes = sum(map(get_packed_size, signature.results))
        self._result_layouts = [
            (
                spec,
                struct.Struct(f"<{get_packed_size(spec) // _WORD_BYTES}q"),
                np.dtype(spec.dtype).str,
            )
            for spec in signature.results
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return self.reduction

    def __copy__(self) -> Function:
        """Return this function, which stays with the globals of its program."""
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{spec.name}: {spec.type}" for spec in self.signature.arguments)
        return f"@{self.signature.name}({arguments})"

    def _create_argument_error(self, index: int, reason: Exception) -> ArgumentError:
        spec = self.signature.arguments[index]
        argument = f"argument {index} ({spec.name}: {spec.type})"
        return ArgumentError(f"@{self.signature.name}: {argument} {reason}")

    def _view_array(self, value: Any, spec: ValueSpec) -> Array:
        array = (
            cast(Array, value) if issubclass(type(value), np.ndarray) else view_foreign_array(value)
        )
        return np.require(array, requirements=["C", "A"]) if spec.is_tensor else array

    def view_arguments(self, arguments: Sequence[Any]) -> list[Any]:
        """Return `arguments`, with each array of another library viewed as a NumPy array.

        An array for a tensor is copied if it is not row-major.
        """
        views = list(arguments)
        for index, (spec, value) in enumerate(zip(self.signature.arguments, views, strict=False)):
            if spec.kind != "scalar":
                try:
                    views[index] = self._view_array(value, spec)
                except TypeError as error:
                    raise self._create_argument_error(index, error) from None
        return views

    def pack_arguments(self, arguments: Sequence[Any]) -> bytes:
        """Check `arguments`, and pack them into the buffer layout of the entry point.

        The caller keeps the arrays alive, so those of tensors must come from `view_arguments`.
        """
        return self._pack_views(self.view_arguments(arguments))

    def _pack_views(self, arguments: Sequence[Any]) -> bytes:
        if len(arguments) != len(self._packers):
            expected_count = len(self._packers)
            raise ArgumentError(f"{self!r} takes {expected_count} arguments, got {len(arguments)}")
        parts: list[bytes] = []
        try:
            for pack, argument in zip(self._packers, arguments, strict=False):
                parts.append(pack(argument))
        except _ArgumentMismatchError as mismatch:
            raise self._create_argument_error(len(parts), mismatch) from None
        packed = b"".join(parts)
        if self._is_out_of_bounds(*self._read_sizes(packed)):
            self.signature.require_in_bounds(self.signature.bounds, self._read_sizes(packed))
        return packed

    def __call__(self, *arguments: Any) -> Any:
        try:
            packed = self._pack_views(arguments)
        except _ForeignArrayError, ArgumentError:
            packed = None
        if packed is None:
            # The views hold the memory of their arrays until the call returns.
            packed = self._pack_views(_views := self.view_arguments(arguments))
        result_byte_count = self._result_bytes
        buffer: Any = (
            ctypes.create_string_buffer(packed, len(packed) + result_byte_count)
            if result_byte_count
            else packed
        )
        try:
            if (error_message := self._entry(buffer)) is not None:
                raise RunError(error_message.decode(errors="replace"))
            return self._unpack_results(buffer.raw, len(packed)) if result_byte_count else None
        except BaseException:  # A signal handler may raise anything, also once the call has ended.
            if self._heap is not None:
                self._heap.free_failed_calls()
                self._heap.free_results(self._collect_result_handles(buffer, len(packed)))
            raise

    def _collect_result_handles(self, buffer: Any, offset: int) -> set[int]:
        """Return the handles of the returned arrays. Unlike a pointer, one may be freed twice."""
        allocations: set[int] = set()
        for spec, layout, _ in self._result_layouts:
            allocations.update(layout.unpack_from(buffer, offset)[: spec.kind == "array"])
            offset += layout.size
        return {allocated for allocated in allocations if allocated & 1}

    def _unpack_results(self, buffer: bytes, offset: int) -> Any:
        """Read the results from `buffer` at `offset`, and free the returned memrefs."""
        results: list[Any] = []
        descriptors: dict[int, tuple[int, ...]] = {}
        for spec, layout, typestr in self._result_layouts:
            if spec.kind == "array":
                fields, array = layout.unpack_from(buffer, offset), None
                if spec.is_tensor and self._heap is not None:
                    array = self._heap.adopt_result(
                        fields[0], fields[3 : 3 + len(spec.shape)], typestr
                    )
                if array is None:
                    descriptors[len(results)] = fields
                results.append(array)
            else:
                shape = [n or 0 for n in spec.shape]
                lanes = np.frombuffer(buffer, spec.dtype, prod(shape), offset)
                results.append(lanes.reshape(shape).copy() if shape else lanes.item())
            offset += layout.size
        if descriptors and self._heap is not None:
            try:
                for index, fields in descriptors.items():
                    if not self._heap.is_live(fields[0]):
                        cause = "has been freed, or is a memref.alloca of the call"
                        raise RunError(f"@{self.signature.name}: result {index} {cause}")
                    results[index] = _read_array(self.signature.results[index], fields)
            except ValueError as error:
                raise RunError(
                    f"@{self.signature.name}: NumPy cannot hold a result: {error}"
                ) from None
            finally:
                self._heap.free_results({fields[0] for fields in descriptors.values()})
        return results[0] if len(results) == 1 else tuple(results)


class DeviceFunction(Function):
    """A function that uses a device. On CUDA, it also takes arrays that are already there."""

    def __init__(
        self,
        signature: Signature,
        address: int,
        entry: Entry,
        kernels: LoadedKernels,
        heap: Heap | None,
    ) -> None:
        super().__init__(signature, address, entry, kernels, heap)
        self._kernels = kernels

    def _view_array(self, value: Any, spec: ValueSpec) -> Array:
        if self._kernels.device == CUDA and spec.kind == "array" and is_on_cuda_device(value):
            return view_device_array(value)
        return super()._view_array(value, spec)

    def __call__(self, *arguments: Any) -> Any:
        self._kernels.require_usable()
        return super().__call__(*arguments)


def load_functions(compiled: CompiledModule) -> dict[str, Function]:
    """Load the code of `compiled`, and return its functions by name. They keep it loaded."""
    names = [signature.entry for signature in compiled.signatures]
    names += filter(None, (compiled.constructor, compiled.destructor))
    exports = [*names, FAIL, *(HEAP_EXPORTS if compiled.has_heap else ())]
    imports = get_polled_functions()
    if has_device := compiled.device != CPU:
        imports = imports | find_driver_symbols(
            compiled.device, find_undefined_symbols(compiled.code)
        )
        exports += DEVICE_EXPORTS
    library = Library(compiled.code, exports, compiled.global_data, imports, find_runner_functions)
    entries = create_entries(library, names)
    if is_perf_map_requested():
        append_perf_map(library, entries, compiled.function_labels)
    start_program(library, entries.get(compiled.constructor or ""), compiled.destructor)
    heap = Heap(library) if compiled.has_heap else None
    kernels = LoadedKernels(compiled.device, library) if has_device else None
    create_function = (
        partial(DeviceFunction, kernels=kernels) if kernels else partial(Function, owner=library)
    )
    return {
        s.name: create_function(s, library.get_symbol_address(s.entry), entries[s.entry], heap=heap)
        for s in compiled.signatures
    }
