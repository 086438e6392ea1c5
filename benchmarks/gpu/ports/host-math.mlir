// Our math functions, for the ports' host code. The C library's results differ in the last bit.
func.func @host_exp(%x: f32) -> f32 {
  %result = math.exp %x : f32
  return %result : f32
}

func.func @host_pow(%x: f32, %y: f32) -> f32 {
  %result = math.powf %x, %y : f32
  return %result : f32
}
