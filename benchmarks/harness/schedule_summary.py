"""Schedules a program for a named CPU, and summarises each scop's schedule in one line."""

from dataclasses import replace

from xdsl.context import Context
from xdsl.ir import BlockArgument

from vdialects import polly
from vdialects.patterns.cpus import find_cpu_architecture, get_machine_for_cpu
from vdialects.patterns.isl.linear import Linear, variable
from vdialects.patterns.isl.sets import Set
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.patterns.polly.schedule import SchedulePass
from vdialects.patterns.polly.scop.model import Scop
from vdialects.patterns.polly.scop.temporaries import find_temporaries
from vdialects.patterns.polly.scop.tree import Band, Extension, Filter, Isolate, Run
from vdialects.tools.frontend import load_module

LEGEND = """\
i         a loop over i. (i, j + 1) gives one value for each statement inside
i/32      a loop over tiles of 32 values
i:v8 i:u4 8 vector lanes, 4 unrolled copies
i:masked  the other options of `polly.band`, by name
{A; B}    a sequence
[A | B]   A for full tiles, B for partial tiles
pack(A)   A fills a local array, which the rest reads
if(C)     a filter. $2 is the third enclosing loop
local     the types of the local arrays
floor,    LLVM's own loops run instead of this schedule"""


def detect_scops(source, cpu):
    """Return `source` as a module with its scops detected. Nothing depends on the host."""
    module = load_module(source)
    machine = get_machine_for_cpu(f"{find_cpu_architecture(cpu)}-unknown-linux-gnu", cpu)
    replace(machine, threads=1).write_attribute(module)
    for stage in (NormalizePass(), DetectPass()):
        stage.apply(Context(), module)
    return module


def _collect_scops(module):
    return [op for op in module.walk() if isinstance(op, polly.ScopOp)]


def compute_search_key(module):
    """Return all that `polly-schedule` reads from the scops of `module`, without SSA names."""
    key = []
    for scop in _collect_scops(module):
        serials, temporaries = {}, find_temporaries(scop)
        for op in (scop, *scop.statements.walk()):
            key.append((op.name, str(op.properties), len(list(op.walk())) * (op is not scop)))
            for value in (*op.operands, *op.results):
                constant = getattr(value.owner, "properties", {}).get("value")
                serial = serials.setdefault(value, len(serials))
                key.append((serial, value.type, constant, value in temporaries))
    return tuple(key)


def _format_linear(value):
    return str(Linear(dict(sorted(value.terms.items(), key=str)), value.constant))


class _TreeFormatter:
    """Formats the schedule of one scop. Without `has_names`, variables are named by position."""

    def __init__(self, scop, has_names):
        self.renamings = {name: {} for name in scop.statements}
        if has_names:
            return
        parameters = {
            name: variable(f"p{value.index if isinstance(value, BlockArgument) else ''}")
            for name, value in scop.parameters.items()
        }
        for name, statement in scop.statements.items():
            iterators = {x: variable(f"i{k}") for k, x in enumerate(statement.iterators)}
            self.renamings[name] = parameters | iterators

    def _format_value(self, statement, value, loops):
        depths = {loop: variable(f"${depth}") for depth, loop in enumerate(loops)}
        return _format_linear(value.substitute(self.renamings[statement] | depths))

    def _format_condition(self, statement, text, loops):
        def format_constraint(constraint):
            signs = constraint.inequalities
            value = max(self._format_value(statement, x, loops) for x in signs)
            return f"{value} {'=' if constraint.is_equality else '>='} 0"

        clauses = Set.from_text(text).get_clauses()
        return " or ".join(sorted(" and ".join(sorted(map(format_constraint, c))) for c in clauses))

    def _format_band(self, band, loops):
        values = [self._format_value(*item, loops) for item in sorted(band.values.items())]
        value = values[0] if len(set(values)) == 1 else ", ".join(values)
        options = [name for name, option in vars(band).items() if option is True]
        options = [f"v{band.vector}"] * bool(band.vector) + options
        options = [f"u{band.unroll}"] * bool(band.unroll) + options
        return (
            (value if value.isidentifier() else f"({value})")
            + f"/{band.tile}" * bool(band.tile)
            + "".join(f":{option}" for option in options)
        )

    def format_tree(self, tree, loops=()):
        parts = [self._format_node(node, loops) for node in tree]
        return parts[0] if len(parts) == 1 else f"{{{'; '.join(parts)}}}"

    def _format_node(self, node, loops):
        match node:
            case Run(statement):
                return statement
            case Band(loop, body=body):
                return f"{self._format_band(node, loops)} {self.format_tree(body, (*loops, loop))}"
            case Filter(conditions, body):
                texts = [self._format_condition(*c, loops) for c in sorted(conditions.items())]
                return f"if({', '.join(dict.fromkeys(texts))}) {self.format_tree(body, loops)}"
            case Extension(fill=fill, body=body):
                return f"pack({self.format_tree(fill, loops)}) {self.format_tree(body, loops)}"
            case Isolate(full, rest):
                return f"[{self._format_node(full, loops)} | {self.format_tree(rest, loops)}]"


def summarize_schedules(module, has_names=True):
    """Schedule the scops of `module`, and return one line for each, in the syntax of `LEGEND`."""
    SchedulePass().apply(Context(), module)
    lines = []
    for scop in map(Scop, _collect_scops(module)):
        types = sorted(str(x.type).removeprefix("memref<")[:-1] for x in scop.local_arrays)
        arrays = f" local {', '.join(types)}" if types else ""
        prefix = "" if scop.selection else "floor, "
        lines.append(prefix + _TreeFormatter(scop, has_names).format_tree(scop.tree) + arrays)
    return lines
