"""Times one table of 100 rules as vdialects rules, as xDSL pattern classes and as PDL.

The PDL patterns run under both `apply-pdl` and `vd-apply-pdl`.

Each measurement runs in a subprocess, counts only the CPU time of the rewriting, and must leave the
same live expressions as the others.
"""

import argparse
import ast
import gc
import hashlib
import json
import platform
import random
import time
import tracemalloc
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

from tables.rewriting import format_engines
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, math, pdl
from xdsl.dialects.builtin import FloatAttr, ModuleOp, f32
from xdsl.ir import Block, Region
from xdsl.parser import Parser
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)
from xdsl.transforms.apply_pdl import PDLRewritePattern

from vdialects.patterns.engine import Op, RuleSet, apply_greedily, has_flags, rule, variables
from vdialects.patterns.pdl import compile_pdl
from vdialects.patterns.pdl.passes import ApplyPDLPass
from vdialects.tools.host import choose_machine

OPS = {op.name.split(".")[1]: op for op in (*arith.Arith.operations, *math.Math.operations)}
UNARY_OPS = (
    "negf absf sqrt exp log exp2 log2 sin cos tan tanh sinh cosh atan erf floor ceil".split()
)
BINARY_OPS = "addf subf mulf divf".split()
ROUNDING_OPS = "floor ceil trunc round roundeven".split()
INVERSE_PAIRS = "exp,log exp2,log2 sinh,asinh tanh,atanh expm1,log1p".split()
REASSOC, STRICT = arith.FastMathFlagsAttr([arith.FastMathFlag.REASSOC]), arith.FastMathFlagsAttr([])
OPS_PER_FUNCTION = 500

# The rules are a workload: the guarded ones test one flag, whichever flags they would need.
UNGUARDED_RULES = [
    *"mulf(x,1.)=x mulf(1.,x)=x divf(x,1.)=x subf(x,0.)=x mulf(x,2.)=addf(x,x)".split(),
    *"mulf(x,-1.)=negf(x) divf(x,-1.)=negf(x) divf(x,2.)=mulf(x,.5) divf(x,4.)=mulf(x,.25)".split(),
    *"negf(negf(x))=x absf(negf(x))=absf(x) absf(absf(x))=absf(x)".split(),
    *"addf(x,negf(y))=subf(x,y) subf(x,negf(y))=addf(x,y) addf(negf(x),y)=subf(y,x)".split(),
    *"mulf(negf(x),negf(y))=mulf(x,y) divf(negf(x),negf(y))=divf(x,y)".split(),
    *"powf(x,1.)=x powf(x,2.)=mulf(x,x) powf(x,-1.)=divf(1.,x) maximumf(x,x)=x".split(),
    *"minimumf(x,x)=x fma(x,1.,y)=addf(x,y) fma(1.,x,y)=addf(x,y) copysign(x,x)=x".split(),
    *(f"{outer}({inner}(x))={inner}(x)" for outer in ROUNDING_OPS for inner in ROUNDING_OPS),
]
GUARDED_RULES = [
    *"addf(x,0.)=x addf(0.,x)=x mulf(x,0.)=0. subf(x,x)=0. divf(x,x)=1.".split(),
    *"subf(0.,x)=negf(x) subf(addf(x,y),y)=x addf(subf(x,y),y)=x divf(mulf(x,y),y)=x".split(),
    *"mulf(divf(x,y),y)=x mulf(sqrt(x),sqrt(x))=x sqrt(mulf(x,x))=absf(x)".split(),
    *"divf(1.,sqrt(x))=rsqrt(x) powf(x,.5)=sqrt(x) powf(x,-.5)=rsqrt(x) powf(2.,x)=exp2(x)".split(),
    *"powf(x,3.)=mulf(mulf(x,x),x) divf(sin(x),cos(x))=tan(x) mulf(tan(x),cos(x))=sin(x)".split(),
    *"subf(exp(x),1.)=expm1(x) log(addf(x,1.))=log1p(x) fma(x,y,0.)=mulf(x,y)".split(),
    *"fma(x,0.,y)=y fma(0.,x,y)=y negf(subf(x,y))=subf(y,x) sqrt(exp(x))=exp(mulf(x,.5))".split(),
    *"log(powf(x,y))=mulf(y,log(x)) divf(x,divf(y,z))=divf(mulf(x,z),y)".split(),
    *(f"mulf({f}(x),{f}(y))={f}(addf(x,y))" for f in ("exp", "exp2")),
    *(f"divf({f}(x),{f}(y))={f}(subf(x,y))" for f in ("exp", "exp2")),
    *(f"{f}({g}(x))={f}(x)" for f in ("cos", "cosh") for g in ("negf", "absf")),
    *(f"{f}(negf(x))=negf({f}(x))" for f in ("sin", "tan", "atan", "erf")),
    *("{}({}(x))=x".format(*pair.split(",")[::step]) for pair in INVERSE_PAIRS for step in (1, -1)),
]


def parse_term(node):
    """Convert the AST `node` to a variable name, a number, or a tuple of op name and operands."""
    if isinstance(node, ast.Call):
        return (node.func.id, *map(parse_term, node.args))
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)


RULE_TABLE = [
    (
        *(parse_term(ast.parse(side, mode="eval").body) for side in text.split("=")),
        text in GUARDED_RULES,
    )
    for text in UNGUARDED_RULES + GUARDED_RULES
]


def create_op(name, operands, flags):
    return OPS[name].create(operands=operands, result_types=[f32], properties={"fastmath": flags})


def make_function(name, op_count, flags, rng):
    """Return a random function. About one op in ten is a match root, and every value is used."""
    block = Block(arg_types=[f32] * 4)
    values, ops = list(block.args), []

    def emit_term(term, bindings):
        if isinstance(term, str):
            return bindings[term]
        if isinstance(term, float):
            op = arith.ConstantOp(FloatAttr(term, f32))
        else:
            op = create_op(term[0], [emit_term(operand, bindings) for operand in term[1:]], flags)
        ops.append(op)
        return op.results[0]

    while len(ops) < op_count - 2:
        bindings = {"x": values[-1], "y": rng.choice(values[-12:]), "z": rng.choice(values)}
        if rng.random() < 0.115:
            term = rng.choice(
                [lhs for lhs, _, is_guarded in RULE_TABLE if flags.data or not is_guarded]
            )
        elif rng.random() < 0.3:
            term = (rng.choice(UNARY_OPS), "x")
        else:
            term = (rng.choice(BINARY_OPS), "x", "y")
        values.append(emit_term(term, bindings))
    # A rule that drops an operand must not make most of the function dead.
    returned = [*values[4::8], values[-1]]
    block.add_ops([*ops, func.ReturnOp(*returned)])
    return func.FuncOp(name, ([f32] * 4, [f32] * len(returned)), Region(block))


def make_program(op_count, seed=0):
    rng = random.Random(seed)
    return ModuleOp(
        [
            make_function(f"f{k}", OPS_PER_FUNCTION, REASSOC if k % 2 else STRICT, rng)
            for k in range(op_count // OPS_PER_FUNCTION)
        ]
    )


def hash_module(module):
    """Return a hash that is equal for modules that return the same expressions."""
    hashes, module_hash = {}, hashlib.sha256()
    for op in module.walk():
        if isinstance(op, func.FuncOp):
            hashes.update((argument, str(argument.index)) for argument in op.args)
        elif op.results or isinstance(op, func.ReturnOp):
            text = f"{op.name} {op.properties} {[hashes[value] for value in op.operands]}".encode()
            if op.results:
                hashes[op.results[0]] = hashlib.sha256(text).hexdigest()
            else:
                module_hash.update(text)
    return module_hash.hexdigest()


def format_term(term):
    if isinstance(term, tuple):
        return f"{term[0]}({', '.join(map(format_term, term[1:]))})"
    return str(term)


def create_vdialects_engine():
    scope = {name: Op(op) for name, op in OPS.items()} | {v.name: v for v in variables("x y z")}
    rules = []
    for index, (lhs, rhs, is_guarded) in enumerate(RULE_TABLE):
        parameters = ", ".join(name for name in "xyz" if f"'{name}'" in repr(rhs))
        guard = has_flags("reassoc") if is_guarded else None
        decorator = rule(eval(format_term(lhs), scope), when=guard, name=f"rule{index}")
        rules.append(decorator(eval(f"lambda {parameters}: {format_term(rhs)}", scope)))
    return lambda module: apply_greedily(RuleSet(rules), module)


def format_pattern_class(lhs, rhs, is_guarded):
    """Return the source of a conventional xDSL pattern: early returns, then one replacement."""
    lines, bindings, new_ops = [], {}, []

    def emit_match(term, op):
        for k, operand in enumerate(term[1:]):
            value, inner = f"{op}.operands[{k}]", f"{op}_{k}"
            if isinstance(operand, str):
                if bindings.setdefault(operand, value) != value:
                    lines.append(f"if {value} is not {bindings[operand]}: return")
                continue
            kind = "constant" if isinstance(operand, float) else operand[0]
            lines.append(f"if not isinstance({inner} := {value}.owner, {kind}): return")
            if kind == "constant":
                lines.append(f"if {inner}.value.value.data != {operand}: return")
            else:
                emit_match(operand, inner)

    def emit_replacement(term):
        if isinstance(term, str):
            return bindings[term]
        if isinstance(term, float):
            expression = f"constant(FloatAttr({term}, f32))"
        else:
            expression = (
                f"create_op({term[0]!r}, [{', '.join(map(emit_replacement, term[1:]))}], "
                "op.fastmath)"
            )
        new_ops.append(f"new{len(new_ops)}")
        lines.append(f"{new_ops[-1]} = {expression}")
        return f"{new_ops[-1]}.results[0]"

    emit_match(lhs, "op")
    if is_guarded:
        lines.append("if arith.FastMathFlag.REASSOC not in op.fastmath.data: return")
    result = emit_replacement(rhs)
    lines.append(f"rewriter.replace(op, [{', '.join(new_ops)}], [{result}])")
    return (
        "class Pattern(RewritePattern):\n @op_type_rewrite_pattern\n"
        f" def match_and_rewrite(self, op: {lhs[0]}, rewriter: PatternRewriter):\n  "
    ) + "\n  ".join(lines)


def create_pattern_class_engine():
    patterns = []
    for row in RULE_TABLE:
        dependencies = (FloatAttr, PatternRewriter, RewritePattern, op_type_rewrite_pattern)
        scope = {dependency.__name__: dependency for dependency in (*dependencies, create_op)}
        scope |= {**OPS, "arith": arith, "f32": f32}
        exec(format_pattern_class(*row), scope)
        patterns.append(scope["Pattern"]())
    return PatternRewriteWalker(GreedyRewritePatternApplier(patterns)).rewrite_module


def format_pdl_pattern(lhs, rhs, is_guarded):
    """Return the rule as a PDL pattern. PDL compares flags only for equality, which suffices."""
    lines = ["%t = pdl.type : f32", "%flags = pdl.attribute"]
    if is_guarded:
        lines[1] += " = #arith.fastmath<reassoc>"
    lines += [f"%{name} = pdl.operand" for name in "xyz" if f"'{name}'" in repr(lhs)]

    def emit_term(term, flags, is_root=False):
        if isinstance(term, str):
            return f"%{term}"
        if isinstance(term, float):
            lines.append(f"%a{len(lines)} = pdl.attribute = {term} : f32")
            text = f'"arith.constant" {{"value" = %a{len(lines) - 1}}}'
        else:
            operands = [emit_term(operand, flags) for operand in term[1:]]
            operand_types = ", ".join(["!pdl.value"] * len(operands))
            text = f'"{OPS[term[0]].name}" ({", ".join(operands)} : {operand_types})'
            text += ' {"fastmath" = %flags}' * (flags or is_root)
        op = "%root" if is_root else f"%o{len(lines)}"
        lines.append(f"{op} = pdl.operation {text} -> (%t : !pdl.type)")
        if not is_root:
            lines.append(f"{op}r = pdl.result 0 of {op}")
        return f"{op}r"

    emit_term(lhs, flags=False, is_root=True)
    lines.append("pdl.rewrite %root {")
    result = emit_term(rhs, flags=True)
    lines.append(f"pdl.replace %root with ({result} : !pdl.value)")
    return "pdl.pattern : benefit(1) {\n" + "\n".join(lines) + "\n}\n}\n"


def parse_pdl_patterns():
    context = Context()
    for dialect in (builtin.Builtin, arith.Arith, math.Math, func.Func, pdl.PDL):
        context.load_dialect(dialect)
    text = "".join(format_pdl_pattern(*row) for row in RULE_TABLE)
    return Parser(context, text).parse_module(), context


def create_pdl_engine():
    """Return the rewriter that the pass `apply-pdl` runs after it has parsed its patterns."""
    parsed, context = parse_pdl_patterns()
    rewrites = [op for op in parsed.walk() if isinstance(op, pdl.RewriteOp)]
    patterns = [PDLRewritePattern(op, context, None) for op in rewrites]
    return PatternRewriteWalker(GreedyRewritePatternApplier(patterns)).rewrite_module


def create_compiled_pdl_engine():
    """Return what `vd-apply-pdl` does after it has parsed its patterns: compile and apply them."""
    parsed, context = parse_pdl_patterns()
    return lambda module: ApplyPDLPass().apply_patterns(compile_pdl(parsed, context), module)


ENGINES = {
    "vdialects": create_vdialects_engine,
    "pattern classes": create_pattern_class_engine,
    "vd-apply-pdl": create_compiled_pdl_engine,
    "apply-pdl": create_pdl_engine,
}


def measure_time(engine, op_count):
    """Return the CPU time that `engine` takes on `op_count` ops, and the hash of the result."""
    rewrite, module = ENGINES[engine](), make_program(op_count)
    gc.collect()
    start = time.process_time()
    rewrite(module)
    return time.process_time() - start, hash_module(module)


def measure_memory(op_count):
    """Return the peak memory of rewriting, excluding the input, and the number of rewrites."""
    rewrite, module = create_vdialects_engine(), make_program(op_count)
    tracemalloc.start()
    firing_counts = rewrite(module)
    return tracemalloc.get_traced_memory()[1], firing_counts.total()


def run_in_subprocess(function, *arguments):
    with get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def measure_engines(op_count, has_stock_pdl):
    """Return the best time of each engine on `op_count` ops, and the peak memory of ours."""
    repeat_counts = {"vdialects": 3, "pattern classes": 2, "vd-apply-pdl": 2}
    repeat_counts |= {"apply-pdl": 1} if has_stock_pdl else {}
    seconds, hashes = {}, {}
    for engine, repeat_count in repeat_counts.items():
        seconds[engine], hashes[engine] = min(
            run_in_subprocess(measure_time, engine, op_count) for _ in range(repeat_count)
        )
        if hashes[engine] != hashes["vdialects"]:
            raise SystemExit(f"{engine} leaves a different program")
    peak_bytes, rewrite_count = run_in_subprocess(measure_memory, op_count)
    return {"ops": op_count, "seconds": seconds, "bytes": peak_bytes, "rewrites": rewrite_count}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", type=int, default=100_000)
    parser.add_argument("--full", action="store_true", help="run PDL on all the ops: minutes more")
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    results = {
        "cpu": choose_machine().cpu,
        "python": platform.python_version(),
        "xdsl": version("xdsl"),
        "small": measure_engines(options.ops // 10, not options.full),
        "large": measure_engines(options.ops, options.full),
    }
    print(format_engines(results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
