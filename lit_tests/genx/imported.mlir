// RUN: vd-opt -p 'genx-load-constants{device=tgllp}' %s | filecheck %s

// CHECK-LABEL: @loads_inserted_lanes
// CHECK-NOT:   llvm.insertelement
// CHECK:       genx.packed v [1, 0, 3, 0] : vector<4xi32>
// CHECK-NEXT:  %[[LOADED:.*]] = genx.constant
// CHECK-NEXT:  llvm.and %v, %[[LOADED]]
llvm.func @loads_inserted_lanes(%v: vector<4xi32>) -> vector<4xi32> {
  %0 = llvm.mlir.constant(0 : i32) : i32
  %1 = llvm.mlir.constant(1 : i32) : i32
  %2 = llvm.mlir.constant(2 : i32) : i32
  %3 = llvm.mlir.constant(3 : i32) : i32
  %lane = llvm.mlir.undef : i32
  %empty = llvm.mlir.undef : vector<4xi32>
  %a = llvm.insertelement %1, %empty[%0 : i32] : vector<4xi32>
  %b = llvm.insertelement %2, %a[%2 : i32] : vector<4xi32>
  %c = llvm.insertelement %lane, %b[%1 : i32] : vector<4xi32>
  %d = llvm.insertelement %3, %c[%2 : i32] : vector<4xi32>
  %masked = llvm.and %v, %d : vector<4xi32>
  llvm.return %masked : vector<4xi32>
}

// CHECK-LABEL: @shuffled_splat_stays_an_immediate
// CHECK-NEXT:  %[[SPLAT:.*]] = genx.literal [7, 7, undef, 7]
// CHECK-NEXT:  arith.muli %v, %[[SPLAT]]
func.func @shuffled_splat_stays_an_immediate(%v: vector<4xi32>) -> vector<4xi32> {
  %seven = arith.constant 7 : i32
  %empty = ub.poison : vector<2xi32>
  %one = vector.insert %seven, %empty[1] : i32 into vector<2xi32>
  %splat = vector.shuffle %empty, %one [3, 3, -1, 3] : vector<2xi32>, vector<2xi32>
  %product = arith.muli %v, %splat : vector<4xi32>
  return %product : vector<4xi32>
}

// CHECK-LABEL: @variable_insertions_stay
// CHECK-COUNT-3: llvm.insertelement
llvm.func @variable_insertions_stay(%x: i32) -> vector<2xi32> {
  %1 = llvm.mlir.constant(1 : i32) : i32
  %empty = llvm.mlir.undef : vector<2xi32>
  %a = llvm.insertelement %1, %empty[%x : i32] : vector<2xi32>
  %b = llvm.insertelement %x, %a[%1 : i32] : vector<2xi32>
  %c = llvm.insertelement %1, %b[%1 : i32] : vector<2xi32>
  llvm.return %c : vector<2xi32>
}

// A call of `constanti` stays on an immediate, is expanded on another constant, and is dropped on a variable.
// CHECK-LABEL: @calls_of_constanti
// CHECK:       %a = llvm.call_intrinsic "llvm.genx.constanti.v2i32"(%packed)
// CHECK-NOT:   llvm.genx.constanti
// CHECK:       genx.wrconstregion
// CHECK-NOT:   llvm.genx.constanti
// CHECK:       llvm.return %sum
llvm.func @calls_of_constanti() -> vector<2xi32> {
  %packed = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<2xi32>
  %large = llvm.mlir.constant(dense<[100000, 3]> : vector<2xi32>) : vector<2xi32>
  %a = llvm.call_intrinsic "llvm.genx.constanti.v2i32"(%packed) : (vector<2xi32>) -> vector<2xi32>
  %b = llvm.call_intrinsic "llvm.genx.constanti.v2i32"(%large) : (vector<2xi32>) -> vector<2xi32>
  %sum = llvm.add %a, %b : vector<2xi32>
  %c = llvm.call_intrinsic "llvm.genx.constanti.v2i32"(%sum) : (vector<2xi32>) -> vector<2xi32>
  llvm.return %c : vector<2xi32>
}

// The write replaces lanes 1 and 3, so a splat suffices for the old vector.
// CHECK-LABEL: @calls_of_region_writes
// CHECK:       %[[SPLAT:.*]] = genx.literal 500 : vector<4xi32>
// CHECK-NEXT:  %[[OLD:.*]] = genx.constant %[[SPLAT]]
// CHECK:       llvm.call_intrinsic "llvm.genx.wrregioni.v4i32.v2i32.i16.i1"(%[[OLD]],
llvm.func @calls_of_region_writes() -> vector<4xi32> {
  %old = llvm.mlir.constant(dense<[500, 100000, 500, -3]> : vector<4xi32>) : vector<4xi32>
  %new = llvm.mlir.constant(dense<[100000, 3]> : vector<2xi32>) : vector<2xi32>
  %0 = llvm.mlir.constant(0 : i32) : i32
  %2 = llvm.mlir.constant(2 : i32) : i32
  %offset = llvm.mlir.constant(4 : i16) : i16
  %true = llvm.mlir.constant(true) : i1
  %written = llvm.call_intrinsic "llvm.genx.wrconstregion.v4i32.v2i32.i16.i1"(%old, %new, %0, %2, %2, %offset, %0, %true)
    : (vector<4xi32>, vector<2xi32>, i32, i32, i32, i16, i32, i1) -> vector<4xi32>
  llvm.return %written : vector<4xi32>
}

// CHECK-LABEL: @masked_write_keeps_every_old_lane
// CHECK:       genx.literal 100000
llvm.func @masked_write_keeps_every_old_lane(%new: i32, %mask: i1) -> vector<2xi32> {
  %old = llvm.mlir.constant(dense<[100000, -70000]> : vector<2xi32>) : vector<2xi32>
  %1 = llvm.mlir.constant(1 : i32) : i32
  %offset = llvm.mlir.constant(0 : i16) : i16
  %written = llvm.call_intrinsic "llvm.genx.wrregioni.v2i32.i32.i16.i1"(%old, %new, %1, %1, %1, %offset, %1, %mask)
    : (vector<2xi32>, i32, i32, i32, i32, i16, i32, i1) -> vector<2xi32>
  llvm.return %written : vector<2xi32>
}

// A sampler message omits its trailing zeros.
// CHECK-LABEL: @register_operands_of_intrinsics
// CHECK:       %[[ZERO:.*]] = genx.constant
// CHECK-NEXT:  stochastic.round.to.bf8.v4i8.v4f16.v4i8"(%halves, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = genx.constant
// CHECK-NEXT:  sampler.load.bti.v4i8"(%[[ZERO]], %[[ONE]], %zero)
llvm.func @register_operands_of_intrinsics(%halves: vector<4xf16>) {
  %zero = llvm.mlir.constant(dense<0> : vector<4xi8>) : vector<4xi8>
  %one = llvm.mlir.constant(dense<1> : vector<4xi8>) : vector<4xi8>
  %0 = llvm.call_intrinsic "llvm.vc.internal.stochastic.round.to.bf8.v4i8.v4f16.v4i8"(%halves, %zero)
    : (vector<4xf16>, vector<4xi8>) -> vector<4xi8>
  %1 = llvm.call_intrinsic "llvm.vc.internal.sampler.load.bti.v4i8"(%zero, %one, %zero)
    : (vector<4xi8>, vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  llvm.return
}

// CHECK-LABEL: @switch_forwards_a_phi_input
// CHECK:       %[[SEVEN:.*]] = genx.constant
// CHECK-NEXT:  llvm.switch
// CHECK-NEXT:  1: ^{{.*}}(%[[SEVEN]] : i32)
llvm.func @switch_forwards_a_phi_input(%x: i32) -> i32 {
  %seven = llvm.mlir.constant(7 : i32) : i32
  llvm.switch %x : i32, ^join(%x : i32) [1: ^join(%seven : i32)]
^join(%v: i32):
  llvm.return %v : i32
}
