// RUN: xdsl-opt -p 'genx-load-constants{device=xe2}' %s | filecheck %s --check-prefix XE2
// RUN: xdsl-opt -p 'genx-load-constants{device=tgllp}' %s | filecheck %s --check-prefix FUSED
// RUN: xdsl-opt -p 'genx-load-constants{device=icllp}' %s | filecheck %s --check-prefix ICLLP
// RUN: not vd-opt -p 'genx-load-constants{device=gfx90a}' %s 2>&1 | filecheck %s --check-prefix BAD

// BAD: unknown GenX device gfx90a; choose one of skl, icllp, tgllp, dg2, pvc, xe2

// XE2-LABEL:   @packed_floats
// XE2-NOT:     genx.packed vf
// XE2:         return
// ICLLP-LABEL: @packed_floats
// ICLLP-NEXT:  genx.packed vf
// ICLLP-NEXT:  genx.constant
// ICLLP-NEXT:  return
func.func @packed_floats() -> vector<4xf32> {
  %packed = genx.packed vf [1.0, 2.5, 0.75, 19.0] : vector<4xf32>
  %loaded = genx.constant %packed : vector<4xf32>
  return %loaded : vector<4xf32>
}

// Stack calls limit fused EUs to 16 lanes.
// FUSED-LABEL: @lanes
// FUSED-NOT:   genx.literal 1000 : vector<32xi16>
// FUSED:       return
// ICLLP-LABEL: @lanes
// ICLLP-NEXT:  genx.literal 1000 : vector<32xi16>
func.func private @lanes() -> vector<32xi16> attributes {genx.stack_call} {
  %splat = arith.constant dense<1000> : vector<32xi16>
  return %splat : vector<32xi16>
}
