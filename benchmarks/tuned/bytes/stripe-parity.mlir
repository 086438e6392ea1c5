// The XOR parity block of a RAID stripe.
//
// large: length=1048576 disks=5
// small: length=4096 disks=5
// inputs: data=integers(0,256)
!data = memref<?x?xi8> // disks, length
!parity = memref<?xi8> // length

func.func @stripe_parity(%length: index, %disks: index, %data: !data, %parity: !parity) {
  %c0_i8 = arith.constant 0 : i8
  affine.for %i = 0 to %length {
    %value_out = affine.for %d = 0 to %disks iter_args(%value_in = %c0_i8) -> (i8) {
      %data_di = affine.load %data[%d, %i] : !data
      %value_in_i32 = arith.extui %value_in : i8 to i32
      %data_di_i32 = arith.extui %data_di : i8 to i32
      %mixed = arith.xori %value_in_i32, %data_di_i32 : i32
      %value_next = arith.trunci %mixed : i32 to i8
      affine.yield %value_next : i8
    }
    affine.store %value_out, %parity[%i] : !parity
  }
  return
}
