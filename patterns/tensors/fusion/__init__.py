"""The rules that fuse ops on tensors. Each keeps the bits of every result.

They run after `check_sizes`, so they may drop an operand without dropping its check.
"""
