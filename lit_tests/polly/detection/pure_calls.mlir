// RUN: vd-opt -p polly-detect %s | filecheck %s

#none = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>

memref.global "private" constant @table : memref<2xi64> = dense<[5, 7]>
memref.global "private" @state : memref<i64>

func.func private @declared(i64) -> i64 attributes {llvm.readnone}
func.func private @undeclared(i64) -> i64
llvm.func @constant(i64) -> i64 attributes {memory_effects = #none, no_unwind, will_return}
llvm.func @may_not_return(i64) -> i64 attributes {memory_effects = #none, no_unwind}

func.func @lookup(%x: i64) -> i64 attributes {no_inline} {
  %T = memref.get_global @table : memref<2xi64>
  %k = arith.index_cast %x : i64 to index
  %y = memref.load %T[%k] : memref<2xi64>
  return %y : i64
}

func.func @reads_state(%x: i64) -> i64 attributes {no_inline} {
  %S = memref.get_global @state : memref<i64>
  %y = memref.load %S[] : memref<i64>
  return %y : i64
}

func.func @recursive(%x: i64) -> i64 attributes {no_inline} {
  %y = call @recursive(%x) : (i64) -> i64
  return %y : i64
}

// CHECK-LABEL: func @pure
// CHECK:         polly.stmt
// CHECK:           func.call @declared({{.*}}) {{.*}}vd.pure = 0
// CHECK:         polly.stmt
// CHECK:           llvm.call @constant({{.*}}) {{.*}}vd.pure = 0
// CHECK:         polly.stmt
// CHECK:           func.call @lookup({{.*}}) {{.*}}vd.pure = 4
func.func @pure(%A: memref<8xi64>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = func.call @declared(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = llvm.call @constant(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = func.call @lookup(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  return
}

// CHECK-LABEL: func @impure
// CHECK-NOT:     polly.scop
// CHECK-NOT:     vd.pure
func.func @impure(%A: memref<8xi64>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = func.call @undeclared(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = llvm.call @may_not_return(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = func.call @reads_state(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xi64>
    %y = func.call @recursive(%x) : (i64) -> i64
    affine.store %y, %A[%i] : memref<8xi64>
  }
  return
}
