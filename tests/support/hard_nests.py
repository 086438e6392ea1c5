"""Programs that stress the optimiser: long dependence cycles, dense subscripts, many kernels."""

import random

MATRIX = "memref<?x?xf64>"


def make_stencil_ring(count):
    """Return `count` five-point stencils in a time loop, each reading the previous one's output."""
    sweeps = ""
    for k in range(count):
        offsets = ["%i, %j", "%i - 1, %j", "%i + 1, %j", "%i, %j - 1", "%i, %j + 1"]
        loads = [f"%v{n} = affine.load %A{k}[{at}] : {MATRIX}" for n, at in enumerate(offsets)]
        sums = [f"%s{n} = arith.addf %{'vs'[n > 1]}{n - 1}, %v{n} : f64" for n in range(1, 5)]
        sweeps += f"""
        affine.for %i = 1 to %n {{ affine.for %j = 1 to %n {{
          {" ".join(loads + sums)}
          %mean = arith.mulf %s4, %fifth : f64
          affine.store %mean, %A{(k + 1) % count}[%i, %j] : {MATRIX}
        }} }}"""
    arrays = ", ".join(f"%A{k}: {MATRIX}" for k in range(count))
    return f"""func.func @ring(%steps: index, %n: index, {arrays}) {{
      %fifth = arith.constant 0.2 : f64
      affine.for %t = 0 to %steps {{ {sweeps} }}
      return
    }}"""


def make_dense_nest(seed, depth=4, statement_count=3, limit=13):
    """Return a nest whose subscripts mix all iterators, which makes isl's ILPs expensive."""
    rng, names = random.Random(seed), "ijklpqrstuvw"[:depth]

    def draw_element():
        sums = (" + ".join(f"%{x} * {rng.randint(1, limit)}" for x in names) for _ in "ab")
        return f"%A[{', '.join(sums)}] : {MATRIX}"

    body = "".join(
        f"""
        %a{k} = affine.load {draw_element()}
        %b{k} = affine.load {draw_element()}
        %c{k} = arith.addf %a{k}, %b{k} : f64
        affine.store %c{k}, {draw_element()}"""
        for k in range(statement_count)
    )
    loops = "".join(f"affine.for %{name} = 0 to %n {{ " for name in names)
    return f"func.func @dense(%n: index, %A: {MATRIX}) {{ {loops}{body} {'}' * depth} return }}"


def make_many_kernels(count):
    """Return `count` distinct functions with one loop each."""
    return "".join(
        f"""func.func @k{k}(%n: index, %A: memref<?xf64>, %B: memref<?xf64>) {{
          %factor = arith.constant {k}.5 : f64
          affine.for %i = 0 to %n {{
            %b = affine.load %B[%i + {k}] : memref<?xf64>
            %a = arith.mulf %b, %factor : f64
            affine.store %a, %A[%i] : memref<?xf64>
          }}
          return
        }}
        """
        for k in range(count)
    )
