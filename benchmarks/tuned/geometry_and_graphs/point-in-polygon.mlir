// Tests each point against a polygon by counting the edges that a horizontal ray crosses.
//
// large: points=30000 corners=41
// small: points=1500 corners=41
!px = memref<?xf64> // points
!py = memref<?xf64> // points
!x = memref<?xf64> // corners
!y = memref<?xf64> // corners
!result = memref<?xi8> // points

func.func @point_in_polygon(%points: index, %corners: index, %px: !px, %py: !py, %x: !x, %y: !y,
    %result: !result) {
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %inside_slot = memref.alloca() : memref<i32>
  %j_slot = memref.alloca() : memref<index>
  affine.for %p = 0 to %points {
    memref.store %c0_i32, %inside_slot[] : memref<i32>
    %difference = arith.subi %corners, %c1 : index
    memref.store %difference, %j_slot[] : memref<index>
    affine.for %i = 0 to %corners {
      %y_i = affine.load %y[%i] : !y
      %py_p = affine.load %py[%p] : !py
      %is_greater = arith.cmpf ogt, %y_i, %py_p : f64
      %j = memref.load %j_slot[] : memref<index>
      %y_j = memref.load %y[%j] : !y
      %py_p_2 = affine.load %py[%p] : !py
      %is_greater_2 = arith.cmpf ogt, %y_j, %py_p_2 : f64
      %is_greater_i32 = arith.extui %is_greater : i1 to i32
      %is_greater_i32_2 = arith.extui %is_greater_2 : i1 to i32
      %differs = arith.cmpi ne, %is_greater_i32, %is_greater_i32_2 : i32
      %both = scf.if %differs -> (i1) {
        %px_p = affine.load %px[%p] : !px
        %j_2 = memref.load %j_slot[] : memref<index>
        %x_j = memref.load %x[%j_2] : !x
        %x_i = affine.load %x[%i] : !x
        %difference_2 = arith.subf %x_j, %x_i : f64
        %py_p_3 = affine.load %py[%p] : !py
        %y_i_2 = affine.load %y[%i] : !y
        %difference_3 = arith.subf %py_p_3, %y_i_2 : f64
        %product = arith.mulf %difference_2, %difference_3 : f64
        %j_3 = memref.load %j_slot[] : memref<index>
        %y_j_2 = memref.load %y[%j_3] : !y
        %y_i_3 = affine.load %y[%i] : !y
        %difference_4 = arith.subf %y_j_2, %y_i_3 : f64
        %quotient = arith.divf %product, %difference_4 : f64
        %x_i_2 = affine.load %x[%i] : !x
        %sum = arith.addf %quotient, %x_i_2 : f64
        %is_less = arith.cmpf olt, %px_p, %sum : f64
        scf.yield %is_less : i1
      } else {
        scf.yield %false : i1
      }
      scf.if %both {
        %inside = memref.load %inside_slot[] : memref<i32>
        %is_equal = arith.cmpi eq, %inside, %c0_i32 : i32
        %inside_next = arith.extui %is_equal : i1 to i32
        memref.store %inside_next, %inside_slot[] : memref<i32>
      }
      memref.store %i, %j_slot[] : memref<index>
    }
    %inside_2 = memref.load %inside_slot[] : memref<i32>
    %inside_i8 = arith.trunci %inside_2 : i32 to i8
    affine.store %inside_i8, %result[%p] : !result
  }
  return
}
