"""The size limits that the frontend enforces. docs/input.md documents them."""

MAX_INPUT_BYTES = 64 << 20
"""Without the long hexadecimal strings of constants, which `MAX_DATA_BYTES` limits."""
MAX_ALIAS_BYTES = 16 << 20
MAX_REGION_DEPTH = 64
MAX_EXPRESSION_DEPTH = 128
MAX_VECTOR_LANES = 4096
MAX_RANK = 32
MAX_INTEGER_BITS = 1024
MAX_CONSTANT_BYTES = 1 << 30
MAX_DATA_BYTES = 4 << 30
