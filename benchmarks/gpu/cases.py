"""The kernels of the GPU benchmark, and the C++ that describes each one to the runner."""

from dataclasses import dataclass
from pathlib import Path

from harness.kernel_suite import BENCHMARK_DIRECTORY, Kernel

GPU_DIRECTORY = Path(__file__).parent

# The large sizes of each group, in the order of the parameters. PolyBench's are its EXTRALARGE.
_LARGE_SIZES = {
    "polybench": {
        "2mm": (1600, 1800, 2200, 2400),
        "3mm": (1600, 1800, 2000, 2200, 2400),
        "adi": (1000, 2000),
        "atax": (1800, 2200),
        "bicg": (1800, 2200),
        "correlation": (2600, 3000),
        "covariance": (2600, 3000),
        "deriche": (7680, 4320),
        "doitgen": (220, 250, 270),
        "durbin": (4000,),
        "fdtd-2d": (1000, 2000, 2600),
        "gemm": (2000, 2300, 2600),
        "gemver": (4000,),
        "gesummv": (2800,),
        "gramschmidt": (2000, 2600),
        "heat-3d": (1000, 200),
        "jacobi-1d": (1000, 4000),
        "jacobi-2d": (1000, 2800),
        "lu": (4000,),
        "ludcmp": (4000,),
        "mvt": (4000,),
        "symm": (2000, 2600),
        "syr2k": (2000, 2600),
        "syrk": (2000, 2600),
        "trmm": (2000, 2600),
    },
    # Every loop of these PolyBench kernels carries a dependence, so they are not in the mean.
    "sequential": {
        # An element needs the earlier elements of its row, and the earlier rows.
        "cholesky": (4000,),
        # Step k writes row k and column k, which all its iterations read. Its port is timed, but
        # is correct only for some inputs.
        "floyd-warshall": (5600,),
        # An element needs its left and lower neighbours.
        "nussinov": (5500,),
        # An element needs the new values of its left and upper neighbours.
        "seidel-2d": (1000, 4000),
        # x[i] needs every earlier element of x.
        "trisolv": (4000,),
    },
    # Each array is read or written once, so their total size is the memory traffic.
    "elementwise": {"bias-relu-f32": (16000, 12000), "scale-f32": (2**28,), "triad-f64": (2**26,)},
    "other": {"gemm-f32": (4096,), "math-functions": (2**20,)},
}
# Primes that span more than one tile of 128 iterations.
_SMALL_SIZES = (149, 173, 131, 139, 157)
_SMALL_SIZE_EXCEPTIONS = {
    "adi": (3, 149),
    "doitgen": (11, 13, 139),
    "fdtd-2d": (11, 149, 173),
    "heat-3d": (5, 43),
    "jacobi-1d": (37, 2311),
    "jacobi-2d": (11, 149),
    "math-functions": (100003,),
    "scale-f32": (100003,),
    "seidel-2d": (5, 149),
    "triad-f64": (100003,),
}
_C_TYPES = {"i8": "int8_t", "i32": "int", "f32": "float", "f64": "double"}
# The runner's initializer, lower bound and upper bound for each of the suite's initializers.
_INITIALIZERS = {
    "spd": ("spd", 0, 0),
    "decaying": ("decaying", 0, 0),
    "integers": lambda low, high: ("uniform", low, high),
    "uniform": lambda low, high: ("uniform", low, high),
}


@dataclass(frozen=True)
class Case(Kernel):
    """A kernel of the GPU benchmark. Its size classes are `small` and `large`."""

    report_group: str

    @property
    def has_port(self):
        return (GPU_DIRECTORY / "ports" / f"{self.name}.cu").exists()

    def get_sizes(self, size_class):
        names = [name for name, type in self._parse_parameters(False).items() if type == "index"]
        if size_class == "large":
            return dict(zip(names, _LARGE_SIZES[self.report_group][self.name], strict=True))
        return dict(zip(names, _SMALL_SIZE_EXCEPTIONS.get(self.name, _SMALL_SIZES), strict=False))

    def _format_problem(self, size_class):
        """Return the definition of the `Problem` at `size_class`, with a copy of the port."""
        sizes, inputs = self.get_sizes(size_class), self._parse_header("inputs")
        arrays = self.get_array_types(sizes)
        specs, object_arguments, port_arguments = [], [], []
        for name, type in self._parse_parameters(True).items():
            value = eval(inputs.get(name, "uniform(0, 1)"), {**_INITIALIZERS, **sizes})
            if name not in arrays:
                object_arguments.append(f"{_C_TYPES[type]}({value})")
                port_arguments.append(object_arguments[-1])
                continue
            shape, element = arrays[name]
            initializer, low, high = (
                value if isinstance(value, tuple) else ("uniform", value, value)
            )
            row_extents = "".join(f"[{extent}]" for extent in shape[1:])
            object_arguments.append(f"data[{len(specs)}]")
            port_arguments.append(f"({_C_TYPES[element]} (*){row_extents})data[{len(specs)}]")
            specs.append(
                f'{{"{name}", Element::{element}, {len(shape)}, {{{", ".join(map(str, shape))}}}, '
                f"Initializer::{initializer}, {low}, {high}}},"
            )
        size_arguments = [f"int64_t{{{name}}}" for name in sizes]
        port = [
            f'#include "ports/{self.name}.cu"',
            f"void call_port(void *const *data) {{ run_port({', '.join(port_arguments)}); }}",
        ]
        lines = [
            f"namespace {size_class} {{",
            *(f"constexpr int {name} = {size};" for name, size in sizes.items()),
            *(port if self.has_port else ["constexpr auto call_port = nullptr;"]),
            "const ArraySpec arrays[] = {",
            *specs,
            "};",
            "void call_object(void *function, bool is_static, void *const *data) {",
            f"  if (is_static) call_function(function, {', '.join(object_arguments)});",
            f"  else call_function(function, {', '.join(size_arguments + object_arguments)});",
            "}",
            "}",
            f"const Problem {size_class}_problem{{{size_class}::arrays, {len(specs)}, "
            f"{size_class}::call_object, {size_class}::call_port}};",
        ]
        return "\n".join(lines)

    def format_description(self):
        """Return the CUDA source that defines what `problem.cuh` declares."""
        return (
            f'#include "problem.cuh"\nconst char kernel_name[] = "{self.name}", '
            f'kernel_group[] = "{self.report_group}", '
            f'interface_name[] = "_mlir_ciface_{self.function}";\n'
            f"{self._format_problem('small')}\n{self._format_problem('large')}\n"
        )


def _find_source(name):
    path = GPU_DIRECTORY / "kernels" / f"{name}.mlir"
    return path if path.exists() else BENCHMARK_DIRECTORY / "kernels" / path.name


CASES = {
    name: Case(_find_source(name), group) for group, sizes in _LARGE_SIZES.items() for name in sizes
}
