// y[i] += w[k] * x[i + k]: a sliding dot product.
func.func @correlate(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %taps {
      %weight = affine.load %w[%k] : memref<?xf32>
      %sample = affine.load %x[%i + %k] : memref<?xf32>
      %old = affine.load %y[%i] : memref<?xf32>
      %product = arith.mulf %weight, %sample : f32
      %new = arith.addf %old, %product : f32
      affine.store %new, %y[%i] : memref<?xf32>
    }
  }
  return
}
