"""The run-time library for devices, in the subset of Python that `language.py` describes."""
