"""Run modules of ten random programs on the OpenCL device, and count the transformations."""

from ..runner import make_argument_parser, run_command
from .suite import GpuSuite

if __name__ == "__main__":
    parser = make_argument_parser(__doc__)
    parser.add_argument("--shrink-seconds", type=float, default=60, help="for each failure")
    options = parser.parse_args()
    run_command(GpuSuite(options.shrink_seconds), options)
