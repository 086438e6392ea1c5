// The curl of a 2D velocity field at the interior points, by central differences.
//
// large: rows=721 columns=1440
// small: rows=37 columns=66
// inputs: dx=0.25 dy=0.25 u=uniform(-20,20) v=uniform(-20,20)
!u = memref<?x?xf32> // rows, columns
!v = memref<?x?xf32> // rows, columns
!curl = memref<?x?xf32> // rows, columns

func.func @vorticity(%rows: index, %columns: index, %dx: f32, %dy: f32, %u: !u, %v: !v,
    %curl: !curl) {
  %c2_f32 = arith.constant 2.0 : f32
  affine.for %i = 1 to affine_map<()[rows] -> (rows - 1)>()[%rows] {
    affine.for %j = 1 to affine_map<()[columns] -> (columns - 1)>()[%columns] {
      %v_value = affine.load %v[%i, %j + 1] : !v
      %v_value_2 = affine.load %v[%i, %j - 1] : !v
      %difference = arith.subf %v_value, %v_value_2 : f32
      %product = arith.mulf %c2_f32, %dx : f32
      %quotient = arith.divf %difference, %product : f32
      %u_value = affine.load %u[%i + 1, %j] : !u
      %u_value_2 = affine.load %u[%i - 1, %j] : !u
      %difference_2 = arith.subf %u_value, %u_value_2 : f32
      %product_2 = arith.mulf %c2_f32, %dy : f32
      %quotient_2 = arith.divf %difference_2, %product_2 : f32
      %curl_new = arith.subf %quotient, %quotient_2 : f32
      affine.store %curl_new, %curl[%i, %j] : !curl
    }
  }
  return
}
