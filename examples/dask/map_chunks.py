"""Maps a compiled function over the chunks of a Dask array, on a cluster of local processes.

The function is compiled once, here. Dask pickles it, so the workers only load its machine code.
Run `pip install "dask[array,distributed]"`, and then this script.
"""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

from vdialects.tools.jit import compile_module

# Tensors suit Dask, whose tasks must return new arrays and leave their inputs unchanged.
SOURCE = """
func.func @hypotenuse(%A: tensor<?x?xf64>, %B: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %C = linalg.map ins(%A, %B : tensor<?x?xf64>, tensor<?x?xf64>) outs(%A : tensor<?x?xf64>)
    (%a: f64, %b: f64, %unused: f64) {
      %aa = arith.mulf %a, %a : f64
      %bb = arith.mulf %b, %b : f64
      %sum = arith.addf %aa, %bb : f64
      %root = math.sqrt %sum : f64
      linalg.yield %root : f64
    }
  return %C : tensor<?x?xf64>
}
"""


def main():
    # Dask runs the chunks in parallel, so each call takes one thread.
    hypotenuse = compile_module(SOURCE, threads=1).hypotenuse
    a, b = np.random.default_rng(0).random((2, 500, 350))
    chunks = [da.from_array(array, chunks=(150, 150)) for array in (a, b)]
    result = da.map_blocks(hypotenuse, *chunks, meta=np.empty((0, 0)))
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler still has an HTTP server, which takes any free port on loopback.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster),
    ):
        actual = result.compute()
    np.testing.assert_array_equal(actual, np.sqrt(a * a + b * b))
    print(f"{result.npartitions} chunks agree with NumPy, bit for bit")


if __name__ == "__main__":
    main()
