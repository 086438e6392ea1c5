"""Writes one function on tensors as text. Every size is known here, though types may hide it."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import prod

import numpy as np

DTYPES = {"f32": np.float32, "i32": np.int32}
_BINARY_OPS = {"f32": "addf subf mulf maximumf".split(), "i32": "addi subi muli xori".split()}


@dataclass(frozen=True)
class Tensor:
    name: str
    element: str
    shape: tuple[int, ...]
    is_dynamic: tuple[bool, ...]

    @property
    def type(self):
        sizes = (
            "?" if hidden else n for n, hidden in zip(self.shape, self.is_dynamic, strict=True)
        )
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{self.element}>"

    @property
    def typed(self):
        return f"{self.name} : {self.type}"

    @property
    def rank(self):
        return len(self.shape)

    def select_axes(self, axes):
        shape, is_dynamic = (tuple(x[k] for k in axes) for x in (self.shape, self.is_dynamic))
        return replace(self, shape=shape, is_dynamic=is_dynamic)


def join(items):
    return ", ".join(map(str, items))


def format_operands(tensors):
    return f"{join(x.name for x in tensors)} : {join(x.type for x in tensors)}"


class Builder:
    def __init__(self, seed, name):
        self.rng, self.name = random.Random(seed), name
        self.element = self.rng.choice(list(DTYPES))
        self.dynamic_share = self.rng.choice([0, 0, 0.3, 1])
        self.sizes = self.rng.choice([(2, 3, 4, 6), (1, 2, 4, 4), (1, 3, 9), (0, 1, 2, 3, 4, 4)])
        self.control_flow_share = 1
        self.lines, self.callees, self.arguments = [], [], {}
        self.tensors, self.empties, self.counters = [], [], []
        """The values in scope."""
        self.depth, self._name_count = 0, 0

    def chance(self, probability):
        return self.rng.random() < probability

    def create_name(self):
        self._name_count += 1
        return f"%v{self._name_count}"

    def emit(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def define(self, text):
        self.emit(f"{(name := self.create_name())} = {text}")
        return name

    def define_tensor(self, like, text):
        return replace(like, name=self.define(text))

    @contextmanager
    def enter_region(self, tensors=(), counters=()):
        outer = self.tensors, self.empties, self.counters
        self.tensors, self.empties = [*self.tensors, *tensors], list(self.empties)
        self.counters, self.depth = [*self.counters, *counters], self.depth + 1
        yield
        (self.tensors, self.empties, self.counters), self.depth = outer, self.depth - 1

    def draw_type(self, shape=None):
        if shape is None:
            shape = [
                self.rng.choice(self.sizes) for _ in range(self.rng.choice([0, 1, 2, 2, 2, 3, 3]))
            ]
        is_dynamic = tuple(self.chance(self.dynamic_share) for _ in shape)
        return Tensor("", self.element, tuple(shape), is_dynamic)

    def draw_array(self, shape):
        numbers = np.random.default_rng(self.rng.getrandbits(32)).uniform(-1, 1, shape)
        return np.array(numbers * (1.5 if self.element == "f32" else 1000), DTYPES[self.element])

    def add_argument(self, type, value):
        self.arguments[name := f"%a{len(self.arguments)}"] = type, value
        return name

    def make_index(self, number):
        """Return an `index` that the compiler may or may not know."""
        if self.chance(0.4):
            return self.define(f"arith.constant {number} : index")
        equal = [name for name, x in self.arguments.items() if x[0] == "index" and x[1] == number]
        return equal[0] if equal else self.add_argument("index", number)

    def draw_subscript(self, size):
        """Return an `index` below `size`, which may change with a loop."""
        if self.counters and self.chance(0.7):
            bound = self.define(f"arith.constant {size} : index")
            return self.define(f"arith.remui {self.rng.choice(self.counters)}, {bound} : index")
        return self.make_index(self.rng.randrange(size))

    def make_size(self, number):
        axes = [(x, k) for x in self.tensors for k, size in enumerate(x.shape) if size == number]
        if not axes or self.chance(0.3):
            return self.make_index(number)
        tensor, axis = self.rng.choice(axes)
        return self.define(f"tensor.dim {tensor.name}, {self.make_index(axis)} : {tensor.type}")

    def make_dynamic_sizes(self, like):
        pairs = zip(like.shape, like.is_dynamic, strict=True)
        return join([self.make_size(size) for size, is_dynamic in pairs if is_dynamic])

    def make_scalar(self):
        number = self.draw_array(()).item()
        return self.define(
            f"arith.constant {f'{number:e}' if self.element == 'f32' else number} : {self.element}"
        )

    def combine_scalars(self, scalars):
        """Emit an expression that depends on all `scalars`, and on their order."""
        first, *rest = scalars or [self.make_scalar()]
        for other in rest or [self.make_scalar()]:
            first = self.define(f"{self.draw_binary_op()} {first}, {other} : {self.element}")
        return first

    def convert_index(self, index):
        integer = self.define(f"arith.index_cast {index} : index to i32")
        return (
            integer
            if self.element == "i32"
            else self.define(f"arith.sitofp {integer} : i32 to f32")
        )

    def draw_binary_op(self):
        return f"arith.{self.rng.choice(_BINARY_OPS[self.element])}"

    def cast(self, tensor, like):
        if tensor.type == like.type:
            return tensor
        return self.define_tensor(like, f"tensor.cast {tensor.typed} to {like.type}")

    def make_source(self, like, constant_share=0.3):
        """Return a new argument or constant of the type of `like`."""
        array, static = self.draw_array(like.shape), replace(like, is_dynamic=(False,) * like.rank)
        if not self.chance(constant_share) or not 0 < prod(like.shape) <= 64:
            return replace(like, name=self.add_argument(like.type, array))
        data = array.tobytes()[: 4 if self.chance(0.3) else None].hex()
        return self.cast(
            self.define_tensor(static, f'arith.constant dense<"0x{data}"> : {static.type}'), like
        )

    def pick_tensor(self, is_usable=lambda tensor: True):
        """Return a tensor in scope, most likely a recent one, or else None."""
        tensors = list(filter(is_usable, self.tensors))
        index = int(self.rng.expovariate(1.2)) if self.chance(0.75) else self.rng.randrange(99)
        return tensors[-1 - index % len(tensors)] if tensors else None

    def make_operand(self, like):
        """Return a tensor of the type of `like`."""
        tensor = self.pick_tensor(lambda tensor: tensor.shape == like.shape)
        return (
            self.make_source(like)
            if tensor is None or self.chance(0.1)
            else self.cast(tensor, like)
        )

    def make_empty(self, like):
        shared = [x for x in self.empties if (x.shape, x.type) == (like.shape, like.type)]
        if shared and self.chance(0.7):
            return shared[0]
        text = f"tensor.empty({self.make_dynamic_sizes(like)}) : {like.type}"
        self.empties.append(self.define_tensor(like, text))
        return self.empties[-1]

    def make_fill(self, like):
        target = self.make_empty(like)
        text = f"linalg.fill ins({self.make_scalar()} : {self.element}) outs({target.typed})"
        self.tensors.insert(0, self.define_tensor(like, f"{text} -> {like.type}"))
        return self.tensors[0]

    def make_output(self, like, *, is_read):
        """Return a destination of the type of `like`, whose elements are defined if `is_read`."""
        if self.chance(0.3):
            return self.make_operand(like)
        return self.make_fill(like) if is_read else self.make_empty(like)

    def format_function(self, results, *, is_reference):
        """Return the function. The reference writes `results` to further arguments."""
        parameters = [f"{name}: {type}" for name, (type, _) in self.arguments.items()]
        if not is_reference:
            header = f"({join(parameters)}) -> ({join(x.type for x in results)})"
            footer = [f"  return {format_operands(results)}"]
        else:
            memrefs = [x.type.replace("tensor", "memref") for x in results]
            parameters = [
                p + " {bufferization.writable = false}" * ("tensor" in p) for p in parameters
            ]
            parameters += [f"%r{index}: {type}" for index, type in enumerate(memrefs)]
            header = f"({join(parameters)}) attributes {{llvm.emit_c_interface}}"
            footer = [
                f"  bufferization.materialize_in_destination {x.name} in writable %r{index}"
                f" : ({x.type}, {memrefs[index]}) -> ()"
                for index, x in enumerate(results)
            ] + ["  return"]
        lines = [*self.callees, f"func.func @{self.name}{header} {{", *self.lines, *footer, "}\n"]
        return "\n".join(lines)
