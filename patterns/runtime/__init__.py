"""The run-time library of lowered code, and the instrumentation that calls it."""
