"""Probes for views, tiles and loop generation."""

from ..firings import Probe

_UNTILER = "polly.detection.untiling:_Untiler"


def _probe_folding(view_op):
    def is_access_to_view(root):
        return root.operands[root.name == "memref.store"].owner.name == f"memref.{view_op}"

    function = "normalize.views.accesses:_rebuild_access"
    return Probe(f"views: {view_op} folded", function, count=is_access_to_view)


PROBES_BY_GENERATOR = {
    "views": [
        *map(_probe_folding, ["subview", "cast", "transpose", "reinterpret_cast"]),
        *map(_probe_folding, ["collapse_shape", "expand_shape"]),
        Probe("views: merged", "polly.detection.access_relations:_merge_views"),
    ],
    "tiles": [
        Probe("tiles: point loop shifted", "normalize.tiles:_shift_loop"),
        Probe("tiles: loop removed", f"{_UNTILER}._try_groups", count=lambda result: result),
        Probe("tiles: remainder merged", f"{_UNTILER}._try_groups", "erase_op"),
        Probe("tiles: refused", f"{_UNTILER}._is_legal", count=lambda result: not result),
    ],
    "flat": [
        Probe(
            "delinearisation: symbolic",
            "polly.detection.delinearization:_find_parametric_shape",
            "Delinearization",
        ),
        Probe(
            "delinearisation: constant",
            "polly.detection.delinearization:find_constant_shape",
            count=lambda strides: len(strides) > 1,
        ),
    ],
    "general": [
        Probe(
            "assumption: unit stride",
            "polly.detection.strided_views:assume_unit_stride",
            "from_dynamic",
        )
    ],
    "windows": [Probe("alignment", "polly.loop_generation.alignment:emit_aligned_start", "select")],
}
