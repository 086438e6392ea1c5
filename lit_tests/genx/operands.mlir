// RUN: vd-opt -p genx-load-constants %s | filecheck %s

func.func private @use(vector<8xi16>)
func.func private @use_pair(!llvm.struct<(i32, f32)>)

// Words can be packed operands, except of logic ops. Zero can be an operand at any size.
// CHECK-LABEL: @simple_constants_stay
// CHECK:       arith.addi %v, %ramp
// CHECK:       %[[RAMP:.*]] = genx.constant
// CHECK-NEXT:  arith.andi %sum, %[[RAMP]]
// CHECK-NEXT:  arith.subi %zero, %wide
func.func @simple_constants_stay(%v: vector<8xi16>, %wide: vector<64xi32>) -> (vector<8xi16>, vector<64xi32>) {
  %ramp = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi16>
  %zero = arith.constant dense<0> : vector<64xi32>
  %sum = arith.addi %v, %ramp : vector<8xi16>
  %and = arith.andi %sum, %ramp : vector<8xi16>
  %negated = arith.subi %zero, %wide : vector<64xi32>
  return %and, %negated : vector<8xi16>, vector<64xi32>
}

// CHECK-LABEL: @predicates
// CHECK:       %not = arith.xori %p, %true
// CHECK:       %[[TRUE:.*]] = genx.constant_pred
// CHECK-NEXT:  arith.ori %not, %[[TRUE]]
// CHECK-NEXT:  arith.select %[[TRUE]], %or, %true
func.func @predicates(%p: i1) -> i1 {
  %true = arith.constant true
  %not = arith.xori %p, %true : i1
  %or = arith.ori %not, %true : i1
  %chosen = arith.select %true, %or, %true : i1
  return %chosen : i1
}

// CHECK-LABEL: @bfloat_and_fma
// CHECK:       %[[BITS:.*]] = genx.constant %{{.*}} : i16
// CHECK-NEXT:  %[[HALF:.*]] = arith.bitcast %[[BITS]] : i16 to bf16
// CHECK-NEXT:  arith.addf %b, %[[HALF]]
// CHECK:       %[[TWO:.*]] = genx.constant %{{.*}} : f32
// CHECK-NEXT:  math.fma %x, %[[TWO]], %[[TWO]]
func.func @bfloat_and_fma(%b: bf16, %x: f32) -> (bf16, f32) {
  %half = arith.constant 0.5 : bf16
  %two = arith.constant 2.0 : f32
  %sum = arith.addf %b, %half : bf16
  %fused = math.fma %x, %two, %two : f32
  return %sum, %fused : bf16, f32
}

// CHECK-LABEL: @calls_and_structs
// CHECK:       %[[ONES:.*]] = genx.constant
// CHECK-NEXT:  call @use(%[[ONES]])
// CHECK-NEXT:  call @use(%undefined)
// CHECK:       %[[INT:.*]] = genx.constant %{{.*}} : i32
// CHECK-NEXT:  llvm.insertvalue %[[INT]]
// CHECK:       %[[FLOAT:.*]] = genx.constant %{{.*}} : f32
// CHECK-NEXT:  %[[PAIR:.*]] = llvm.insertvalue %[[FLOAT]]
// CHECK-NEXT:  call @use_pair(%[[PAIR]])
func.func @calls_and_structs() {
  %one = arith.constant 1 : i16
  %ones = vector.broadcast %one : i16 to vector<8xi16>
  %undefined = ub.poison : vector<8xi16>
  %pair = llvm.mlir.zero : !llvm.struct<(i32, f32)>
  func.call @use(%ones) : (vector<8xi16>) -> ()
  func.call @use(%undefined) : (vector<8xi16>) -> ()
  func.call @use_pair(%pair) : (!llvm.struct<(i32, f32)>) -> ()
  return
}

// CHECK-LABEL: @returns_from_an_internal_function
// CHECK:       %[[ONE:.*]] = genx.constant
// CHECK-NEXT:  return %[[ONE]]
func.func private @returns_from_an_internal_function() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}

// CHECK-LABEL: @inline_assembly
// CHECK:       %[[ONE:.*]] = genx.constant
// CHECK-NEXT:  "=r,n,r" %one, %[[ONE]]
// CHECK-NEXT:  return %one
func.func @inline_assembly() -> i32 {
  %one = arith.constant 1 : i32
  %0 = llvm.inline_asm has_side_effects "", "=r,n,r" %one, %one : (i32, i32) -> i32
  return %one : i32
}

// The old value and a partial mask need registers; the new value does not.
// CHECK-LABEL: @region_writes
// CHECK:       %[[OLD:.*]] = genx.constant %
// CHECK:       %[[MASK:.*]] = genx.constant_pred
// CHECK-NEXT:  %masked = genx.wrregion %new, %[[OLD]][0] <0, 2, 1> mask(%[[MASK]]
// CHECK:       genx.wrregion %{{.*}}, %wide[0] <0, 64, 1>
func.func @region_writes() -> vector<128xi8> {
  %old = arith.constant dense<0> : vector<128xi8>
  %new = arith.constant dense<3> : vector<2xi8>
  %too_wide = arith.constant dense<3> : vector<64xi8>
  %mask = arith.constant dense<[true, false]> : vector<2xi1>
  %small = arith.constant dense<0> : vector<32xi8>
  %masked = genx.wrregion %new, %small[0] <0, 2, 1> mask(%mask : vector<2xi1>) : vector<2xi8> into vector<32xi8>
  %wide = genx.wrregion %masked, %old[0] <0, 32, 1> : vector<32xi8> into vector<128xi8>
  %written = genx.wrconstregion %too_wide, %wide[0] <0, 64, 1> : vector<64xi8> into vector<128xi8>
  return %written : vector<128xi8>
}

// CHECK-LABEL: @undefined_lanes_make_a_splat
// CHECK-NOT:   genx
// CHECK:       arith.muli %v, %gaps
func.func @undefined_lanes_make_a_splat(%v: vector<2xi32>) -> vector<2xi32> {
  %big = arith.constant 1000 : i32
  %gap = ub.poison : i32
  %gaps = vector.from_elements %big, %gap : vector<2xi32>
  %product = arith.muli %v, %gaps : vector<2xi32>
  return %product : vector<2xi32>
}

// CHECK-LABEL: @drops_the_load_of_a_variable
// CHECK-NEXT:  return %x
func.func @drops_the_load_of_a_variable(%x: i32) -> i32 {
  %loaded = genx.constant %x : i32
  return %loaded : i32
}

// CHECK-LABEL: @offsets_an_earlier_load
// CHECK:       %[[OFFSET:.*]] = genx.literal 1000 : vector<4xi32>
// CHECK-NEXT:  %[[SECOND:.*]] = arith.addi %[[FIRST:.*]], %[[OFFSET]]
// CHECK-NEXT:  return %[[FIRST]], %[[SECOND]]
func.func @offsets_an_earlier_load() -> (vector<4xi32>, vector<4xi32>) {
  %first = arith.constant dense<[100000, 7, 300000, 50]> : vector<4xi32>
  %second = arith.constant dense<[101000, 1007, 301000, 1050]> : vector<4xi32>
  return %first, %second : vector<4xi32>, vector<4xi32>
}

// CHECK-LABEL: @equal_neighbours_are_not_offset
// CHECK-NOT:   arith.addi
// CHECK:       return
func.func @equal_neighbours_are_not_offset() -> (vector<4xi32>, vector<4xi32>) {
  %first = arith.constant dense<[100000, 100000, 300000, 50]> : vector<4xi32>
  %second = arith.constant dense<[101000, 101000, 301000, 1050]> : vector<4xi32>
  return %first, %second : vector<4xi32>, vector<4xi32>
}
