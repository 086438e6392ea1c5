// The 16 syndromes of each Reed-Solomon packet of 204 bytes, by Horner's rule with log tables.
//
// large: packets=1511
// small: packets=101
// inputs: received=integers(0,256) logarithm=integers(0,255) power=integers(1,256)
!received = memref<?x204xi8> // packets, 204
!logarithm = memref<256xi8> // 256
!power = memref<512xi8> // 512
!syndrome = memref<?x16xi8> // packets, 16

func.func @reed_solomon(%packets: index, %received: !received, %logarithm: !logarithm,
    %power: !power, %syndrome: !syndrome) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %p = 0 to %packets {
    affine.for %root = 0 to 16 {
      %value = affine.for %i = 0 to 204 iter_args(%value_in = %c0_i32) -> (i32) {
        %0 = arith.cmpi ne, %value_in, %c0_i32 : i32
        %value_2 = scf.if %0 -> (i32) {
          %1 = arith.index_cast %value_in : i32 to index
          %2 = memref.load %logarithm[%1] : !logarithm
          %3 = arith.extui %2 : i8 to i32
          %4 = arith.index_cast %3 : i32 to index
          %5 = arith.addi %4, %root : index
          %value_3 = memref.load %power[%5] : !power
          %value_4 = arith.extui %value_3 : i8 to i32
          scf.yield %value_4 : i32
        } else {
          scf.yield %value_in : i32
        }
        %6 = affine.load %received[%p, %i] : !received
        %7 = arith.extui %6 : i8 to i32
        %value_5 = arith.xori %value_2, %7 : i32
        affine.yield %value_5 : i32
      }
      %8 = arith.trunci %value : i32 to i8
      affine.store %8, %syndrome[%p, %root] : !syndrome
    }
  }
  return
}
