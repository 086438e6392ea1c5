// A GenX kernel that stores a constant which no one immediate can hold.
func.func @ramp(%out: !llvm.ptr<1>) attributes {genx.kernel} {
  %ramp = arith.constant dense<[-16, -12, -8, -4, 0, 4, 8, 12]> : vector<8xi32>
  llvm.store %ramp, %out : vector<8xi32>, !llvm.ptr<1>
  return
}
