#upper_half = affine_set<(i)[n] : (2 * i - n >= 0, n - 1 - i >= 0)>
func.func private @show_division(%x: index, %d: index) {
  %floor = affine.apply affine_map<(x)[d] -> (x floordiv d)>(%x)[%d]
  %ceil = affine.apply affine_map<(x)[d] -> (x ceildiv d)>(%x)[%d]
  %mod = affine.apply affine_map<(x)[d] -> (x mod d)>(%x)[%d]
  %fixed = affine.apply affine_map<(x) -> (x floordiv 8 + (x mod 4) * 100 + (x ceildiv 3) * 10000)>(%x)
  %least = affine.min affine_map<(x)[d] -> (x * d, 5)>(%x)[%d]
  %greatest = affine.max affine_map<(x)[d] -> (x - d, -4, 2 - x)>(%x)[%d]
  %all = vector.from_elements %floor, %ceil, %mod, %fixed, %least, %greatest : vector<6xindex>
  vector.print %all : vector<6xindex>
  return
}
func.func private @nests(%n: index) {
  %A = memref.alloc() : memref<64xi64>
  affine.for %i = 0 to 64 {
    %v = arith.index_cast %i : index to i64
    %w = arith.muli %v, %v : i64
    affine.store %w, %A[%i] {note = "kept"} : memref<64xi64>
  }
  %zero = arith.constant 0 : i64
  %sum = affine.for %i = max affine_map<()[n] -> (1, n - 6)>()[%n] to min affine_map<()[n] -> (n, 9)>()[%n] step 2 iter_args(%s = %zero) -> i64 {
    affine.prefetch %A[%i + 100], read, locality<3>, data : memref<64xi64>
    %a = affine.load %A[%i * symbol(%n) - (%i floordiv 4) * 12 + symbol(%n) mod 3] : memref<64xi64>
    %t = affine.if #upper_half(%i)[%n] -> i64 {
      %more = arith.addi %s, %a : i64
      affine.yield %more : i64
    } else {
      %less = arith.subi %s, %a : i64
      affine.yield %less : i64
    }
    affine.if affine_set<(i) : (i mod 4 - 1 == 0)>(%i) {
      vector.print %t : i64
    }
    affine.yield %t : i64
  }
  vector.print %sum : i64
  %r:4 = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 5)) to (3, min(symbol(%n), 8)) step (1, 2) reduce ("addi", "ori", "andi", "mulf") -> (i64, i64, i64, f64) {
    %a = affine.load %A[%i * 8 + %j] : memref<64xi64>
    %half = arith.constant 0.5 : f64
    affine.yield %a, %a, %a, %half : i64, i64, i64, f64
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  vector.print %r#2 : i64
  vector.print %r#3 : f64
  %row = affine.vector_load %A[symbol(%n) + 1] : memref<64xi64>, vector<4xi64>
  affine.vector_store %row, %A[2] : memref<64xi64>, vector<4xi64>
  %head = affine.vector_load %A[0] : memref<64xi64>, vector<8xi64>
  vector.print %head : vector<8xi64>
  %c50 = arith.constant 50 : index
  %d:3 = affine.delinearize_index %c50 into (%n, 4) : index, index, index
  %back = affine.linearize_index [%d#2, %d#1, %d#0] by (9, %n, 5) : index
  %digits = vector.from_elements %d#0, %d#1, %d#2, %back : vector<4xindex>
  vector.print %digits : vector<4xindex>
  memref.dealloc %A : memref<64xi64>
  return
}
func.func @main() {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  affine.for %x = -10 to 10 {
    func.call @show_division(%x, %c3) : (index, index) -> ()
  }
  call @nests(%c7) : (index) -> ()
  call @nests(%c3) : (index) -> ()
  return
}
