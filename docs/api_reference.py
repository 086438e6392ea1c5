"""Generates the API reference from the docstrings of the public names."""

import inspect
from annotationlib import Format
from functools import cached_property
from importlib import import_module

PUBLIC_NAMES = {
    "vdialects.tools.jit": ["compile_module", "Program", "TunedProgram", "UnknownFunctionError"],
    "vdialects.tools.runtime.function": ["Function"],
    "vdialects.tools.frontend": ["load_module"],
    "vdialects.errors": ["VdError", "InputError", "UnsupportedError", "ArgumentError", "RunError"],
    "vdialects.traits": ["Elementwise"],
    "vdialects.patterns.engine": None,
    "vdialects.patterns.analysis.ranges": ["is_within", "fits_signed", "fits_unsigned"],
    "vdialects.patterns.machine": ["Machine"],
    "vdialects.patterns.remarks": ["remarks_of"],
    "vdialects.patterns.vector.permute": ["permute", "permute_cost", "transpose"],
}
"""By module. None stands for the module's `__all__`."""


def list_public_names(module_name):
    return PUBLIC_NAMES[module_name] or import_module(module_name).__all__


def format_signature(name, function):
    """Return a call of `function` with its annotations, as they are written in the source."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    return name + signature.replace(parameters=parameters).format(quote_annotation_strings=False)


def generate_members(name, cls):
    """Yield a list item for each documented public method and property that `cls` defines."""
    for member_name, member in vars(cls).items():
        is_property = isinstance(member, property | cached_property)
        is_public = not member_name.startswith("_") or member_name == "__call__"
        if is_public and (is_property or inspect.isroutine(member)) and member.__doc__:
            label = f"{name}.{member_name}"
            label = label if is_property else format_signature(label, getattr(cls, member_name))
            yield f"- `{label}`: {' '.join(member.__doc__.split())}"


def generate_entry(name, value):
    docstring = vars(value).get("__doc__") if inspect.isclass(value) else value.__doc__
    assert docstring and not docstring.startswith(f"{name}("), f"{name} has no docstring"
    yield f"### `{name}`"
    if inspect.isfunction(value):
        yield f"`{format_signature(name, value)}`"
    yield inspect.cleandoc(docstring)
    if inspect.isclass(value) and (members := "\n".join(generate_members(name, value))):
        yield members


def generate_api_reference(notice):
    yield "# API reference"
    yield (
        f"{notice} These names are public, with the classes in the [pass reference](passes.md)\n"
        "and the ops in the [dialect reference](dialects.md). Any other name may change."
    )
    for module_name in PUBLIC_NAMES:
        module = import_module(module_name)
        yield f"## `{module_name}`"
        for name in list_public_names(module_name):
            yield from generate_entry(name, getattr(module, name))
