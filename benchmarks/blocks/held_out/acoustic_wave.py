"""A time step of the 3-D wave equation, with a Laplacian of fourth order."""

INPUTS = {"current": (45, 54, 71), "previous": (41, 50, 67), "velocity": (41, 50, 67)}


def build(current, previous, velocity):
    def shift_grid(axis, offset):
        slices = [slice(2, -2)] * 3
        slices[axis] = slice(2 + offset, current.shape[axis] - 2 + offset)
        return current[tuple(slices)]

    centre = shift_grid(0, 0)
    laplacian = centre * -7.5
    for axis in range(3):
        for offset, coefficient in ((1, 4 / 3), (2, -1 / 12)):
            laplacian += (shift_grid(axis, -offset) + shift_grid(axis, offset)) * coefficient
    return centre * 2.0 - previous + velocity * velocity * 0.01 * laplacian


# Slices and arithmetic are written alike in JAX.
twin = build
