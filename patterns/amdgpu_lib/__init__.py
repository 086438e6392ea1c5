"""Rewrites of the `amdgpu_lib` dialect."""
