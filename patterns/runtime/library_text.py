"""Fragments of MLIR source that the runtime's functions share."""

CONSTANTS = """
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %null = llvm.mlir.zero : !llvm.ptr"""


def format_word_addresses(base: str, **indices: int) -> str:
    """Return MLIR that defines each name as the address of the 64-bit word `%base[index]`."""
    return "\n".join(
        f"  %{name} = llvm.getelementptr %{base}[{index}] : (!llvm.ptr) -> !llvm.ptr, i64"
        for name, index in indices.items()
    )
