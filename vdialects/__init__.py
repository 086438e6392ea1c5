"""Dialects and rewrites that turn loop and vector IR into fast native code."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class _CheckoutFinder:
    """Finds `patterns/` and `tools/` beside this directory, if no other finder has found them.

    Python that starts in the root of a checkout imports this directory, not the installed package.
    """

    @staticmethod
    def find_spec(name: str, path: object, target: object = None, /) -> ModuleSpec | None:
        if name not in ("vdialects.patterns", "vdialects.tools"):
            return None
        return PathFinder.find_spec(name, [os.path.dirname(os.path.dirname(__file__))])


sys.meta_path.append(_CheckoutFinder())
