// RUN: xdsl-opt -f vd -p vd-optimize %s | filecheck %s
// RUN: xdsl-opt -f vd -p vd-optimize,pixel-to-arith,vd-lower-to-llvm %s | filecheck %s --check-prefix LLVM

// Ops with the trait `Elementwise` are vectorised, and are lowered afterwards.
// CHECK-LABEL: func.func @blend
// CHECK:         %[[N:.*]] = pixel.invert %[[X:.*]] : vector<[[LANES:[0-9]+]]xi8>
// CHECK:         %[[S:.*]] = pixel.add %[[N]], %{{.*}} : vector<[[LANES]]xi8>
// CHECK:         pixel.brightest %[[S]], %[[X]] : vector<[[LANES]]xi8>
// LLVM-LABEL: llvm.func @blend
// LLVM:          llvm.xor {{.*}} : vector<{{[0-9]+}}xi8>
func.func @blend(%n: index, %image: memref<?xi8>, %glow: memref<?xi8>, %output: memref<?xi8>) {
  affine.for %i = 0 to %n {
    %x = affine.load %image[%i] : memref<?xi8>
    %y = affine.load %glow[%i] : memref<?xi8>
    %negative = pixel.invert %x : i8
    %sum = pixel.add %negative, %y : i8
    %result = pixel.brightest %sum, %x : i8
    affine.store %result, %output[%i] : memref<?xi8>
  }
  return
}

// An op that is only pure stays scalar.
// CHECK-LABEL: func.func @darken
// CHECK-NOT:     pixel.yield {{.*}} vector
// CHECK:         pixel.on_negative %{{.*}} : i8
// CHECK-NOT:     pixel.yield {{.*}} vector
func.func @darken(%n: index, %amount: i8, %image: memref<?xi8>, %output: memref<?xi8>) {
  affine.for %i = 0 to %n {
    %x = affine.load %image[%i] : memref<?xi8>
    %result = pixel.on_negative %x : i8 {
    ^body(%negative: i8):
      %sum = pixel.add %negative, %amount : i8
      pixel.yield %sum : i8
    }
    affine.store %result, %output[%i] : memref<?xi8>
  }
  return
}
