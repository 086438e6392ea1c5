// One time step of particles that fall under gravity and bounce on the ground.
void bouncing_particles(long n, float dt, float restitution, float height[restrict n],
                        float velocity[restrict n]) {
  for (long i = 0; i < n; i++) {
    velocity[i] -= 9.81f * dt;
    height[i] += velocity[i] * dt;
    if (height[i] < 0) {
      height[i] = -height[i];
      velocity[i] *= -restitution;
    }
  }
}
