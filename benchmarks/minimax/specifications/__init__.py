"""What to approximate. Each module is a group: it lists `APPROXIMATIONS`, and has one data file."""

import importlib
import pkgutil


def collect_groups():
    """Return the approximations of each group, by the group's name."""
    return {
        module.name: importlib.import_module(f"{__name__}.{module.name}").APPROXIMATIONS
        for module in pkgutil.iter_modules(__path__)
    }
