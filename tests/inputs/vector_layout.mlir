func.func private @rows(%m: vector<3x4xi32>, %i: index) -> vector<3x4xi32> {
  %corner = vector.extract %m[2, %i] : i32 from vector<3x4xi32>
  %row = vector.extract %m[1] : vector<4xi32> from vector<3x4xi32>
  %0 = vector.insert %corner, %m[0, %i] : i32 into vector<3x4xi32>
  %1 = vector.insert %row, %0[2] : vector<4xi32> into vector<3x4xi32>
  return %1 : vector<3x4xi32>
}
func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %steps = vector.step : vector<24xindex>
  %line = arith.index_cast %steps : vector<24xindex> to vector<24xi32>
  %cube = vector.shape_cast %line : vector<24xi32> to vector<2x3x4xi32>
  %turned = vector.transpose %cube, [2, 0, 1] : vector<2x3x4xi32> to vector<4x2x3xi32>
  vector.print %turned : vector<4x2x3xi32>
  %slab = vector.extract_strided_slice %cube {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3x4xi32> to vector<2x2x4xi32>
  vector.print %slab : vector<2x2x4xi32>
  %patch = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %patched = vector.insert_strided_slice %patch, %cube {offsets = [1, 1, 2], strides = [1, 1]} : vector<2x2xi32> into vector<2x3x4xi32>
  vector.print %patched : vector<2x3x4xi32>
  %face = vector.extract %patched[1] : vector<3x4xi32> from vector<2x3x4xi32>
  %edited = call @rows(%face, %c3) : (vector<3x4xi32>, index) -> vector<3x4xi32>
  vector.print %edited : vector<3x4xi32>
  %zipped = vector.interleave %face, %edited : vector<3x4xi32> -> vector<3x8xi32>
  vector.print %zipped : vector<3x8xi32>
  %even, %odd = vector.deinterleave %face : vector<3x4xi32> -> vector<3x2xi32>
  %mixed = vector.shuffle %even, %patch [4, 0, 3, 2] : vector<3x2xi32>, vector<2x2xi32>
  vector.print %mixed : vector<4x2xi32>
  vector.print %odd : vector<3x2xi32>
  %column = arith.constant dense<[[7], [8]]> : vector<2x1xi32>
  %spread = vector.broadcast %column : vector<2x1xi32> to vector<2x2x3xi32>
  vector.print %spread : vector<2x2x3xi32>
  %halves = vector.bitcast %patch : vector<2x2xi32> to vector<2x4xi16>
  vector.print %halves : vector<2x4xi16>
  %dynamic = vector.create_mask %c2, %c3 : vector<3x4xi1>
  %static = vector.constant_mask [1, 2] : vector<3x4xi1>
  %difference = arith.xori %dynamic, %static : vector<3x4xi1>
  vector.print %difference : vector<3x4xi1>
  %e:4 = vector.to_elements %patch : vector<2x2xi32>
  %reversed = vector.from_elements %e#3, %e#2, %e#1, %e#0 : vector<2x2xi32>
  vector.print %reversed : vector<2x2xi32>
  %point = vector.broadcast %e#1 : i32 to vector<i32>
  %same = vector.extract %point[] : i32 from vector<i32>
  vector.print %same : i32
  return
}
