// RUN: vd-opt -p vd-normalize %s | filecheck %s

// Only the loop that needs the sum carries it, and the temporary leaves no trace.
// CHECK-LABEL: @entry_block_scalars
// CHECK-NOT:     alloca
// CHECK:         {{^ *}}scf.for %i = {{[^(]*}} {
// CHECK-NEXT:      %[[SUM:.*]] = scf.for %j = {{.*}} iter_args(%[[PARTIAL:[^ ]*]] = %zero) -> (f32) {
// CHECK-NEXT:        %x = memref.load %A[%i, %j]
// CHECK-NEXT:        %[[NEXT:.*]] = arith.addf %[[PARTIAL]], %x
// CHECK-NEXT:        scf.yield %[[NEXT]]
// CHECK:           memref.store %[[SUM]], %B[%i]
func.func @entry_block_scalars(%zero: f32, %A: memref<8x8xf32>, %B: memref<8xf32>) {
  %sum = memref.alloca() : memref<f32>
  %t = memref.alloca() : memref<1xf32>
  affine.for %i = 0 to 8 {
    affine.store %zero, %sum[] : memref<f32>
    affine.for %j = 0 to 8 {
      %x = affine.load %A[%i, %j] : memref<8x8xf32>
      affine.store %x, %t[0] : memref<1xf32>
      %0 = affine.load %sum[] : memref<f32>
      %1 = affine.load %t[0] : memref<1xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %sum[] : memref<f32>
    }
    %3 = affine.load %sum[] : memref<f32>
    affine.store %3, %B[%i] : memref<8xf32>
  }
  return
}

// A read before any write gives zero.
// CHECK-LABEL: @branches_and_scopes
// CHECK-NOT:     alloca()
// CHECK:         %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK:         %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[OLD:[^ ]*]] = %[[ZERO]])
// CHECK:           %[[BRANCH:.*]] = scf.if %c -> (i32) {
// CHECK-NEXT:        %x = func.call @next()
// CHECK-NEXT:        scf.yield %x
// CHECK-NEXT:      } else {
// CHECK-NEXT:        scf.yield %[[OLD]]
// CHECK:           scf.index_switch %i -> i32
// CHECK:             scf.execute_region -> {{.*}}i32
// CHECK:               memref.alloca_scope
// CHECK:           default {
// CHECK-NEXT:        scf.yield %[[BRANCH]]
// CHECK:         return %[[LAST]]
func.func private @next() -> i32
func.func @branches_and_scopes(%c: i1) -> i32 {
  %pair = memref.alloca() : memref<2xi32>
  affine.for %i = 0 to 8 {
    scf.if %c {
      %x = func.call @next() : () -> i32
      affine.store %x, %pair[1] : memref<2xi32>
    }
    scf.index_switch %i
    case 3 {
      scf.execute_region {
        memref.alloca_scope {
          %y = func.call @next() : () -> i32
          affine.store %y, %pair[1] : memref<2xi32>
        }
        scf.yield
      }
      scf.yield
    }
    default {
      scf.yield
    }
  }
  %r = affine.load %pair[1] : memref<2xi32>
  return %r : i32
}

// CHECK-LABEL: @llvm_alloca_unless_volatile
// CHECK-NOT:     %plain = llvm.alloca
// CHECK:         %watched = llvm.alloca
// CHECK:         iter_args
func.func @llvm_alloca_unless_volatile(%x: f32) -> f32 {
  %one = arith.constant 1 : i64
  %plain = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  %watched = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  llvm.store %x, %plain : f32, !llvm.ptr
  affine.for %i = 0 to 8 {
    %0 = llvm.load %plain : !llvm.ptr -> f32
    %1 = arith.mulf %0, %x : f32
    llvm.store %1, %plain : f32, !llvm.ptr
    llvm.store volatile %1, %watched : f32, !llvm.ptr
  }
  %r = llvm.load %plain : !llvm.ptr -> f32
  return %r : f32
}

// CHECK-LABEL: @refused
// CHECK-NEXT:    %indexed = memref.alloca
// CHECK-NEXT:    %escapes = memref.alloca
// CHECK-NEXT:    %out_of_bounds = memref.alloca
func.func private @read(memref<f32>)
func.func @refused(%x: f32) {
  %indexed = memref.alloca() : memref<8xf32>
  %escapes = memref.alloca() : memref<f32>
  %out_of_bounds = memref.alloca() : memref<2xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %indexed[%i] : memref<8xf32>
    affine.store %x, %escapes[] : memref<f32>
    affine.store %x, %out_of_bounds[2] : memref<2xf32>
    func.call @read(%escapes) : (memref<f32>) -> ()
  }
  return
}

// CHECK-LABEL: @conditional_assignment
// CHECK:         scf.for {{.*}} iter_args(%[[OLD:[^ ]*]] = %first)
// CHECK-NEXT:      %x = memref.load
// CHECK-NEXT:      %[[NEW:.*]] = arith.minsi %x, %[[OLD]]
// CHECK-NEXT:      scf.yield %[[NEW]]
func.func @conditional_assignment(%first: i32, %A: memref<8xi32>) -> i32 {
  %least = memref.alloca() : memref<i32>
  affine.store %first, %least[] : memref<i32>
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi32>
    %old = affine.load %least[] : memref<i32>
    %is_less = arith.cmpi slt, %x, %old : i32
    scf.if %is_less {
      affine.store %x, %least[] : memref<i32>
    }
  }
  %r = affine.load %least[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @unsigned_scalar_stays_in_memory
// CHECK-NOT:     arith.constant 0 : ui8
// CHECK:         memref.alloca() : memref<ui8>
func.func @unsigned_scalar_stays_in_memory(%n: index, %A: memref<?xui8>) -> ui8 {
  %last = memref.alloca() : memref<ui8>
  affine.for %i = 0 to %n {
    %x = affine.load %A[%i] : memref<?xui8>
    affine.store %x, %last[] : memref<ui8>
  }
  %r = affine.load %last[] : memref<ui8>
  return %r : ui8
}
