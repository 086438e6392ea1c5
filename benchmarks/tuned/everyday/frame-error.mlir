// The mean squared error between a source frame and its decoded copy, for PSNR.
//
// large: height=2160 width=3840
// small: height=90 width=160
// inputs: source=integers(0,256) decoded=integers(0,256)
!source = memref<?x?xi8> // height, width
!decoded = memref<?x?xi8> // height, width
!mse = memref<1xf64> // 1

func.func @frame_error(%height: index, %width: index, %source: !source, %decoded: !decoded,
    %mse: !mse) {
  %c0_i64 = arith.constant 0 : i64
  %total_out_2 = affine.for %y = 0 to %height iter_args(%total_in = %c0_i64) -> (i64) {
    %total_out = affine.for %x = 0 to %width iter_args(%total_in_2 = %total_in) -> (i64) {
      %source_yx = affine.load %source[%y, %x] : !source
      %decoded_yx = affine.load %decoded[%y, %x] : !decoded
      %source_yx_i32 = arith.extui %source_yx : i8 to i32
      %decoded_yx_i32 = arith.extui %decoded_yx : i8 to i32
      %error = arith.subi %source_yx_i32, %decoded_yx_i32 overflow<nsw> : i32
      %product = arith.muli %error, %error overflow<nsw> : i32
      %product_i64 = arith.extsi %product : i32 to i64
      %total_next = arith.addi %total_in_2, %product_i64 : i64
      affine.yield %total_next : i64
    }
    affine.yield %total_out : i64
  }
  %total_out_f64 = arith.uitofp %total_out_2 : i64 to f64
  %product_2 = arith.muli %height, %width : index
  %product_i64_2 = arith.index_cast %product_2 : index to i64
  %product_f64 = arith.sitofp %product_i64_2 : i64 to f64
  %mse_new = arith.divf %total_out_f64, %product_f64 : f64
  affine.store %mse_new, %mse[0] : !mse
  return
}
