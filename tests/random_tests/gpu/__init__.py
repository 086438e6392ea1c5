"""Random programs whose nests run as kernels on an OpenCL device."""
