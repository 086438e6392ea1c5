"""The commands `vd-opt`, `vd-run`, `vd-build` and `vd-rules`."""
