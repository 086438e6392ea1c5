// Flips an 8-bit plane from left to right, in place.
//
// large: height=2160 width=3840
// small: height=120 width=214
// inputs: plane=integers(0,256)
!plane = memref<?x?xi8> // height, width

func.func @mirror_rows(%height: index, %width: index, %plane: !plane) {
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %y = 0 to %height {
    %quotient = arith.divsi %width, %c2 : index
    scf.for %x = %c0 to %quotient step %c1 {
      %left = memref.load %plane[%y, %x] : !plane
      %difference = arith.subi %width, %c1 : index
      %difference_2 = arith.subi %difference, %x : index
      %plane_new = memref.load %plane[%y, %difference_2] : !plane
      memref.store %plane_new, %plane[%y, %x] : !plane
      %difference_3 = arith.subi %width, %c1 : index
      %difference_4 = arith.subi %difference_3, %x : index
      memref.store %left, %plane[%y, %difference_4] : !plane
    }
  }
  return
}
