"""Run random programs through `vd-optimize`, and count the firings of each transformation."""

from ..runner import make_argument_parser, run_command
from .suite import OptimizerSuite

if __name__ == "__main__":
    parser = make_argument_parser(__doc__)
    parser.add_argument("--shrink-seconds", type=float, default=60, help="for each failure")
    options = parser.parse_args()
    run_command(OptimizerSuite(options.shrink_seconds), options)
