"""Ring buffers, Numba kernels and signal quality."""
