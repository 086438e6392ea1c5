"""The benchmark's kernels, with their sizes, their inputs and their C references.

A kernel is two files in `kernels/` (PolyBench's loop nests), `tuned/<field>/` or
`held_out/<field>/`. `<name>.mlir` holds one function, whose first arguments are its sizes, and
starts like this:

    // large: m=1000 n=1200
    // small: m=30 n=40
    // inputs: alpha=1.5 count=n A=spd labels=integers(0,4) sums=0
    !A = memref<?x?xf64> // m, n + 2

Each array has a type alias of its own name, with its extents after it. An input is a formula in
the sizes, or one of `INITIALIZERS`. The default is uniform in [0, 1), or in 0..99 for integers.
`<name>.c` holds a function of the same name and arguments, with each size a `long`.
"""

import ctypes
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path

import numpy as np

BENCHMARK_DIRECTORY = Path(__file__).parent.parent
GROUPS = ("kernels", "tuned", "held_out")
SIZE_CLASSES = ("large", "small", "aligned", "ragged")
"""`small` fits in a 32 KiB cache. Only `aligned` sizes are multiples of every vector width."""
EXACT_FLAGS = ("-fno-math-errno", "-ffp-contract=off")

_TINY_SIZES = {"aligned": (64, 48, 80, 96, 32), "ragged": (67, 45, 83, 53, 71)}
_ALIAS_PATTERN = re.compile(r"^!(\w+) = memref<(?:[?\d]+x)*(\w+)> // (.*)$", re.MULTILINE)
_FUNCTION_PATTERN = re.compile(r"func\.func @(\w+)\(([^)]*)\) \{")
_LIBRARY_MATH_PATTERN = re.compile(r"math\.(?!sqrt|abs|fma|floor|ceil)")
_PAGE_BYTES = 4096
# The C type and the `struct` format character of each MLIR type.
_C_TYPES = {
    "index": ("long", "l"),
    "i32": ("int", "i"),
    "f32": ("float", "f"),
    "f64": ("double", "d"),
}
_POINTER_TYPE = ("void *", "P")


def _get_dtype(type):
    return np.dtype("int64" if type == "index" else f"{type[0]}{int(type[1:]) // 8}")


def _make_spd_matrix(rng, shape):
    """Return a symmetric, diagonally dominant matrix: positive definite, and needs no pivoting."""
    half = rng.random(shape) / 2
    return half + half.T + shape[0] * np.eye(shape[0])


def _make_decaying_sequence(rng, shape):
    """Return a convex, decreasing sequence, which is a valid autocorrelation sequence."""
    return rng.uniform(0.5, 1) / np.arange(2, shape[0] + 2)


INITIALIZERS = {
    "spd": _make_spd_matrix,
    "decaying": _make_decaying_sequence,
    "integers": lambda low, high: lambda rng, shape: rng.integers(low, high, shape),
    "uniform": lambda low, high: lambda rng, shape: rng.uniform(low, high, shape),
}


def _evaluate_formula(formula, sizes):
    return eval(formula, {"__builtins__": {}, **INITIALIZERS}, dict(sizes))


def copy_arguments(arguments):
    """Copy `arguments`, with each array aligned to a cache line at a fixed page offset.

    The offsets differ between arrays but not between runs, so all runs have the same cache
    conflicts.
    """
    copies = list(arguments)
    for index, array in enumerate(arguments):
        if isinstance(array, np.ndarray):
            buffer = np.empty(array.nbytes + _PAGE_BYTES, np.uint8)
            byte_offset = (index * 9 * 64 - buffer.ctypes.data) % _PAGE_BYTES
            copy = (
                buffer[byte_offset : byte_offset + array.nbytes]
                .view(array.dtype)
                .reshape(array.shape)
            )
            copy[...] = array
            copies[index] = copy
    return copies


@dataclass(frozen=True)
class Kernel:
    path: Path

    @property
    def name(self):
        return self.path.stem

    @property
    def group(self):
        return self.path.relative_to(BENCHMARK_DIRECTORY).parts[0]

    @cached_property
    def text(self):
        return self.path.read_text()

    @property
    def function(self):
        return _FUNCTION_PATTERN.search(self.text)[1]

    @property
    def is_exact(self):
        """Return False if library math may make the last bits differ from the C reference's."""
        return not _LIBRARY_MATH_PATTERN.search(self.text)

    def _parse_header(self, key):
        line = re.search(rf"^// {key}: (.*)$", self.text, re.MULTILINE)
        return dict(item.split("=") for item in line[1].split()) if line else {}

    def _parse_parameters(self, static):
        """Return the parameter types by name. With `static`, the sizes are not parameters."""
        parameters = re.findall(r"%(\w+): ([!\w]+)", _FUNCTION_PATTERN.search(self.text)[2])
        return {name: type for name, type in parameters if not static or type != "index"}

    def get_sizes(self, size_class):
        if size_class in _TINY_SIZES:
            large = enumerate(self.get_sizes("large").items())
            return {name: min(size, _TINY_SIZES[size_class][k % 5]) for k, (name, size) in large}
        return {name: int(size) for name, size in self._parse_header(size_class).items()}

    def get_array_types(self, sizes):
        """Return the shape and the element type of each array, by name."""
        return {
            name: (_evaluate_formula(f"({extents},)", sizes), element_type)
            for name, element_type, extents in _ALIAS_PATTERN.findall(self.text)
        }

    def compute_footprint(self, sizes):
        """Return the total size of the arrays in bytes."""
        arrays = self.get_array_types(sizes).values()
        return sum(
            prod(shape) * _get_dtype(element_type).itemsize for shape, element_type in arrays
        )

    def format_mlir(self, sizes=None, static=False):
        """Return the MLIR. With `static`, shapes are in the types and `sizes` are constants."""
        if not static:
            return self.text
        arrays = self.get_array_types(sizes)

        def format_static_alias(match):
            shape, element_type = arrays[match[1]]
            return f"!{match[1]} = memref<{'x'.join(map(str, shape))}x{element_type}>"

        parameters = ", ".join(
            f"%{name}: {type}" for name, type in self._parse_parameters(True).items()
        )
        constants = "".join(
            f"\n  %{n} = arith.constant {size} : index" for n, size in sizes.items()
        )
        header = f"func.func @{self.function}({parameters}) {{{constants}"
        return _FUNCTION_PATTERN.sub(header, _ALIAS_PATTERN.sub(format_static_alias, self.text))

    def format_c_source(self, sizes=None, static=False):
        """Return the C reference. With `static`, `sizes` are constants, as in `format_mlir`."""
        text = self.path.with_suffix(".c").read_text()
        if not static:
            return text
        constants = ", ".join(f"{name} = {size}" for name, size in sizes.items())
        signature_pattern = rf"void {self.function}\((long \w+,\s*)*"
        return re.sub(signature_pattern, f"enum {{ {constants} }};\nvoid {self.function}(", text)

    def make_arguments(self, sizes, static=False, seed=0):
        """Return arguments generated from `seed`, valid for the kernel and its C reference."""
        rng = np.random.default_rng(seed)
        inputs, arrays = (
            {**self._parse_header("inputs"), **{n: n for n in sizes}},
            self.get_array_types(sizes),
        )
        arguments = []
        for name, type in self._parse_parameters(static).items():
            shape, element_type = arrays.get(name, ((), type))
            dtype = _get_dtype(element_type)
            default = "uniform(0, 1)" if dtype.kind == "f" else "integers(0, 100)"
            initializer = _evaluate_formula(inputs.get(name, default), sizes)
            value = np.full(
                shape, initializer(rng, shape) if callable(initializer) else initializer, dtype
            )
            arguments.append(value if name in arrays else value.item())
        return copy_arguments(arguments)

    def compile_c_reference(self, sizes=None, static=False, command=("cc", "-O2", *EXACT_FLAGS)):
        """Compile the C reference with `command`, and return it as a `CReference`."""
        c_types = [
            _C_TYPES.get(type, _POINTER_TYPE) for type in self._parse_parameters(static).values()
        ]
        fields = "".join(f"{c_type} a{k}; " for k, (c_type, _) in enumerate(c_types))
        entry = f"""
            void {self.function}({", ".join(c_type for c_type, _ in c_types)});
            struct arguments {{ {fields}}};
            void entry(struct arguments *s) {{
              {self.function}({", ".join(f"s->a{k}" for k in range(len(c_types)))});
            }}
        """
        with tempfile.TemporaryDirectory() as directory:
            object_file = Path(directory, "reference.o")
            compile_command = [*command, "-fPIC", "-c", "-x", "c", "-", "-o", object_file]
            subprocess.run(
                compile_command, input=self.format_c_source(sizes, static), text=True, check=True
            )
            # Linked without the flags: -ffast-math would make the whole process flush denormals.
            return CReference(
                compile_c_library(entry, object_file),
                "".join(format_character for _, format_character in c_types),
            )


def compile_c_library(source, *objects):
    """Compile the C `source`, link it with `objects`, and load the shared library."""
    with tempfile.TemporaryDirectory() as directory:
        library = Path(directory, "library.so")
        command = ["cc", "-O2", "-fPIC", "-shared", *objects, "-x", "c", "-", "-lm", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return ctypes.CDLL(str(library))


class CReference:
    """A compiled C reference with the interface of `Function`: `address` and `pack_arguments`."""

    def __init__(self, library, struct_format):
        self._entry, self._struct_format = library.entry, struct_format
        self.address = ctypes.cast(library.entry, ctypes.c_void_p).value

    def pack_arguments(self, arguments):
        fields = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
        return struct.pack(self._struct_format, *fields)

    def __call__(self, *arguments):
        self._entry(self.pack_arguments(arguments))


KERNELS = {
    path.stem: Kernel(path)
    for group in GROUPS
    for path in sorted((BENCHMARK_DIRECTORY / group).rglob("*.mlir"))
}
