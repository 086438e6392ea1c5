import os

import lit.formats

config = globals()["config"]
config.name = "pixels"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
config.environment["PYTHONWARNINGS"] = "error::DeprecationWarning"
