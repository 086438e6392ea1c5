"""Run random programs on tensors, and compare their bits with those of MLIR's own passes."""

from ..runner import make_argument_parser, run_command
from .suite import TensorSuite

if __name__ == "__main__":
    run_command(TensorSuite(), make_argument_parser(__doc__).parse_args())
