"""Rings, filters and spectra: kernels that know no modality."""
