// RUN: vd-opt -p genx-load-constants %s | filecheck %s
// RUN: vd-opt -p 'genx-load-constants{early=true}' %s | filecheck %s --check-prefix EARLY

// CHECK-LABEL: @loads_once_in_the_common_dominator
// CHECK:       %[[SEVEN:.*]] = genx.constant
// CHECK-NEXT:  cf.cond_br %c
// CHECK-NOT:   genx.constant
// CHECK:       cf.br ^{{.*}}(%[[SEVEN]] :
// CHECK:       cf.br ^{{.*}}(%[[SEVEN]] :
// EARLY-LABEL: @loads_once_in_the_common_dominator
// EARLY-NOT:   genx.constant
func.func @loads_once_in_the_common_dominator(%c: i1) -> vector<8xi32> {
  %seven = arith.constant dense<7> : vector<8xi32>
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^join(%seven : vector<8xi32>)
^right:
  cf.br ^join(%seven : vector<8xi32>)
^join(%v: vector<8xi32>):
  return %v : vector<8xi32>
}

// CHECK-LABEL: @webs_do_not_share
// CHECK:       %[[A:.*]] = genx.constant
// CHECK:       %[[B:.*]] = genx.constant
// CHECK-NEXT:  cf.br ^{{.*}}(%[[A]], %[[B]] :
// EARLY-LABEL: @webs_do_not_share
// EARLY-COUNT-2: genx.constant
func.func @webs_do_not_share() -> (vector<16xi32>, vector<16xi32>) {
  %seven = arith.constant dense<7> : vector<16xi32>
  cf.br ^next(%seven, %seven : vector<16xi32>, vector<16xi32>)
^next(%a: vector<16xi32>, %b: vector<16xi32>):
  return %a, %b : vector<16xi32>, vector<16xi32>
}

// The loop-carried value, the branch result and the region write all use one register.
// CHECK-LABEL: @shares_across_scf_and_bitcasts
// CHECK:       %[[ONES:.*]] = genx.constant
// CHECK-NEXT:  %[[FLOATS:.*]] = vector.bitcast %[[ONES]]
// CHECK-NEXT:  scf.for {{.*}} iter_args(%v = %[[ONES]])
// CHECK-NOT:   genx.constant
// CHECK:       scf.yield %[[FLOATS]]
// CHECK-NOT:   genx.constant
// CHECK:       genx.wrregion %x, %[[FLOATS]][4]
func.func @shares_across_scf_and_bitcasts(%n: index, %c: i1, %x: f32) -> vector<4xi32> {
  %bits = arith.constant dense<0x3F800000> : vector<4xi32>
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %last = scf.for %i = %n to %n step %n iter_args(%v = %bits) -> vector<4xi32> {
    %chosen = scf.if %c -> vector<4xf32> {
      scf.yield %ones : vector<4xf32>
    } else {
      %patched = genx.wrregion %x, %ones[4] <0, 1, 0> : f32 into vector<4xf32>
      scf.yield %patched : vector<4xf32>
    }
    %next = vector.bitcast %chosen : vector<4xf32> to vector<4xi32>
    scf.yield %next : vector<4xi32>
  }
  return %last : vector<4xi32>
}

// CHECK-LABEL: @tells_the_zeros_apart
// CHECK:       genx.literal 0.0 : vector<8xf32>
// CHECK:       genx.literal -0.0 : vector<8xf32>
func.func @tells_the_zeros_apart(%c: i1) -> vector<8xf32> {
  %plus = arith.constant dense<0.0> : vector<8xf32>
  %minus = arith.constant dense<-0.0> : vector<8xf32>
  %zero = scf.while (%v = %plus) : (vector<8xf32>) -> vector<8xf32> {
    scf.condition(%c) %v : vector<8xf32>
  } do {
  ^body(%w: vector<8xf32>):
    scf.yield %minus : vector<8xf32>
  }
  return %zero : vector<8xf32>
}

// CHECK-LABEL: @keeps_a_simd_edge_empty
// CHECK:       %[[SEVEN:.*]] = genx.constant
// CHECK-NEXT:  cf.cond_br %none
// CHECK-NEXT:  ^
// CHECK-NEXT:  cf.br ^{{.*}}(%[[SEVEN]] :
func.func @keeps_a_simd_edge_empty(%mask: vector<32xi1>, %x: i32) -> i32 {
  %seven = arith.constant 7 : i32
  %outcome = llvm.call_intrinsic "llvm.genx.simdcf.join.v32i1.v32i1"(%mask, %mask) : (vector<32xi1>, vector<32xi1>) -> !llvm.struct<(vector<32xi1>, i1)>
  %none = llvm.extractvalue %outcome[1] : !llvm.struct<(vector<32xi1>, i1)>
  cf.cond_br %none, ^edge, ^join(%x : i32)
^edge:
  cf.br ^join(%seven : i32)
^join(%v: i32):
  return %v : i32
}
