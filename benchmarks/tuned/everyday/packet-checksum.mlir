// The ones' complement Internet checksum of each packet.
//
// large: packets=6000 words=730
// small: packets=20 words=730
// inputs: data=integers(0,65536)
!data = memref<?x?xi16> // packets, words
!checksum = memref<?xi16> // packets

func.func @packet_checksum(%packets: index, %words: index, %data: !data, %checksum: !checksum) {
  %c0_i32 = arith.constant 0 : i32
  %c16_i32 = arith.constant 16 : i32
  %c65535_i32 = arith.constant 65535 : i32
  %cm1_i32 = arith.constant -1 : i32
  affine.for %p = 0 to %packets {
    %total_out = affine.for %i = 0 to %words iter_args(%total_in = %c0_i32) -> (i32) {
      %data_pi = affine.load %data[%p, %i] : !data
      %data_pi_i32 = arith.extui %data_pi : i16 to i32
      %total_next = arith.addi %total_in, %data_pi_i32 : i32
      affine.yield %total_next : i32
    }
    %total_out_2 = scf.while (%total_in_2 = %total_out) : (i32) -> (i32) {
      %shifted = arith.shrui %total_in_2, %c16_i32 : i32
      %is_nonzero = arith.cmpi ne, %shifted, %c0_i32 : i32
      scf.condition(%is_nonzero) %total_in_2 : i32
    } do {
    ^body(%total: i32):
      %masked = arith.andi %total, %c65535_i32 : i32
      %shifted_2 = arith.shrui %total, %c16_i32 : i32
      %total_next_2 = arith.addi %masked, %shifted_2 : i32
      scf.yield %total_next_2 : i32
    }
    %mixed = arith.xori %total_out_2, %cm1_i32 : i32
    %checksum_new = arith.trunci %mixed : i32 to i16
    affine.store %checksum_new, %checksum[%p] : !checksum
  }
  return
}
