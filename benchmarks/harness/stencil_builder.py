"""Writes programs in xDSL's `stencil` dialect from Python expressions."""

from dataclasses import dataclass
from functools import partialmethod
from itertools import count

import numpy as np


@dataclass
class Value:
    """A float in the body of an apply."""

    program: StencilProgram
    name: str

    def combine(self, op_name, other, is_reflected=False):
        if not isinstance(other, Value):
            other = self.program.emit_scalar(f"arith.constant {float(other):e}")
        lhs, rhs = (other, self) if is_reflected else (self, other)
        return self.program.emit_scalar(f"arith.{op_name} {lhs.name}, {rhs.name}")

    __add__, __sub__, __mul__, __truediv__ = (
        partialmethod(combine, "addf"),
        partialmethod(combine, "subf"),
        partialmethod(combine, "mulf"),
        partialmethod(combine, "divf"),
    )
    __rsub__ = partialmethod(combine, "subf", is_reflected=True)
    __rmul__ = partialmethod(combine, "mulf", is_reflected=True)

    def select_by_sign(self, if_positive, otherwise):
        zero = self.program.emit_scalar("arith.constant 0.0")
        condition = self.program.emit_scalar(f"arith.cmpf ogt, {self.name}, {zero.name}")
        operands = f"{condition.name}, {if_positive.name}, {otherwise.name}"
        return self.program.emit_scalar(f"arith.select {operands}")


@dataclass
class Accessor:
    """An argument of an apply. `u[-1, 0]` reads it at that offset."""

    program: StencilProgram
    name: str

    def __getitem__(self, offset):
        text = f"stencil.access {self.name}{list(np.atleast_1d(offset).tolist())}"
        return Value(self.program, self.program.emit(f"{text} : {self.program.temp_type}"))


class StencilProgram:
    """The function `@run`, whose arguments are fields of one type, with `halo` cells per side."""

    def __init__(self, shape, halo, field_count, element="f64"):
        self.shape, self.halo, self.element = shape, halo, element
        bounds = "".join(f"[{-halo},{size + halo}]x" for size in shape)
        self.field_type = f"!stencil.field<{bounds}{element}>"
        self.temp_type = f"!stencil.temp<{'?x' * len(shape)}{element}>"
        self.fields = [f"%field{index}" for index in range(field_count)]
        self.step_count = None
        self._lines, self._names = [], (f"%v{index}" for index in count())

    def emit(self, text):
        self._lines.append(f"{(name := next(self._names))} = {text}")
        return name

    def emit_scalar(self, text):
        return Value(self, self.emit(f"{text} : {self.element}"))

    def load(self, field):
        return self.emit(f"stencil.load {field} : {self.field_type} -> {self.temp_type}")

    def apply(self, function, *temps):
        """Return the temp whose cells are `function` of one accessor for each of `temps`."""
        names = [next(self._names) for _ in temps]
        pairs = zip(names, temps, strict=True)
        arguments = ", ".join(f"{name} = {temp} : {self.temp_type}" for name, temp in pairs)
        result = self.emit(f"stencil.apply({arguments}) -> ({self.temp_type}) {{")
        value = function(*(Accessor(self, name) for name in names))
        self._lines += [f"stencil.return {value.name} : {self.element}", "}"]
        return result

    def store(self, temp, field):
        bounds = f"<{[0] * len(self.shape)}, {list(self.shape)}>"
        types = f"{self.temp_type} to {self.field_type}"
        self._lines.append(f"stencil.store {temp} to {field}({bounds}) : {types}")

    def repeat(self, step_count, fields, build_step):
        """Add a time loop, whose bounds are arguments. `build_step` returns the next `fields`."""
        self.step_count = step_count
        names = [next(self._names) for _ in fields]
        carried = ", ".join(map("{} = {}".format, names, fields, strict=True))
        types = ", ".join([self.field_type] * len(fields))
        step, results = self.emit("arith.constant 1 : index"), next(self._names)
        header = f"scf.for %time = %start to %end step {step} iter_args({carried}) -> ({types})"
        self._lines.append(f"{results}:{len(fields)} = {header} {{")
        following = build_step(*names)
        self._lines += [f"scf.yield {', '.join(following)} : {types}", "}"]

    @property
    def source(self):
        parameters = [f"{name}: {self.field_type}" for name in self.fields]
        parameters += ["%start: index", "%end: index"] * (self.step_count is not None)
        lines = [f"func.func @run({', '.join(parameters)}) {{", *self._lines, "return", "}"]
        return "\n".join(lines)

    def create_arguments(self):
        random, dtype = np.random.default_rng(0), f"float{self.element[1:]}"
        shape = [size + 2 * self.halo for size in self.shape]
        fields = [random.random(shape, dtype) + 1 for _ in self.fields]
        return fields + [np.int64(0), np.int64(self.step_count or 0)] * (
            self.step_count is not None
        )
