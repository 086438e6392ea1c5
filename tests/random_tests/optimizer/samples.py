"""Maps a seed to a program, and to the machine that it is compiled for."""

from dataclasses import dataclass
from itertools import count

from ..targets import AARCH64_CPU, CPUS
from .builder import Builder
from .generators import (
    calls,
    carried,
    domains,
    exits,
    idioms,
    integers,
    memory,
    narrow_lanes,
    scalars,
    schedules,
    statements,
    views,
    wavefronts,
)
from .ranges import InvalidProgramError, compute_layout
from .spellings import format_program
from .syntax import Program

_WEIGHTS = {
    integers.generate_wrapping: 12,
    integers.generate_narrowing: 7,
    idioms.generate_idioms: 1,
    integers.generate_flat: 9,
    integers.generate_cursors: 3,
    integers.generate_wide_arithmetic: 2,
    statements.generate_short_loops: 5,
    statements.generate_periodic: 2,
    statements.generate_borders: 4,
    statements.generate_branches: 5,
    domains.generate_guarded_loops: 3,
    domains.generate_piecewise: 3,
    exits.generate_opaque_loops: 5,
    exits.generate_searches: 3,
    carried.generate_scans: 5,
    carried.generate_arg_reductions: 5,
    carried.generate_compaction: 3,
    carried.generate_histograms: 1,
    statements.generate_reductions: 6,
    statements.generate_invariant_offsets: 2,
    statements.generate_general: 5,
    views.generate_views: 4,
    views.generate_tiles: 4,
    scalars.generate_spellings: 3,
    scalars.generate_induction_variables: 2,
    scalars.generate_invariant_loads: 1,
    memory.generate_records: 6,
    narrow_lanes.generate_narrow_sums: 3,
    narrow_lanes.generate_narrow_records: 2,
    narrow_lanes.generate_flat_records: 1,
    narrow_lanes.generate_lookups: 1,
    memory.generate_strides: 3,
    memory.generate_transposes: 1,
    memory.generate_windows: 2,
    memory.generate_gathers: 4,
    memory.generate_vector_code: 6,
    schedules.generate_projections: 2,
    schedules.generate_temporaries: 4,
    schedules.generate_carried_scalars: 1,
    schedules.generate_column_updates: 2,
    schedules.generate_recurrences: 4,
    schedules.generate_tables: 1,
    wavefronts.generate_rolling_rows: 3,
    wavefronts.generate_cascades: 1,
    wavefronts.generate_knapsacks: 1,
    schedules.generate_contractions: 2,
    schedules.generate_pivots: 1,
    schedules.generate_stencils: 1,
    calls.generate_calls: 2,
}
"""How many of each round of consecutive seeds go to each generator."""
GENERATORS = {function.__name__.removeprefix("generate_"): function for function in _WEIGHTS}
_ROUND = [name for name, function in GENERATORS.items() for _ in range(_WEIGHTS[function])]
ROUND_LENGTH = len(_ROUND)
PLANNERS = ("cheapest plan", "random plan", "random schedule")
_EMULATED_SHARE = 0.25
"""Of the programs that are planned for AArch64."""


@dataclass(frozen=True)
class Sample:
    seed: int
    generator: str
    program: Program
    cpu: str
    machine_fields: dict
    is_emulated: bool
    is_checked: bool
    planner: str

    @property
    def function_name(self):
        return f"nest{self.seed}"

    def format_module(self):
        return format_program(self.program, compute_layout(self.program), self.function_name)


def get_generator_name(seed):
    return _ROUND[seed % ROUND_LENGTH]


def generate_sample(seed):
    return draw_sample(seed, GENERATORS[get_generator_name(seed)])


def draw_sample(seed, generate):
    name = generate.__name__.removeprefix("generate_")
    for attempt in count():
        b = Builder(f"{seed} {attempt}")
        program = b.build_program(generate(b))
        try:
            compute_layout(program)
        except InvalidProgramError:
            continue
        cpu = b.choose(b.cpu_choices or CPUS)
        fields = {"threads": b.choose([1, 1, 1, 1, 2, 3])}
        if b.flip_coin(0.3):
            # Small caches make small nests worth tiling and prefetching.
            fields |= {"l1_bytes": b.choose([512, 4096]), "l2_bytes": b.choose([4096, 32768])}
        is_emulated = cpu == AARCH64_CPU and b.flip_coin(_EMULATED_SHARE)
        fields |= b.machine_fields
        is_checked = b.flip_coin(0.5)
        (planner,) = b.rng.choices(PLANNERS, [b.planner_weights[name] for name in PLANNERS])
        return Sample(seed, name, program, cpu, fields, is_emulated, is_checked, planner)
