// Unmasks a WebSocket payload in place with its four-byte key.
//
// large: n=4000037
// small: n=16381
// inputs: key=integers(1,256) payload=integers(0,256)
!key = memref<4xi8> // 4
!payload = memref<?xi8> // n

func.func @websocket_unmask(%n: index, %key: !key, %payload: !payload) {
  %c4 = arith.constant 4 : index
  affine.for %i = 0 to %n {
    %remainder = arith.remsi %i, %c4 : index
    %key_value = memref.load %key[%remainder] : !key
    %payload_i = affine.load %payload[%i] : !payload
    %payload_i_i32 = arith.extui %payload_i : i8 to i32
    %key_value_i32 = arith.extui %key_value : i8 to i32
    %mixed = arith.xori %payload_i_i32, %key_value_i32 : i32
    %payload_new = arith.trunci %mixed : i32 to i8
    affine.store %payload_new, %payload[%i] : !payload
  }
  return
}
