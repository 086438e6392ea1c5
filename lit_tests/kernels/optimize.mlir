// RUN: vd-opt -p vd-optimize %s | vd-opt | filecheck %s

// The loops of device code get no schedule, not even in a callee that the host also calls.
// Its shuffles and its calls are simplified.
module attributes {vd.device = "cuda"} {
  // CHECK-LABEL: func.func @clear(
  // CHECK:         gpu.launch blocks
  func.func @clear(%A: memref<1048576xf32>) {
    %zero = arith.constant 0.0 : f32
    affine.for %i = 0 to 1048576 {
      affine.store %zero, %A[%i] : memref<1048576xf32>
    }
    return
  }

  func.func @launch(%A: memref<1048576xf32>, %B: memref<4xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      func.call @clear(%A) : (memref<1048576xf32>) -> ()
      %x = vector.load %B[%c0] : memref<4xf32>, vector<4xf32>
      %reversed = vector.shuffle %x, %x [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
      %restored = vector.shuffle %reversed, %reversed [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
      %two = arith.constant dense<2.0> : vector<4xf32>
      %square = math.powf %restored, %two : vector<4xf32>
      vector.store %square, %B[%c0] : memref<4xf32>, vector<4xf32>
      gpu.terminator
    }
    return
  }
}

// CHECK-LABEL: gpu.func @launch_kernel0(
// CHECK:         %x = vector.load
// CHECK-NEXT:    %square = arith.mulf %x, %x
// CHECK-LABEL: func.func private @clear(
// CHECK-NOT:     gpu.launch
// CHECK:         scf.for
// CHECK-NEXT:      memref.store
