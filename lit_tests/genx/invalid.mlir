// RUN: xdsl-opt --split-input-file --parsing-diagnostics --verify-diagnostics %s | filecheck %s

// CHECK: :vf cannot encode 0.125, in lane 1
%0 = genx.packed vf [1.0, 0.125] : vector<2xf32>

// -----

// CHECK: :v cannot encode 8, in lane 0
%0 = genx.packed v [8, 0] : vector<2xi16>

// -----

// CHECK: :uv holds at most 8 lanes, but vector<16xi16> has 16
%0 = genx.packed uv 1 : vector<16xi16>

// -----

// CHECK: :vf cannot hold vector<2xf64>
%0 = genx.packed vf 1.0 : vector<2xf64>

// -----

// CHECK: i8 cannot hold 256
%0 = genx.literal [256, 0] : vector<2xi8>

// -----

// CHECK: vector<4xi8> has 4 lanes, but 2 are given
%0 = genx.literal [1, 2] : vector<4xi8>

// -----

// CHECK: got vector<2x2xi8>
%0 = genx.literal 1 : vector<2x2xi8>

// -----

// CHECK: genx.constant needs a scalar, a splat or a packed immediate
%c = arith.constant dense<[1, 100]> : vector<2xi32>
%0 = genx.constant %c : vector<2xi32>

// -----

// CHECK: i1 is a predicate; use genx.constant_pred
%c = arith.constant true
%0 = genx.constant %c : i1

// -----

// CHECK: genx.constant_pred needs lanes of i1, got vector<4xi32>
%n = genx.literal 1 : vector<4xi32>
%0 = genx.constant_pred %n : vector<4xi32>

// -----

// CHECK: lane 3 of the region is lane 8, outside vector<8xi32>
%v = genx.literal undef : vector<8xi32>
%n = genx.literal 1 : vector<4xi32>
%0 = genx.wrregion %n, %v[20] <0, 4, 1> : vector<4xi32> into vector<8xi32>

// -----

// CHECK: the region writes lane 0 twice
%v = genx.literal undef : vector<8xi32>
%n = genx.literal 1 : vector<4xi32>
%0 = genx.wrregion %n, %v[0] <0, 2, 1> : vector<4xi32> into vector<8xi32>

// -----

// CHECK: the mask is i1 or vector<4xi1>, not vector<4xi32>
%v = genx.literal undef : vector<8xi32>
%n = genx.literal 1 : vector<4xi32>
%0 = genx.wrregion %n, %v[0] <0, 4, 1> mask(%n : vector<4xi32>) : vector<4xi32> into vector<8xi32>

// -----

// CHECK: genx.wrconstregion writes a constant; use genx.wrregion for a value
%v = genx.literal undef : vector<8xi32>
%n = genx.literal 1 : vector<4xi32>
%r = genx.constant %n : vector<4xi32>
%0 = genx.wrconstregion %r, %v[0] <0, 4, 1> : vector<4xi32> into vector<8xi32>

// -----

// CHECK: the byte offset must be a multiple of 4 in 0..32767, got 1
%v = genx.literal undef : vector<8xi32>
%0 = genx.rdregion %v[1] <0, 4, 1> : vector<8xi32> -> vector<4xi32>

// -----

// CHECK: the width 3 does not divide 4 lanes
%v = genx.literal undef : vector<8xi32>
%0 = genx.rdregion %v[0] <0, 3, 1> : vector<8xi32> -> vector<4xi32>

// -----

// CHECK: an indirect offset is i16 or vector<1xi16>, not vector<4xi32>
%v = genx.literal undef : vector<8xi32>
%n = genx.literal 1 : vector<4xi32>
%0 = genx.rdregion %v[0 + %n : vector<4xi32>] <0, 4, 1> : vector<8xi32> -> vector<4xi32>

// -----

// CHECK: vector<4xf32> and vector<8xi32> have different element types
%v = genx.literal undef : vector<8xi32>
%0 = genx.rdregion %v[0] <0, 4, 1> : vector<8xi32> -> vector<4xf32>
