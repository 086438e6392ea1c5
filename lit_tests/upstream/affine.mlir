// RUN: vd-opt %s | filecheck %s
// RUN: vd-opt --print-op-generic %s | vd-opt -f mlir | filecheck %s
// RUN: xdsl-opt -f vd %s | filecheck %s
// RUN: vd-opt --print-op-generic %s | filecheck %s --check-prefix=GENERIC

#band = affine_set<(i)[n] : (n - i >= 0)>

// CHECK-LABEL: @keeps_symbols_apart_from_dimensions
// CHECK:         affine.if affine_set<{{.*}}>(%i)[%n] {
// CHECK-NEXT:      %x = affine.load %A[symbol(%n) - %i * 2, (%i + 1) mod 4] {note} : memref<?x4xf32>
// CHECK-NEXT:      affine.store %x, %A[%i - 1, 0] : memref<?x4xf32>
// CHECK-NEXT:    }
// GENERIC:       "affine.load"(%A, %i, %n) <{map = affine_map<(d0)[s0] ->
func.func @keeps_symbols_apart_from_dimensions(%A: memref<?x4xf32>, %n: index) {
  affine.for %i = 1 to 8 {
    affine.if #band(%i)[%n] {
      %x = affine.load %A[symbol(%n) - 2 * %i, (%i + 1) mod 4] {note} : memref<?x4xf32>
      affine.store %x, %A[%i - 1, 0] : memref<?x4xf32>
    }
  }
  return
}
