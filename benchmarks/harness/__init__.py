"""The kernels, baseline compilers and reports that the benchmark scripts share."""
