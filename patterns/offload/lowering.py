"""The two steps of `vd-lower-to-llvm` for a module with `vd.device`."""

from collections.abc import Mapping, Sequence

from xdsl.dialects import gpu, llvm
from xdsl.dialects.builtin import BytesAttr, ModuleOp, i8
from xdsl.ir import Operation

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.kernels import BinaryOp

from ..attributes import read_strings
from ..device import CUDA, get_device
from ..kernels import EFFECTS, FAILURES, REQUIREMENTS
from ..llvm_builder.global_data import add_pointer_table, build_string_pointer
from ..llvm_builder.signatures import SIGNATURE
from .calls import CalledFunctions
from .host_ops import expand_host_ops
from .launches import get_kernel_name
from .library import cuda, opencl, program, sessions
from .library.language import Parameter
from .placement import DataPlacer, Lifetime
from .translation import LIBRARY_PREFIX, LibraryLinker, add_variable


def _read_texts(binary: BinaryOp | None, key: str) -> Sequence[str]:
    return read_strings(binary.attributes.get(key)) if binary else ()


class HostLowering:
    """Lowers what `vd-compile-kernels` leaves in `module`: a `gpu.binary`, and its launches."""

    def __init__(self, module: ModuleOp, *, hosted: bool) -> None:
        """`hosted` code exports the functions that load and unload its kernels."""
        self._is_hosted = hosted
        expand_host_ops(module)
        for op in module.walk():
            if hosted and SIGNATURE in op.attributes:
                message = "is lowered already, so it cannot use a device; pass the source"
                raise UnsupportedError.from_op(op, message)
            is_uncompiled = isinstance(op, gpu.LaunchFuncOp) and EFFECTS not in op.attributes
            if is_uncompiled or isinstance(op, gpu.LaunchOp | gpu.ModuleOp):
                raise UnsupportedError.from_op(op, "run vd-compile-kernels before vd-lower-to-llvm")
        self._module, self._is_cuda = module, get_device(module) == CUDA
        self._binary = next((op for op in module.ops if isinstance(op, BinaryOp)), None)
        if self._binary is not None:
            self._binary.detach()
        self._kernels: list[str] = []
        self._called = CalledFunctions()

    def place_data(self, lifetimes: Mapping[Operation, Lifetime]) -> None:
        """Insert the calls of the library, while loops are regions and memrefs are values."""
        launches = (op for op in self._module.walk() if isinstance(op, gpu.LaunchFuncOp))
        self._kernels = list(dict.fromkeys(map(get_kernel_name, launches)))
        placer = DataPlacer(self._module, lifetimes, self._kernels)
        self._called = placer.place_data(has_device_pointers=self._is_cuda)

    def link_library(self) -> None:
        """Add the library and the kernels, after all other ops are lowered."""
        if not self._called:
            return
        linker = LibraryLinker(self._module, cuda if self._is_cuda else opencl, self._add_tables())
        for function in self._called:
            linker.link_function(function)
        for function in (sessions.load_device, sessions.unload_device) if self._is_hosted else ():
            linker.export_function(function)

    def _add_tables(self) -> dict[Parameter, int | str]:
        module, binary = self._module, self._binary
        tables = (program.BINARY, program.KERNELS, program.KERNEL_NAMES, program.FAILURES)
        names = {table: LIBRARY_PREFIX + table.name for table in tables}
        payload = binary.payload if binary else b""
        type, value = llvm.LLVMArrayType(len(payload) + 1, i8), BytesAttr(payload + b"\0")
        module.body.block.add_op(
            llvm.GlobalOp(
                type, names[program.BINARY], "private", constant=True, value=value, alignment=8
            )
        )
        add_variable(module, names[program.KERNELS], len(self._kernels))
        failures = _read_texts(binary, FAILURES)
        for table, texts in ((program.KERNEL_NAMES, self._kernels), (program.FAILURES, failures)):
            add_pointer_table(
                module,
                names[table],
                "private",
                lambda build, texts=texts: [build_string_pointer(x, module, build) for x in texts],
            )
        requirements = _read_texts(binary, REQUIREMENTS)
        return {
            **names,
            program.BINARY_BYTES: len(payload),
            program.KERNEL_COUNT: len(self._kernels),
            program.REQUIREMENTS: sum(program.REQUIREMENT_BITS[name] for name in requirements),
        }
