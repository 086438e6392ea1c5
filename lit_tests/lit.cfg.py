import os
import shutil
import sys

import lit.formats

config = globals()["config"]
config.name = "vdialects"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
# lit forwards only a fixed list of environment variables.
config.environment |= {name: text for name, text in os.environ.items() if name.startswith("VD_")}
config.environment["VD_STRICT"] = "1"
config.environment["PYTHONWARNINGS"] = "error::DeprecationWarning"

# For `REQUIRES: mlir-opt-22` and the like.
for tool in ("mlir-opt-22", "mlir-translate-22", "clang-22", "llvm-as-14", "ld.lld-22"):
    if shutil.which(tool) or os.environ.get("VD_REQUIRE_TOOLS"):
        config.available_features.add(tool)
