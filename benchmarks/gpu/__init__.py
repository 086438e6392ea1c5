"""The GPU benchmark: our CUDA objects beside direct CUDA ports."""
