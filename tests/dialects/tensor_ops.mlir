// Each op on tensors, in each of its forms. The named `linalg` ops come from their table instead.
!t = tensor<4x4xf32>
!v = tensor<4xf32>
!d = tensor<?x4xf32>
!i = tensor<4x4xi32>
!m = memref<4x4xf32>
#transposed = affine_map<(m, n, k) -> (k, m)>
#right = affine_map<(m, n, k) -> (k, n)>
#result = affine_map<(m, n, k) -> (m, n)>
#identity = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @tensors(%t: !t, %d: !d, %v: !v, %x: f32, %n: index, %shape: tensor<2xindex>, %one: tensor<1x1xf32>, %bytes: tensor<4xui8>) {
  %0 = tensor.empty(%n) {tag} : !d
  %1 = tensor.cast %t : !t to !d
  %2 = tensor.dim %d, %n : !d
  %3 = tensor.rank %d : !d
  %4 = tensor.concat dim(0) %t, %d : (!t, !d) -> !d
  %5 = tensor.collapse_shape %d [[0, 1]] : !d into tensor<?xf32>
  %6 = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
  %7 = tensor.expand_shape %d [[0, 1], [2]] output_shape [%n, 2, 4] : !d into tensor<?x2x4xf32>
  %8 = tensor.expand_shape %6 [] output_shape [1, 1] : tensor<f32> into tensor<1x1xf32>
  %9 = tensor.extract_slice %d[%n, 1] [%n, 2] [1, 2] : !d to tensor<?x2xf32>
  %10 = tensor.extract_slice %t[3, 0] [1, 4] [1, 1] {tag} : !t to !v
  %11 = tensor.insert_slice %v into %t[0, %n] [4, 1] [1, 1] : !v into !t
  %12 = tensor.extract %t[%n, %n] : !t
  %13 = tensor.extract %6[] : tensor<f32>
  %14 = tensor.insert %x into %t[%n, %n] : !t
  %15 = tensor.from_elements %x, %x : tensor<2x1xf32>
  %16 = tensor.from_elements %x : tensor<f32>
  %17 = tensor.splat %x[%n] : !d
  %18 = tensor.splat %x : !t
  %19 = tensor.reshape %t(%shape) {tag} : (!t, tensor<2xindex>) -> tensor<?x?xf32>
  %20 = tensor.bitcast %bytes : tensor<4xui8> to tensor<4xi8>
  %21 = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {tag} : !d
  %22 = tensor.pad %t nofold low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : !t to tensor<9x7xf32>
  %23 = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : !v
  %24 = tensor.extract_slice %t[3, 0] [4, 0] [-1, 1] : !t to tensor<4x0xf32>
  return
}

func.func @buffers(%t: !t, %d: !d, %m: !m, %n: index, %strided: memref<4x4xf32, strided<[?, ?], offset: ?>>) {
  %0 = bufferization.alloc_tensor(%n) : !d
  %1 = bufferization.alloc_tensor() copy(%t) {memory_space = 0 : i64} : !t
  %2 = bufferization.to_tensor %m restrict writable : !m to !t
  %3 = bufferization.to_tensor %strided : memref<4x4xf32, strided<[?, ?], offset: ?>> to !t
  %4 = bufferization.to_buffer %t read_only {tag} : !t to !m
  %5 = bufferization.clone %m : !m to !m
  %6 = bufferization.clone %m : !m to memref<?x4xf32>
  %7 = bufferization.materialize_in_destination %t in %1 : (!t, !t) -> !t
  %8 = bufferization.materialize_in_destination %t in %d : (!t, !d) -> !d
  bufferization.materialize_in_destination %t in restrict writable %m : (!t, !m) -> ()
  bufferization.dealloc_tensor %0 : !d
  linalg.softmax dimension(0) ins(%m : !m) outs(%m : !m)
  %9 = linalg.softmax {tag} dimension(1) ins(%d : !d) outs(%d : !d) -> !d
  return
}

func.func @arithmetic(%t: !t, %i: !i, %d: !d, %flag: i1) {
  %0 = arith.addf %d, %d fastmath<fast> : !d
  %1 = arith.cmpf olt, %t, %t : !t
  %2 = arith.cmpi slt, %i, %i : !i
  %3 = arith.select %1, %t, %t : tensor<4x4xi1>, !t
  %4 = arith.select %flag, %t, %t : !t
  %5 = arith.extsi %i : !i to tensor<4x4xi64>
  %6 = arith.extui %2 : tensor<4x4xi1> to !i
  %7 = arith.trunci %i : !i to tensor<4x4xi8>
  %8 = arith.sitofp %i : !i to !t
  %9 = arith.uitofp %i : !i to !t
  %10 = arith.fptosi %t : !t to !i
  %11 = arith.fptoui %t : !t to !i
  %12 = arith.index_cast %i : !i to tensor<4x4xindex>
  %13 = arith.index_castui %12 : tensor<4x4xindex> to !i
  %14 = arith.extf %d : !d to tensor<?x4xf64>
  %15 = arith.truncf %t : !t to tensor<4x4xbf16>
  %16 = arith.bitcast %t : !t to !i
  %17 = arith.negf %t : !t
  %18 = arith.remf %t, %t : !t
  %19 = arith.shrsi %i, %i exact : !i
  %20 = arith.ceildivsi %i, %i : !i
  %21:2 = arith.mului_extended %i, %i : !i
  %22:2 = arith.addui_extended %i, %i : !i, tensor<4x4xi1>
  %23 = math.exp %d : !d
  %24 = math.fma %t, %t, %t : !t
  %25 = math.fpowi %t, %i : !t, !i
  %26 = math.isnan %t : !t
  %27 = math.ctlz %i : !i
  %28 = math.clampf %t to [%t, %t] : !t
  %29:2 = math.sincos %t : !t
  %30 = math.ipowi %i, %i : !i
  %31 = arith.constant dense<[1.0, -0.0]> : tensor<2xf32>
  return
}

func.func @structured(%t: !t, %v: !v, %i: !i, %m: !m, %x: f32, %c: tensor<4x4xi1>, %w: tensor<4xf64>) -> (!t, !t, !t, !t, !v, !v, !v, tensor<4xf64>, !t, !t, !t, !t, !t, !t, !t, !t, !t, !v) {
  %0 = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } ins(%t, %t : !t, !t) outs(%t : !t)
  %1 = linalg.map { arith.sitofp } ins(%i : !i) outs(%t : !t)
  %2 = linalg.map ins(%t : !t) outs(%t : !t) (%a: f32, %b: f32) {
    %row = linalg.index 0 : index
    %element = tensor.extract %v[%row] : !v
    %sum = arith.addf %a, %element : f32
    linalg.yield %sum : f32
  }
  %3 = linalg.map outs(%t : !t) (%b: f32) {
    linalg.yield %x : f32
  }
  %4 = linalg.reduce { arith.subf } ins(%t : !t) outs(%v : !v) dimensions = [0]
  %5:2 = linalg.reduce ins(%t, %t : !t, !t) outs(%v, %v : !v, !v) dimensions = [1] (%a: f32, %b: f32, %p: f32, %q: f32) {
    %sum = arith.addf %a, %p : f32
    %maximum = arith.maximumf %b, %q : f32
    linalg.yield %sum, %maximum : f32, f32
  }
  %6 = linalg.reduce ins(%t : !t) outs(%w : tensor<4xf64>) dimensions = [1] (%a: f32, %p: f64) {
    %wide = arith.extf %a : f32 to f64
    %sum = arith.addf %wide, %p : f64
    linalg.yield %sum : f64
  }
  %7 = linalg.transpose ins(%t : !t) outs(%t : !t) permutation = [1, 0]
  %8 = linalg.broadcast ins(%v : !v) outs(%t : !t) dimensions = [1]
  %9 = linalg.matmul indexing_maps = [#transposed, #right, #result] {cast = #linalg.type_fn<cast_unsigned>} ins(%i, %i : !i, !i) outs(%t : !t) -> !t
  %10 = linalg.contract indexing_maps = [#transposed, #right, #result] ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  %11 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  %12 = linalg.elementwise kind=#linalg.elementwise_kind<tanh> indexing_maps = [#row, #identity] ins(%v : !v) outs(%t : !t) -> !t
  %13 = linalg.elementwise kind=#linalg.elementwise_kind<select> ins(%c, %t, %t : tensor<4x4xi1>, !t, !t) outs(%t : !t) -> !t
  %14 = linalg.copy ins(%x : f32) outs(%t : !t) -> !t
  %15:2 = linalg.generic {indexing_maps = [#identity, #row], iterator_types = ["parallel", "reduction"]} outs(%t, %v : !t, !v) attrs = {tag} {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %b, %a : f32, f32
  } -> (!t, !v)
  linalg.map { math.exp } ins(%m : !m) outs(%m : !m)
  return %0, %1, %2, %3, %4, %5#0, %5#1, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15#0, %15#1 : !t, !t, !t, !t, !v, !v, !v, tensor<4xf64>, !t, !t, !t, !t, !t, !t, !t, !t, !t, !v
}
