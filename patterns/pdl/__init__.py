"""Compiles xDSL's PDL patterns to rules, and applies them."""

from .compiler import PDLRule, compile_pdl, load_pdl_file

__all__ = ["PDLRule", "compile_pdl", "load_pdl_file"]
