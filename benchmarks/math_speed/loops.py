"""The timed loops, in MLIR and in C. `T` is the element type.

Each reads the arrays `a` and `b` and writes `out`, which all have `n` elements.
"""

from dataclasses import dataclass

from accuracy.measurement import FUNCTIONS

_MLIR = """
func.func private @loop(%a: memref<?xT>, %b: memref<?xT>, %out: memref<?xT>)
    attributes {no_inline} {
  %axis = arith.constant 0 : index
  %n = memref.dim %a, %axis : memref<?xT>
  BODY
  return
}
func.func @run(%a: memref<?xT>, %b: memref<?xT>, %out: memref<?xT>, %count: index) {
  affine.for %k = 0 to %count {
    func.call @loop(%a, %b, %out) : (memref<?xT>, memref<?xT>, memref<?xT>) -> ()
  }
  return
}"""
_C = """
#include <tgmath.h>
__attribute__((noipa)) static void loop(T *restrict a, T *restrict b, T *restrict out, long n) {
  BODY
}
void run(T *a, T *b, T *out, long n, long count) { while (count--) loop(a, b, out, n); }"""
_RANGES = {
    **dict.fromkeys(("acos", "asin", "atanh"), (-0.99, 0.99)),
    **dict.fromkeys(("log", "log10", "log1p", "log2", "pow"), (0.01, 100)),
    "acosh": (1.01, 100),
    "erf": (-4, 4),
    "erfc": (-4, 4),
}
FUNCTION_NAMES = """acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2
expm1 hypot log log10 log1p log2 pow sin sinh tan tanh""".split()
"""The functions that both libmvec and SLEEF have, with one result."""


@dataclass(frozen=True)
class Loop:
    mlir_body: str
    c_body: str = ""
    a_range: tuple[float, float] = (-10, 10)
    b_range: tuple[float, float] = (-4, 4)
    max_element_count: int = 2048

    def format_mlir(self, type_name):
        return _MLIR.replace("BODY", self.mlir_body).replace("T", type_name)

    def format_c(self, type_name):
        c_type = {"f32": "float", "f64": "double"}[type_name]
        return f"typedef {c_type} T;{_C.replace('BODY', self.c_body)}"


def _format_ops(text):
    """Expand statements such as `y = mulf x 0.5; r = exp y` to MLIR ops on `T`."""
    lines = []
    for statement in text.split(";"):
        result, _, name, *operands = statement.split()
        for index, operand in enumerate(operands):
            if not operand[0].isalpha():
                operands[index] = f"{result}_constant"
                lines.append(f"%{result}_constant = arith.constant {operand} : T")
        dialect = "" if "." in name else "arith." if name in _ARITH_OPS else "math."
        lines.append(f"%{result} = {dialect}{name} %{', %'.join(operands)} : T")
    return "\n".join(lines)


_ARITH_OPS = ("addf", "subf", "mulf", "divf", "maxnumf")


def _format_elementwise_loop(statements):
    return f"""affine.for %i = 0 to %n {{
      %x = affine.load %a[%i] : memref<?xT>
      %y = affine.load %b[%i] : memref<?xT>
      {_format_ops(statements)}
      affine.store %r, %out[%i] : memref<?xT>
    }}"""


def make_function_loop(name):
    function = FUNCTIONS[name]
    operands = " ".join("xy"[: len(function.operands)])
    body = _format_elementwise_loop(f"r = {function.op_name} {operands}")
    return Loop(body, a_range=_RANGES.get(name, Loop.a_range))


_SOFTMAX = Loop(
    f"""%zero = arith.constant 0.0 : T
    %lowest = arith.constant -1.0e30 : T
    affine.for %row = 0 to affine_map<()[n] -> (n floordiv 128)>()[%n] {{
      %peak = affine.for %j = 0 to 128 iter_args(%m = %lowest) -> T {{
        %x = affine.load %a[%row * 128 + %j] : memref<?xT>
        {_format_ops("r = maxnumf m x")}
        affine.yield %r : T
      }}
      %sum = affine.for %j = 0 to 128 iter_args(%s = %zero) -> T {{
        %x = affine.load %a[%row * 128 + %j] : memref<?xT>
        {_format_ops("d = subf x peak; e = exp d; r = addf s e")}
        affine.store %e, %out[%row * 128 + %j] : memref<?xT>
        affine.yield %r : T
      }}
      affine.for %j = 0 to 128 {{
        %e = affine.load %out[%row * 128 + %j] : memref<?xT>
        {_format_ops("r = divf e sum")}
        affine.store %r, %out[%row * 128 + %j] : memref<?xT>
      }}
    }}""",
    """for (long row = 0; row < n / 128; row++) {
      T *x = a + row * 128, *y = out + row * 128, peak = -1e30, sum = 0;
      for (int j = 0; j < 128; j++) peak = fmax(peak, x[j]);
      for (int j = 0; j < 128; j++) sum += y[j] = exp(x[j] - peak);
      for (int j = 0; j < 128; j++) y[j] /= sum;
    }""",
)
_GELU = Loop(
    _format_elementwise_loop(
        """s = mulf x x; p = mulf s 0.0356774081; q = addf p 0.7978845608; u = mulf x q; t = tanh u;
        g = addf t 1.0; h = mulf x 0.5; r = mulf h g"""
    ),
    """for (long i = 0; i < n; i++) {
      T x = a[i];
      out[i] = x * (T)0.5 * (tanh(x * (x * x * (T)0.0356774081 + (T)0.7978845608)) + 1);
    }""",
    a_range=(-4, 4),
)
# Black and Scholes's price of a call with a strike of 1, for the spot price x and y years.
_OPTION_PRICING = Loop(
    _format_elementwise_loop(
        """root = sqrt y; spread = mulf root 0.3; moneyness = log x; drift = mulf y 0.065;
        top = addf moneyness drift; d1 = divf top spread; d2 = subf d1 spread;
        u1 = mulf d1 -0.7071067812; u2 = mulf d2 -0.7071067812; n1 = erfc u1; n2 = erfc u2;
        rate = mulf y -0.02; discount = exp rate; asset = mulf x n1; cash = mulf discount n2;
        twice = subf asset cash; r = mulf twice 0.5"""
    ),
    """for (long i = 0; i < n; i++) {
      T x = a[i], y = b[i], spread = sqrt(y) * (T)0.3, scale = -0.7071067812;
      T d1 = (log(x) + y * (T)0.065) / spread, d2 = d1 - spread;
      out[i] = (x * erfc(d1 * scale) - exp(y * (T)-0.02) * erfc(d2 * scale)) * (T)0.5;
    }""",
    a_range=(0.5, 2),
    b_range=(0.25, 5),
)
# One component of the acceleration in a plane, under a softened and screened potential.
_N_BODY = Loop(
    f"""%zero = arith.constant 0.0 : T
    affine.for %i = 0 to %n {{
      %xi = affine.load %a[%i] : memref<?xT>
      %yi = affine.load %b[%i] : memref<?xT>
      %sum = affine.for %j = 0 to %n iter_args(%s = %zero) -> T {{
        %xj = affine.load %a[%j] : memref<?xT>
        %yj = affine.load %b[%j] : memref<?xT>
        {
        _format_ops(
            '''dx = subf xj xi; dy = subf yj yi; xx = mulf dx dx; yy = mulf dy dy; q = addf xx yy;
            square = addf q 0.5; distance = sqrt square; decay = mulf distance -0.25;
            screen = exp decay; cube = mulf square distance; top = mulf dx screen;
            force = divf top cube; r = addf s force'''
        )
    }
        affine.yield %r : T
      }}
      affine.store %sum, %out[%i] : memref<?xT>
    }}""",
    """for (long i = 0; i < n; i++) {
      T sum = 0;
      for (long j = 0; j < n; j++) {
        T dx = a[j] - a[i], dy = b[j] - b[i], square = dx * dx + dy * dy + (T)0.5;
        T distance = sqrt(square);
        sum += dx * exp(distance * (T)-0.25) / (square * distance);
      }
      out[i] = sum;
    }""",
    max_element_count=128,
)
APPLICATIONS = {
    "softmax": _SOFTMAX,
    "GELU": _GELU,
    "option pricing": _OPTION_PRICING,
    "N-body step": _N_BODY,
}
