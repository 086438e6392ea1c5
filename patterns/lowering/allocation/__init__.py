"""Lowers allocations to heap memory, stack slots and globals.

Only `memref.alloc` sets a descriptor's `allocated` pointer. It is null for the others, so that the
receiver of any array may safely free that pointer. In code that Python calls, the field may hold a
handle instead (see `runtime.tracking`).
"""
