// Calibrates a sensor image: subtracts the dark frame and applies each pixel's gain.
//
// large: height=1536 width=2048
// small: height=45 width=60
// inputs: raw=integers(0,4096) dark=integers(40,90) gain=uniform(0.9,1.4)
!raw = memref<?x?xi16> // height, width
!dark = memref<?x?xi16> // height, width
!gain = memref<?x?xf32> // height, width
!out = memref<?x?xf32> // height, width

func.func @flat_field(%height: index, %width: index, %raw: !raw, %dark: !dark, %gain: !gain,
    %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %raw_yx = affine.load %raw[%y, %x] : !raw
      %dark_yx = affine.load %dark[%y, %x] : !dark
      %raw_yx_i32 = arith.extui %raw_yx : i16 to i32
      %dark_yx_i32 = arith.extui %dark_yx : i16 to i32
      %signal = arith.subi %raw_yx_i32, %dark_yx_i32 : i32
      %is_less = arith.cmpi slt, %signal, %c0_i32 : i32
      %signal_merged = scf.if %is_less -> (i32) {
        scf.yield %c0_i32 : i32
      } else {
        scf.yield %signal : i32
      }
      %gain_yx = affine.load %gain[%y, %x] : !gain
      %signal_merged_f32 = arith.sitofp %signal_merged : i32 to f32
      %out_new = arith.mulf %signal_merged_f32, %gain_yx : f32
      affine.store %out_new, %out[%y, %x] : !out
    }
  }
  return
}
