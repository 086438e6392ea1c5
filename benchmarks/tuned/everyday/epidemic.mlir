// A daily SIR epidemic model for each region, which records the infected fraction.
//
// large: regions=3143 days=365
// small: regions=100 days=60
// inputs: recovery=0.1 contact=uniform(0.15,0.4) seed=uniform(0.0001,0.01)
!contact = memref<?xf32> // regions
!seed = memref<?xf32> // regions
!curve = memref<?x?xf32> // regions, days

func.func @epidemic(%regions: index, %days: index, %recovery: f32, %contact: !contact, %seed: !seed,
    %curve: !curve) {
  %c1_f32 = arith.constant 1.0 : f32
  %infected_slot = memref.alloca() : memref<f32>
  %susceptible_slot = memref.alloca() : memref<f32>
  %cases_slot = memref.alloca() : memref<f32>
  affine.for %r = 0 to %regions {
    %seed_r = affine.load %seed[%r] : !seed
    memref.store %seed_r, %infected_slot[] : memref<f32>
    %infected = memref.load %infected_slot[] : memref<f32>
    %difference = arith.subf %c1_f32, %infected : f32
    memref.store %difference, %susceptible_slot[] : memref<f32>
    affine.for %d = 0 to %days {
      %contact_r = affine.load %contact[%r] : !contact
      %susceptible = memref.load %susceptible_slot[] : memref<f32>
      %product = arith.mulf %contact_r, %susceptible : f32
      %infected_2 = memref.load %infected_slot[] : memref<f32>
      %product_2 = arith.mulf %product, %infected_2 : f32
      memref.store %product_2, %cases_slot[] : memref<f32>
      %cases = memref.load %cases_slot[] : memref<f32>
      %susceptible_2 = memref.load %susceptible_slot[] : memref<f32>
      %susceptible_next = arith.subf %susceptible_2, %cases : f32
      memref.store %susceptible_next, %susceptible_slot[] : memref<f32>
      %cases_2 = memref.load %cases_slot[] : memref<f32>
      %infected_3 = memref.load %infected_slot[] : memref<f32>
      %product_3 = arith.mulf %recovery, %infected_3 : f32
      %difference_2 = arith.subf %cases_2, %product_3 : f32
      %infected_4 = memref.load %infected_slot[] : memref<f32>
      %infected_next = arith.addf %infected_4, %difference_2 : f32
      memref.store %infected_next, %infected_slot[] : memref<f32>
      %infected_5 = memref.load %infected_slot[] : memref<f32>
      affine.store %infected_5, %curve[%r, %d] : !curve
    }
  }
  return
}
