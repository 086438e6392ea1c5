// A table-driven CRC-32 of a buffer.
//
// large: n=2097152
// small: n=30000
// inputs: data=integers(0,256) table=integers(0,4294967296)
!data = memref<?xi8> // n
!table = memref<256xi32> // 256
!result = memref<1xi32> // 1

func.func @crc32(%n: index, %data: !data, %table: !table, %result: !result) {
  %c0xffffffff_i32 = arith.constant -1 : i32
  %c255_i32 = arith.constant 255 : i32
  %c8_i32 = arith.constant 8 : i32
  %cm1_i32 = arith.constant -1 : i32
  %crc_slot = memref.alloca() : memref<i32>
  memref.store %c0xffffffff_i32, %crc_slot[] : memref<i32>
  affine.for %i = 0 to %n {
    %crc = memref.load %crc_slot[] : memref<i32>
    %data_i = affine.load %data[%i] : !data
    %data_i_i32 = arith.extui %data_i : i8 to i32
    %mixed = arith.xori %crc, %data_i_i32 : i32
    %masked = arith.andi %mixed, %c255_i32 : i32
    %masked_i64 = arith.extui %masked : i32 to i64
    %masked_index = arith.index_cast %masked_i64 : i64 to index
    %table_value = memref.load %table[%masked_index] : !table
    %crc_2 = memref.load %crc_slot[] : memref<i32>
    %shifted = arith.shrui %crc_2, %c8_i32 : i32
    %crc_next = arith.xori %table_value, %shifted : i32
    memref.store %crc_next, %crc_slot[] : memref<i32>
  }
  %crc_3 = memref.load %crc_slot[] : memref<i32>
  %result_new = arith.xori %crc_3, %cm1_i32 : i32
  affine.store %result_new, %result[0] : !result
  return
}
