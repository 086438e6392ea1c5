"""Lowers the `polly` ops for which CPUs have instructions that portable IR does not reach."""
