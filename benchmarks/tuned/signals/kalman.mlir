// A Kalman filter of position and velocity for each track, from noisy readings of the position.
//
// large: tracks=1501 readings=2003
// small: tracks=21 readings=111
// inputs: dt=0.1 drive=0.05 noise=uniform(0.1,1) z=uniform(-1,1)
!noise = memref<?xf32> // tracks
!z = memref<?x?xf32> // tracks, readings
!state = memref<?x?x2xf32> // tracks, readings, 2

func.func @kalman(%tracks: index, %readings: index, %dt: f32, %drive: f32, %noise: !noise, %z: !z,
    %state: !state) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c2_f32 = arith.constant 2.0 : f32
  affine.for %k = 0 to %tracks {
    %x, %pxx, %pxv, %pvv, %v = affine.for %t = 0 to %readings iter_args(%x_in = %c0_f32, %pxx_in = %c1_f32, %pxv_in = %c0_f32, %pvv_in = %c1_f32, %v_in = %c0_f32) -> (f32, f32, f32, f32, f32) {
      %0 = arith.mulf %dt, %v_in : f32
      %x_2 = arith.addf %x_in, %0 : f32
      %1 = arith.mulf %c2_f32, %pxv_in : f32
      %2 = arith.mulf %dt, %pvv_in : f32
      %3 = arith.addf %1, %2 : f32
      %4 = arith.mulf %dt, %3 : f32
      %pxx_2 = arith.addf %pxx_in, %4 : f32
      %5 = arith.mulf %dt, %pvv_in : f32
      %pxv_2 = arith.addf %pxv_in, %5 : f32
      %pvv_2 = arith.addf %pvv_in, %drive : f32
      %6 = affine.load %z[%k, %t] : !z
      %surprise = arith.subf %6, %x_2 : f32
      %7 = affine.load %noise[%k] : !noise
      %spread = arith.addf %pxx_2, %7 : f32
      %gx = arith.divf %pxx_2, %spread : f32
      %gv = arith.divf %pxv_2, %spread : f32
      %8 = arith.mulf %gx, %surprise : f32
      %x_3 = arith.addf %x_2, %8 : f32
      %9 = arith.mulf %gv, %surprise : f32
      %v_2 = arith.addf %v_in, %9 : f32
      %10 = arith.mulf %gv, %pxv_2 : f32
      %pvv_3 = arith.subf %pvv_2, %10 : f32
      %11 = arith.subf %c1_f32, %gx : f32
      %pxv_3 = arith.mulf %pxv_2, %11 : f32
      %12 = arith.subf %c1_f32, %gx : f32
      %pxx_3 = arith.mulf %pxx_2, %12 : f32
      affine.store %x_3, %state[%k, %t, 0] : !state
      affine.store %v_2, %state[%k, %t, 1] : !state
      affine.yield %x_3, %pxx_3, %pxv_3, %pvv_3, %v_2 : f32, f32, f32, f32, f32
    }
  }
  return
}
