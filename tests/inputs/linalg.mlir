func.func private @count(%A: memref<?xf32>) {
  %seven = arith.constant 7 : index
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%A : memref<?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %digit = arith.remui %i, %seven : index
    %whole = arith.index_cast %digit : index to i32
    %x = arith.sitofp %whole : i32 to f32
    linalg.yield %x : f32
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %in = memref.alloc(%c64) : memref<?xf32>
  call @count(%in) : (memref<?xf32>) -> ()
  %out = memref.alloc() : memref<8xf32>
  %two = arith.constant 2.0 : f32
  linalg.fill ins(%two : f32) outs(%out : memref<8xf32>)
  %A = memref.reinterpret_cast %in to offset: [0], sizes: [4, 4], strides: [4, 1] : memref<?xf32> to memref<4x4xf32>
  %B = memref.reinterpret_cast %in to offset: [0], sizes: [4, 2], strides: [2, 1] : memref<?xf32> to memref<4x2xf32>
  %C = memref.expand_shape %out [[0, 1]] output_shape [4, 2] : memref<8xf32> into memref<4x2xf32>
  %bytes = memref.alloca() : memref<4x4xi8>
  linalg.copy ins(%A : memref<4x4xf32>) outs(%bytes : memref<4x4xi8>)
  linalg.matmul ins(%bytes, %B : memref<4x4xi8>, memref<4x2xf32>) outs(%C : memref<4x2xf32>)
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%A, %B : memref<4x4xf32>, memref<4x2xf32>) outs(%C : memref<4x2xf32>)
  %0 = vector.load %out[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %0 : vector<8xf32>
  %image = memref.reinterpret_cast %in to offset: [0], sizes: [1, 4, 4, 2], strides: [32, 8, 2, 1] : memref<?xf32> to memref<1x4x4x2xf32>
  %filter = memref.reinterpret_cast %in to offset: [0], sizes: [2, 2, 2, 2], strides: [8, 4, 2, 1] : memref<?xf32> to memref<2x2x2x2xf32>
  %result = memref.expand_shape %out [[0, 1, 2, 3]] output_shape [1, 2, 2, 2] : memref<8xf32> into memref<1x2x2x2xf32>
  linalg.conv_2d_nhwc_hwcf {dilations = dense<[1, 2]> : tensor<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>} ins(%image, %filter : memref<1x4x4x2xf32>, memref<2x2x2x2xf32>) outs(%result : memref<1x2x2x2xf32>)
  %1 = vector.load %out[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %1 : vector<8xf32>
  %turned = memref.alloca() : memref<2x4xf32>
  linalg.transpose ins(%C : memref<4x2xf32>) outs(%turned : memref<2x4xf32>) permutation = [1, 0]
  %sums = memref.alloca() : memref<4xf32>
  linalg.fill ins(%two : f32) outs(%sums : memref<4xf32>)
  linalg.reduce ins(%turned : memref<2x4xf32>) outs(%sums : memref<4xf32>) dimensions = [0]
    (%x: f32, %total: f32) {
      %less = arith.subf %total, %x : f32
      %same = arith.negf %less : f32
      linalg.yield %same : f32
    }
  linalg.reduce { arith.subf } ins(%A : memref<4x4xf32>) outs(%sums : memref<4xf32>) dimensions = [1]
  linalg.broadcast ins(%sums : memref<4xf32>) outs(%C : memref<4x2xf32>) dimensions = [1]
  linalg.add ins(%C, %B : memref<4x2xf32>, memref<4x2xf32>) outs(%C : memref<4x2xf32>)
  %2 = vector.load %out[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %2 : vector<8xf32>
  memref.dealloc %in : memref<?xf32>
  memref.dealloc %out : memref<8xf32>
  return
}
