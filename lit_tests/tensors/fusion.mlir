// RUN: vd-opt -p vd-bufferize %s | filecheck %s

#all = affine_map<(i, j) -> (i, j)>
!matrix = tensor<8x8xf32>

// CHECK: memref.global "private" constant @[[WEIGHTS:.*]] : memref<3x2xi32> = dense<{{\[}}[1, 4], [2, 5], [3, 6]]>

// CHECK-LABEL: @elementwise_chain_is_one_nest
// CHECK:       linalg.generic {{.*}} ins(%x, %bias : memref<8x8xf32>, memref<8xf32>)
// CHECK:         arith.addf
// CHECK-NEXT:    math.exp
// CHECK-NEXT:    arith.mulf
// CHECK-NOT:   linalg.generic
func.func @elementwise_chain_is_one_nest(%x: !matrix, %bias: tensor<8xf32>) -> !matrix {
  %empty = tensor.empty() : !matrix
  %half = arith.constant dense<0.5> : !matrix
  %rows = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%empty : !matrix) dimensions = [0]
  %sum = arith.addf %x, %rows : !matrix
  %exp = math.exp %sum : !matrix
  %result = arith.mulf %exp, %half : !matrix
  return %result : !matrix
}

// CHECK-LABEL: @matmul_takes_transpose_but_no_arithmetic
// CHECK:       linalg.generic {{.*}} ins(%x : memref<8x8xf32>) outs(%[[EXP:.*]] : memref<8x8xf32>)
// CHECK:         math.exp
// CHECK:       linalg.generic {{.*}} -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, {{.*}} ins(%[[EXP]], %w :
func.func @matmul_takes_transpose_but_no_arithmetic(%x: !matrix, %w: !matrix, %c: !matrix) -> !matrix {
  %empty = tensor.empty() : !matrix
  %exp = math.exp %x : !matrix
  %wt = linalg.transpose ins(%w : !matrix) outs(%empty : !matrix) permutation = [1, 0]
  %result = linalg.matmul ins(%exp, %wt : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %result : !matrix
}

// CHECK-LABEL: @only_cheap_producer_is_repeated
// CHECK:       arith.negf
// CHECK-NEXT:  math.exp
// CHECK-NOT:   math.exp
// CHECK:       arith.negf
// CHECK-NOT:   math.exp
func.func @only_cheap_producer_is_repeated(%x: !matrix) -> (!matrix, !matrix) {
  %cheap = arith.negf %x : !matrix
  %costly = math.exp %cheap : !matrix
  %first = math.absf %costly : !matrix
  %second = arith.addf %costly, %cheap : !matrix
  return %first, %second : !matrix, !matrix
}

// CHECK-LABEL: @constant_is_transposed_once
// CHECK:       memref.get_global @[[WEIGHTS]]
// CHECK-NOT:   linalg.generic
func.func @constant_is_transposed_once() -> tensor<3x2xi32> {
  %flat = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %w = tensor.expand_shape %flat [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %empty = tensor.empty() : tensor<3x2xi32>
  %wt = linalg.transpose ins(%w : tensor<2x3xi32>) outs(%empty : tensor<3x2xi32>) permutation = [1, 0]
  return %wt : tensor<3x2xi32>
}

// CHECK-LABEL: @reshapes_do_not_separate_ops
// CHECK:       math.exp
// CHECK-NEXT:  math.sin
// CHECK-NEXT:  math.cos
func.func @reshapes_do_not_separate_ops(%x: tensor<1x64xf32>) -> tensor<64xf32> {
  %exp = math.exp %x : tensor<1x64xf32>
  %square = tensor.expand_shape %exp [[0], [1, 2]] output_shape [1, 8, 8] : tensor<1x64xf32> into tensor<1x8x8xf32>
  %sin = math.sin %square : tensor<1x8x8xf32>
  %empty = tensor.empty() : tensor<1x8x8xf32>
  %swapped = linalg.transpose ins(%sin : tensor<1x8x8xf32>) outs(%empty : tensor<1x8x8xf32>) permutation = [0, 2, 1]
  %flat = tensor.collapse_shape %swapped [[0, 1, 2]] : tensor<1x8x8xf32> into tensor<64xf32>
  %cos = math.cos %flat : tensor<64xf32>
  return %cos : tensor<64xf32>
}

// CHECK-LABEL: @neighbours_of_matmul_take_its_loops
// CHECK:       linalg.generic {{.*}} iterator_types = ["parallel", "parallel"]}
// CHECK:         math.sin
// CHECK:       linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]}
// CHECK:       linalg.generic {{.*}} iterator_types = ["parallel", "parallel"]}
// CHECK:         math.cos
func.func @neighbours_of_matmul_take_its_loops(%x: tensor<2x4x8xf32>, %w: !matrix, %c: !matrix) -> tensor<2x4x8xf32> {
  %sin = math.sin %x : tensor<2x4x8xf32>
  %rows = tensor.collapse_shape %sin [[0, 1], [2]] : tensor<2x4x8xf32> into !matrix
  %product = linalg.matmul ins(%rows, %w : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %batches = tensor.expand_shape %product [[0, 1], [2]] output_shape [2, 4, 8] : !matrix into tensor<2x4x8xf32>
  %cos = math.cos %batches : tensor<2x4x8xf32>
  return %cos : tensor<2x4x8xf32>
}

// CHECK-LABEL: @only_the_slice_is_computed
// CHECK:       %[[VIEW:.*]] = memref.subview %x[1, 0] [2, 8] [3, 1]
// CHECK:       linalg.generic {{.*}} ins(%[[VIEW]] :
// CHECK:         math.exp
// CHECK-NEXT:    math.sin
func.func @only_the_slice_is_computed(%x: !matrix) -> tensor<2x8xf32> {
  %exp = math.exp %x : !matrix
  %rows = tensor.extract_slice %exp[1, 0] [2, 8] [3, 1] : !matrix to tensor<2x8xf32>
  %sin = math.sin %rows : tensor<2x8xf32>
  return %sin : tensor<2x8xf32>
}

// CHECK-LABEL: @padding_is_a_condition_where_read_once
// CHECK:       scf.if
// CHECK-NEXT:    memref.load %x
// CHECK:       math.exp
// CHECK-NOT:   linalg.generic
func.func @padding_is_a_condition_where_read_once(%x: tensor<6xf32>, %zero: f32) -> tensor<8xf32> {
  %padded = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<6xf32> to tensor<8xf32>
  %exp = math.exp %padded : tensor<8xf32>
  return %exp : tensor<8xf32>
}

// CHECK-LABEL: @producer_writes_inside_padding_of_convolution
// CHECK:       %[[INSIDE:.*]] = memref.subview %{{.*}}[1, 0] [6, 2] [1, 1]
// CHECK:       linalg.generic {{.*}} outs(%[[INSIDE]] :
// CHECK:         math.exp
// CHECK-NOT:   scf.if
func.func @producer_writes_inside_padding_of_convolution(
    %x: tensor<1x6x2xf32>, %w: tensor<3x2x2xf32>, %zero: f32) -> tensor<1x6x2xf32> {
  %exp = math.exp %x : tensor<1x6x2xf32>
  %padded = tensor.pad %exp low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x6x2xf32> to tensor<1x8x2xf32>
  %result = linalg.conv_1d_nwc_wcf ins(%padded, %w : tensor<1x8x2xf32>, tensor<3x2x2xf32>)
    outs(%x : tensor<1x6x2xf32>) -> tensor<1x6x2xf32>
  return %result : tensor<1x6x2xf32>
}

// CHECK-LABEL: @each_reduction_fills_its_own_output
// CHECK:       linalg.yield %zero
// CHECK:       arith.addf
// CHECK:       linalg.yield %zero
// CHECK:       arith.maximumf
// CHECK-NOT:   linalg.copy
func.func @each_reduction_fills_its_own_output(%x: !matrix, %zero: f32) -> (tensor<8xf32>, tensor<8xf32>) {
  %zeros = tensor.splat %zero : tensor<8xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : !matrix) outs(%zeros : tensor<8xf32>) dimensions = [1]
  %maxima = linalg.reduce { arith.maximumf } ins(%x : !matrix) outs(%zeros : tensor<8xf32>) dimensions = [1]
  return %sums, %maxima : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @matmul_writes_transposed_rows
// CHECK:       linalg.generic {{.*}} -> (d1, d0, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
// CHECK-NOT:   linalg.generic
func.func @matmul_writes_transposed_rows(%x: tensor<2x8x8xf32>, %zero: f32) -> tensor<8x2x8xf32> {
  %zeros = tensor.splat %zero : tensor<2x8x8xf32>
  %product = linalg.batch_matmul ins(%x, %x : tensor<2x8x8xf32>, tensor<2x8x8xf32>)
    outs(%zeros : tensor<2x8x8xf32>) -> tensor<2x8x8xf32>
  %empty = tensor.empty() : tensor<8x2x8xf32>
  %result = linalg.transpose ins(%product : tensor<2x8x8xf32>) outs(%empty : tensor<8x2x8xf32>) permutation = [1, 0, 2]
  return %result : tensor<8x2x8xf32>
}

// CHECK-LABEL: @extracted_element_is_computed_alone
// CHECK-NEXT:  %[[X:.*]] = memref.load %x[%i, %i]
// CHECK-NEXT:  math.exp %[[X]] : f32
func.func @extracted_element_is_computed_alone(%x: !matrix, %i: index) -> f32 {
  %exp = math.exp %x : !matrix
  %element = tensor.extract %exp[%i, %i] : !matrix
  return %element : f32
}

// CHECK-LABEL: @ops_fuse_across_calls
// CHECK:       math.exp
// CHECK-NEXT:  arith.addf
// CHECK-NOT:   @exponentiate
func.func @ops_fuse_across_calls(%x: !matrix) -> !matrix {
  %exp = func.call @exponentiate(%x) : (!matrix) -> !matrix
  %sum = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x : !matrix) outs(%exp : !matrix) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    linalg.yield %c : f32
  } -> !matrix
  return %sum : !matrix
}

func.func private @exponentiate(%x: !matrix) -> !matrix {
  %exp = math.exp %x : !matrix
  return %exp : !matrix
}
