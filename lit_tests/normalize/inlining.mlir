// RUN: vd-opt -p vd-normalize %s | filecheck %s

// CHECK-NOT: @square
func.func private @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// CHECK: func.func private @negate
func.func private @negate(%x: f32) -> f32 {
  %y = arith.negf %x : f32
  return %y : f32
}

func.func private @recurse(%x: f32) -> f32 {
  %y = call @recurse(%x) : (f32) -> f32
  return %y : f32
}

func.func private @pinned(%x: f32) -> f32 attributes {no_inline} {
  return %x : f32
}

memref.global "private" @trace : memref<2xf32>

// A loop that stores is optimised where it is.
func.func private @looping(%x: f32) -> f32 {
  %A = memref.get_global @trace : memref<2xf32>
  affine.for %i = 0 to 2 {
    affine.store %x, %A[%i] : memref<2xf32>
  }
  return %x : f32
}

llvm.func @fill(!llvm.ptr)

func.func private @on_stack(%x: f32) -> f32 {
  %one = arith.constant 1 : i64
  %slot = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  llvm.call @fill(%slot) : (!llvm.ptr) -> ()
  return %x : f32
}

// CHECK-LABEL: @caller
// CHECK:         func.call @negate
// CHECK:         scf.for
// CHECK-NEXT:      %[[SQUARE:.*]] = arith.mulf %s, %s
// CHECK-NEXT:      %[[NEGATED:.*]] = arith.negf %[[SQUARE]]
// CHECK-NEXT:      func.call @recurse(%[[NEGATED]])
// CHECK-NEXT:      func.call @pinned
// CHECK-NEXT:      func.call @looping
// CHECK-NEXT:      func.call @on_stack
func.func @caller(%x: f32) -> f32 {
  %first = call @negate(%x) : (f32) -> f32
  %last = affine.for %i = 0 to 8 iter_args(%s = %first) -> f32 {
    %0 = func.call @square(%s) : (f32) -> f32
    %1 = func.call @negate(%0) : (f32) -> f32
    %2 = func.call @recurse(%1) : (f32) -> f32
    %3 = func.call @pinned(%2) : (f32) -> f32
    %4 = func.call @looping(%3) : (f32) -> f32
    %5 = func.call @on_stack(%4) : (f32) -> f32
    affine.yield %5 : f32
  }
  return %last : f32
}

// The scalar becomes an SSA value, and the loop is inlined with it.
func.func @power(%x: f32, %n: index) -> f32 {
  %s = memref.alloca() : memref<f32>
  affine.store %x, %s[] : memref<f32>
  affine.for %k = 0 to %n {
    %old = affine.load %s[] : memref<f32>
    %new = arith.mulf %old, %x : f32
    affine.store %new, %s[] : memref<f32>
  }
  %y = affine.load %s[] : memref<f32>
  return %y : f32
}

llvm.func @safe_divide(%a: i32, %b: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %is_zero = llvm.icmp "eq" %b, %zero : i32
  llvm.cond_br %is_zero, ^end(%a : i32), ^divide
^divide:
  %q = llvm.udiv %a, %b : i32
  llvm.br ^end(%q : i32)
^end(%r: i32):
  llvm.return %r : i32
}

// The linker may replace this definition.
llvm.func weak @hook(%a: i32) -> i32 {
  llvm.return %a : i32
}

func.func @spin(%a: i32) -> i32 {
  cf.br ^again
^again:
  cf.br ^again
}

// CHECK-LABEL: @forms
// CHECK:         scf.for
// CHECK:           scf.for
// CHECK-NEXT:        arith.mulf
// CHECK:           %[[IS_ZERO:.*]] = arith.cmpi eq
// CHECK:           scf.if
// CHECK-NEXT:        arith.divui
// CHECK:           llvm.call @hook
// CHECK-NEXT:      func.call @spin
func.func @forms(%A: memref<8xf32>, %B: memref<8xi32>, %n: index, %a: i32) {
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<8xf32>
    %y = func.call @power(%x, %n) : (f32, index) -> f32
    affine.store %y, %A[%i] : memref<8xf32>
    %b = affine.load %B[%i] : memref<8xi32>
    %q = llvm.call @safe_divide(%a, %b) : (i32, i32) -> i32
    %h = llvm.call @hook(%q) : (i32) -> i32
    %s = func.call @spin(%h) : (i32) -> i32
    affine.store %s, %B[%i] : memref<8xi32>
  }
  return
}
