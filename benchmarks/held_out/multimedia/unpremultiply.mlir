// Converts premultiplied RGBA pixels to straight alpha, rounded and clamped to 255.
//
// large: height=720 width=1280
// small: height=45 width=70
// inputs: in=integers(0,256)
!in = memref<?x?x4xi8> // height, width, 4
!out = memref<?x?x4xi8> // height, width, 4

func.func @unpremultiply(%height: index, %width: index, %in: !in, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c255_f32 = arith.constant 255.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %in_value = affine.load %in[%y, %x, 3] : !in
      %alpha = arith.extui %in_value : i8 to i32
      %is_greater = arith.cmpi sgt, %alpha, %c0_i32 : i32
      %scale = scf.if %is_greater -> (f32) {
        %alpha_f32 = arith.sitofp %alpha : i32 to f32
        %quotient = arith.divf %c255_f32, %alpha_f32 : f32
        scf.yield %quotient : f32
      } else {
        scf.yield %c0_f32 : f32
      }
      affine.for %c = 0 to 3 {
        %in_yxc = affine.load %in[%y, %x, %c] : !in
        %in_yxc_f32 = arith.uitofp %in_yxc : i8 to f32
        %product = arith.mulf %in_yxc_f32, %scale : f32
        %sum = arith.addf %product, %c0_5_f32 : f32
        %value = arith.fptosi %sum : f32 to i32
        %is_greater_2 = arith.cmpi sgt, %value, %c255_i32 : i32
        %selected = arith.select %is_greater_2, %c255_i32, %value : i32
        %out_new = arith.trunci %selected : i32 to i8
        affine.store %out_new, %out[%y, %x, %c] : !out
      }
      %alpha_i8 = arith.trunci %alpha : i32 to i8
      affine.store %alpha_i8, %out[%y, %x, 3] : !out
    }
  }
  return
}
