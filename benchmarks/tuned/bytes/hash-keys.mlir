// The 32-bit FNV-1a hash of each fixed-length key.
//
// large: keys=150000 length=24
// small: keys=1000 length=24
// inputs: key=integers(32,127)
!key = memref<?x?xi8> // keys, length
!out = memref<?xi32> // keys

func.func @hash_keys(%keys: index, %length: index, %key: !key, %out: !out) {
  %c0x811c9dc5_i32 = arith.constant -2128831035 : i32
  %c0x1000193_i32 = arith.constant 16777619 : i32
  affine.for %i = 0 to %keys {
    %hash_out = affine.for %j = 0 to %length iter_args(%hash_in = %c0x811c9dc5_i32) -> (i32) {
      %key_ij = affine.load %key[%i, %j] : !key
      %key_ij_i32 = arith.extui %key_ij : i8 to i32
      %hash_next = arith.xori %hash_in, %key_ij_i32 : i32
      %hash_next_2 = arith.muli %hash_next, %c0x1000193_i32 : i32
      affine.yield %hash_next_2 : i32
    }
    affine.store %hash_out, %out[%i] : !out
  }
  return
}
