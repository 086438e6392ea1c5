// Each function of one argument returns the number after `=>` for the argument before it.

// 1 => 9
func.func @bitcast_index(%i: index) -> i64 {
  %v = arith.constant dense<[8, 9]> : vector<2xindex>
  %w = vector.bitcast %v : vector<2xindex> to vector<2xi64>
  %r = vector.extract %w[%i] : i64 from vector<2xi64>
  return %r : i64
}
// 1 => 24
func.func @contract_without_unit_iterator(%i: index) -> i64 {
  %a = arith.constant dense<[[1, 2]]> : vector<1x2xi64>
  %b = arith.constant dense<[[[3, 4], [5, 9]]]> : vector<1x2x2xi64>
  %c = arith.constant dense<1> : vector<2xi64>
  %d = vector.contract {
    indexing_maps = [affine_map<(u, j, k) -> (u, k)>, affine_map<(u, j, k) -> (u, j, k)>, affine_map<(u, j, k) -> (j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<1x2xi64>, vector<1x2x2xi64> into vector<2xi64>
  %r = vector.extract %d[%i] : i64 from vector<2xi64>
  return %r : i64
}
// 1 => 3
func.func @wide_constant(%i: index) -> i64 {
  %v = arith.constant dense<[1, 55340232221128654848]> : vector<2xi128>
  %shift = arith.constant 64 : i128
  %x = vector.extract %v[%i] : i128 from vector<2xi128>
  %high = arith.shrui %x, %shift : i128
  %r = arith.trunci %high : i128 to i64
  return %r : i64
}
// 4 => 4
func.func @switch_without_yield(%n: index) -> index {
  %cell = memref.alloca() : memref<index, 0>
  scf.index_switch %n
  case 0 {
  }
  default {
    memref.store %n, %cell[] : memref<index>
  }
  %r = memref.load %cell[] : memref<index>
  return %r : index
}
// 0 => 15360
func.func @half_constant_as_bits(%n: index) -> i16 {
  %bits = llvm.mlir.constant(1.0 : f16) : i16
  return %bits : i16
}
memref.global "private" constant @square : memref<2x2xi32> = sparse<[[0, 1], [1, 0]], [4, 6]>
// 0 => 6
func.func @masked_rows(%i: index) -> i32 {
  %A = memref.get_global @square : memref<2 x 2 x i32>
  %mask = arith.constant dense<[[false, true], [true, false]]> : vector<2x2xi1>
  %rest = arith.constant dense<-1> : vector<2 x 2 x i32>
  %v = vector.maskedload %A[%i, %i], %mask, %rest : memref<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  %r = vector.extract %v[1, %i] : i32 from vector<2x2xi32>
  return %r : i32
}
// 1 => 5
func.func @padded_rows(%i: index) -> i32 {
  %whole = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %A = memref.alloca() : memref<2xvector<3xi32>>
  %B = vector.type_cast %A : memref<2xvector<3xi32>> to memref<vector<2x3xi32>>
  memref.store %whole, %B[] : memref<vector<2x3xi32>>
  %copy = memref.load %B[] : memref<vector<2x3xi32>>
  %row = memref.load %A[%i] : memref<2xvector<3xi32>>
  %x = vector.extract %row[%i] : i32 from vector<3xi32>
  %y = vector.extract %copy[1, 2] : i32 from vector<2x3xi32>
  %r = arith.minsi %x, %y : i32
  return %r : i32
}

func.func private @double(%A: memref<index>) {
  %x = memref.load %A[] : memref<index>
  %y = arith.addi %x, %x : index
  memref.store %y, %A[] : memref<index>
  return
}
func.func private @square_cell(%A: memref<index>) {
  %x = memref.load %A[] : memref<index>
  %y = arith.muli %x, %x : index
  memref.store %y, %A[] : memref<index>
  return
}
func.func private @apply(%f: (memref<index>) -> (), %A: memref<index>) {
  call_indirect %f(%A) : (memref<index>) -> ()
  return
}
// 3 => 36
func.func @function_values(%n: index) -> index {
  %A = memref.alloca() : memref<index>
  memref.store %n, %A[] : memref<index>
  %f = func.constant @double : (memref<index>) -> ()
  %g = constant @square_cell : (memref<index>) -> ()
  call @apply(%f, %A) : ((memref<index>) -> (), memref<index>) -> ()
  call @apply(%g, %A) : ((memref<index>) -> (), memref<index>) -> ()
  %r = memref.load %A[] : memref<index>
  return %r : index
}

// 4 => 12
llvm.func @llvm_entry(%n: i64) -> i64 {
  %three = llvm.mlir.constant(3 : i64) : i64
  %r = llvm.mul %n, %three : i64
  llvm.return %r : i64
}
// 1 => 14
func.func @matrix_product(%i: index) -> i32 {
  %a = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
  %t = llvm.intr.matrix.transpose %a {rows = 3 : i32, columns = 2 : i32} : vector<6xi32> into vector<6xi32>
  %p = llvm.intr.matrix.multiply %t, %a {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32}
    : (vector<6xi32>, vector<6xi32>) -> vector<4xi32>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %start = arith.constant 0 : i32
  %length = arith.constant 2 : i32
  %r = "llvm.intr.vp.reduce.add"(%start, %p, %mask, %length) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  return %r : i32
}
