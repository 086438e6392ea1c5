// Fourth-order diffusion on a 256 x 256 grid with a halo of 2: u -= lap(lap(u)) / 64.
// Each step has two stages, and the time loop swaps the two fields. It returns the newer one.
!field = !stencil.field<[-2,258]x[-2,258]xf64>
!temp = !stencil.temp<?x?xf64>

func.func @diffuse(%u: !field, %v: !field, %steps: index) -> !field {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %newer, %older = scf.for %step = %c0 to %steps step %c1
      iter_args(%old = %u, %new = %v) -> (!field, !field) {
    %values = stencil.load %old : !field -> !temp
    %laplacian = stencil.apply(%a = %values : !temp) -> (!temp) {
      %north = stencil.access %a[-1, 0] : !temp
      %south = stencil.access %a[1, 0] : !temp
      %west = stencil.access %a[0, -1] : !temp
      %east = stencil.access %a[0, 1] : !temp
      %center = stencil.access %a[0, 0] : !temp
      %four = arith.constant 4.0 : f64
      %vertical = arith.addf %north, %south : f64
      %horizontal = arith.addf %west, %east : f64
      %sum = arith.addf %vertical, %horizontal : f64
      %scaled = arith.mulf %four, %center : f64
      %result = arith.subf %sum, %scaled : f64
      stencil.return %result : f64
    }
    %updated = stencil.apply(%a = %values : !temp, %b = %laplacian : !temp) -> (!temp) {
      %north = stencil.access %b[-1, 0] : !temp
      %south = stencil.access %b[1, 0] : !temp
      %west = stencil.access %b[0, -1] : !temp
      %east = stencil.access %b[0, 1] : !temp
      %center = stencil.access %b[0, 0] : !temp
      %value = stencil.access %a[0, 0] : !temp
      %four = arith.constant 4.0 : f64
      %rate = arith.constant 0.015625 : f64
      %vertical = arith.addf %north, %south : f64
      %horizontal = arith.addf %west, %east : f64
      %sum = arith.addf %vertical, %horizontal : f64
      %scaled = arith.mulf %four, %center : f64
      %difference = arith.subf %sum, %scaled : f64
      %change = arith.mulf %rate, %difference : f64
      %result = arith.subf %value, %change : f64
      stencil.return %result : f64
    }
    stencil.store %updated to %new(<[0, 0], [256, 256]>) : !temp to !field
    scf.yield %new, %old : !field, !field
  }
  return %newer : !field
}
