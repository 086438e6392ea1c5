// Adds a 16-bit voice to a mix bus with a Q8 gain, and saturates.
//
// large: n=2880000
// small: n=7001
// inputs: gain=181 bus=integers(-25000,25000) voice=integers(-25000,25000)
!voice = memref<?xi16> // n
!bus = memref<?xi16> // n

func.func @saturating_mix(%n: index, %gain: i32, %voice: !voice, %bus: !bus) {
  %c8_i32 = arith.constant 8 : i32
  %c32767_i32 = arith.constant 32767 : i32
  %cm32768_i32 = arith.constant -32768 : i32
  affine.for %i = 0 to %n {
    %bus_i = affine.load %bus[%i] : !bus
    %voice_i = affine.load %voice[%i] : !voice
    %voice_i_i32 = arith.extsi %voice_i : i16 to i32
    %product = arith.muli %voice_i_i32, %gain overflow<nsw> : i32
    %shifted = arith.shrsi %product, %c8_i32 : i32
    %bus_i_i32 = arith.extsi %bus_i : i16 to i32
    %sample = arith.addi %bus_i_i32, %shifted overflow<nsw> : i32
    %is_greater = arith.cmpi sgt, %sample, %c32767_i32 : i32
    %sample_merged_2 = scf.if %is_greater -> (i32) {
      scf.yield %c32767_i32 : i32
    } else {
      %is_less = arith.cmpi slt, %sample, %cm32768_i32 : i32
      %sample_merged = scf.if %is_less -> (i32) {
        scf.yield %cm32768_i32 : i32
      } else {
        scf.yield %sample : i32
      }
      scf.yield %sample_merged : i32
    }
    %sample_merged_i16 = arith.trunci %sample_merged_2 : i32 to i16
    affine.store %sample_merged_i16, %bus[%i] : !bus
  }
  return
}
