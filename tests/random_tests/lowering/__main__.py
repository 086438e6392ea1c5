"""Run random programs through `vd-lower-to-llvm` and LLVM, and compare them with an exact model."""

from ..runner import make_argument_parser, run_command
from .suite import PROGRAMS_PER_MODULE, LoweringSuite

if __name__ == "__main__":
    options = make_argument_parser(__doc__).parse_args()
    options.first_seed //= PROGRAMS_PER_MODULE
    options.count = -(-options.count // PROGRAMS_PER_MODULE)
    run_command(LoweringSuite(), options)
