"""Lowers `math` and `amdgpu_lib` ops to intrinsics, arithmetic and library calls."""
