"""`vd-opt`: `xdsl-opt` with the `vd` frontend as its default, and with one-line errors."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import IO

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import ArgSpecParseError, DiagnosticException
from xdsl.xdsl_opt_main import xDSLOptMain

from vdialects.errors import InputError, VdError, format_single_line
from vdialects.upstream import refine_nested_ops
from vdialects.upstream.printer import VdPrinter

from ..files import write_atomically
from ..frontend import VdFrontend, verify_module, verify_pass_output
from ..progress import show_progress
from .common_options import report_errors


class _OutputBuffer(StringIO):
    def close(self) -> None:
        """Keep the text: the driver closes its output even on failure, so it is saved later."""


class VdOpt(xDSLOptMain):
    def run(self) -> None:
        self.output_buffer = _OutputBuffer()
        super().run()
        if self.args.output_file not in (None, "-"):
            write_atomically({Path(self.args.output_file): self.output_buffer.getvalue().encode()})

    def prepare_output(self) -> IO[str]:
        return sys.stdout if self.args.output_file in (None, "-") else self.output_buffer

    def get_input_stream(self) -> tuple[IO[bytes], str]:
        if self.args.input_file == "-":
            self.args.input_file = None
        stream, extension = super().get_input_stream()
        return stream, extension if extension in self.available_frontends else VdFrontend.name

    def parse_chunk(
        self, chunk: IO[bytes], file_extension: str, start_offset: int = 0
    ) -> ModuleOp | None:
        default = VdFrontend.name if file_extension == "mlir" else file_extension
        if (self.args.frontend or default) != VdFrontend.name:
            return super().parse_chunk(chunk, file_extension, start_offset)
        frontend = VdFrontend(self.args.no_implicit_module)
        with show_progress("reading"):
            module = frontend.parse(self.ctx, chunk, self.get_input_name(), start_offset + 1)
        if not self.args.disable_verify:
            verify_module(module)
        return module

    def setup_pipeline(self) -> None:
        try:
            super().setup_pipeline()
        except (ValueError, ArgSpecParseError) as error:
            raise InputError(f"-p {self.args.passes}: {_get_last_line(error)}") from None
        xdsl_callback = self.pipeline.callback

        def verify_output(
            previous: ModulePass | None, module: ModuleOp, following: ModulePass | None
        ) -> None:
            # xDSL's verifier accepts more than our passes and its own printer do.
            if previous and not _is_own_pass(previous) and not self.args.disable_verify:
                verify_pass_output(module, previous.name)
            if xdsl_callback is not None:
                xdsl_callback(previous, module, following)

        self.pipeline = replace(self.pipeline, callback=verify_output)

    def apply_passes(self, prog: ModuleOp) -> None:
        try:
            with show_progress("running the passes"):
                super().apply_passes(prog)
        except DiagnosticException:
            raise
        except Exception as error:
            # xDSL's passes assert their preconditions. In a vdialects pass, an exception is a bug.
            if all(map(_is_own_pass, self.pipeline.passes)):
                raise
            reason = f"{type(error).__name__}: {format_single_line(error)}"
            raise VdError(f"-p {self.args.passes}: a pass failed with {reason}") from None

    def format_mlir(self, module: ModuleOp) -> str:
        text, args = StringIO(), self.args
        options = args.print_op_generic, args.print_no_properties, args.print_debuginfo
        printer = VdPrinter(text, *options)
        printer.print_op(module)
        printer.print_metadata(self.ctx.loaded_dialects)
        return text.getvalue() + "\n"

    def output_resulting_program(self, prog: ModuleOp) -> str:
        if self.args.target == "mlir" and not self.args.syntax_highlight:
            return self.format_mlir(prog)
        refine_nested_ops(prog)
        try:
            with show_progress("emitting"):
                return super().output_resulting_program(prog)
        except ValueError as error:
            raise InputError(f"-t {self.args.target}: {format_single_line(error)}") from None


def _is_own_pass(module_pass: ModulePass) -> bool:
    return type(module_pass).__module__.startswith("vdialects.")


def _get_last_line(error: BaseException) -> str:
    """Return the last line of `error`. The earlier lines only quote the option."""
    return format_single_line(str(error).strip().rpartition("\n")[2])


def main(arguments: Sequence[str] | None = None) -> None:
    with report_errors():
        try:
            VdOpt("Transform MLIR with the passes of xDSL and vdialects.", arguments).run()
        except ArgSpecParseError as error:
            raise InputError(f"the option of -t or -f: {_get_last_line(error)}") from None
