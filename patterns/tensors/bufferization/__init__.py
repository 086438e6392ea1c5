"""Replaces tensors with memrefs, in one pass over each function in program order.

An op writes in place if nothing reads the old elements later. Each buffer has one owner, a block,
which frees it unless it passes it on through its terminator or into a loop.
"""
