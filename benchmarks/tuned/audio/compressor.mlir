// A compressor on interleaved 16-bit tracks: an envelope with attack and release sets each gain.
//
// large: samples=720007 tracks=22
// small: samples=331 tracks=22
// inputs: attack=0.2 release=0.002 knee=9000 in=integers(-30000,30000)
!in = memref<?x?xi16> // samples, tracks
!envelope = memref<?xf32> // tracks
!out = memref<?x?xi16> // samples, tracks

func.func @compressor(%samples: index, %tracks: index, %attack: f32, %release: f32, %knee: f32,
    %in: !in, %envelope: !envelope, %out: !out) {
  %c0_25_f32 = arith.constant 0.25 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %samples {
    affine.for %c = 0 to %tracks {
      %x = affine.load %in[%t, %c] : !in
      %x_2 = arith.sitofp %x : i16 to f32
      %level = affine.load %envelope[%c] : !envelope
      %0 = math.absf %x_2 : f32
      %1 = arith.cmpf ogt, %0, %level : f32
      %2 = arith.select %1, %attack, %release : f32
      %3 = math.absf %x_2 : f32
      %4 = arith.subf %3, %level : f32
      %5 = arith.mulf %2, %4 : f32
      %level_2 = arith.addf %level, %5 : f32
      affine.store %level_2, %envelope[%c] : !envelope
      %6 = arith.cmpf ogt, %level_2, %knee : f32
      %gain = scf.if %6 -> (f32) {
        %7 = arith.subf %level_2, %knee : f32
        %8 = arith.mulf %c0_25_f32, %7 : f32
        %9 = arith.addf %knee, %8 : f32
        %gain_2 = arith.divf %9, %level_2 : f32
        scf.yield %gain_2 : f32
      } else {
        scf.yield %c1_f32 : f32
      }
      %10 = arith.mulf %x_2, %gain : f32
      %11 = arith.fptosi %10 : f32 to i32
      %12 = arith.trunci %11 : i32 to i16
      affine.store %12, %out[%t, %c] : !out
    }
  }
  return
}
