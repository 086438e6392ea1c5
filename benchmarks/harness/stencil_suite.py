"""The programs of `stencils.py`. Each takes the size of its grid, so that tests can shrink it."""

from functools import reduce
from operator import add

import numpy as np

from .stencil_builder import StencilProgram


def sum_neighbors(u, rank, distance=1):
    offsets = np.eye(rank, dtype=int) * distance
    return reduce(add, (u[sign * offset] for offset in offsets for sign in (-1, 1)))


def compute_laplacian(u, rank):
    return sum_neighbors(u, rank) - 2 * rank * u[(0,) * rank]


def build_heat(shape, element):
    """An explicit heat equation, whose time loop swaps two fields."""
    program, rank = StencilProgram(shape, 1, 2, element), len(shape)

    def build_step(old, new):
        def update(u):
            return u[(0,) * rank] + 0.125 * compute_laplacian(u, rank)

        program.store(program.apply(update, program.load(old)), new)
        return new, old

    program.repeat(33, program.fields, build_step)
    return program


def build_wave(shape, element):
    """An acoustic wave of space order 4, whose time loop rotates three fields."""
    program, rank = StencilProgram(shape, 2, 4, element), len(shape)
    *levels, velocity = program.fields
    center = (0,) * rank

    def update(u, previous, v):
        near, far = sum_neighbors(u, rank), sum_neighbors(u, rank, 2)
        laplacian = 4 / 3 * near - 1 / 12 * far - 2.5 * rank * u[center]
        return 2 * u[center] - previous[center] + 0.05 * v[center] * laplacian

    def build_step(previous, current, following):
        temps = map(program.load, (current, previous, velocity))
        program.store(program.apply(update, *temps), following)
        return current, following, previous

    program.repeat(32, levels, build_step)
    return program


def build_laplacian(shape, element):
    """One sweep, which memory bounds."""
    program = StencilProgram(shape, 1, 2, element)
    source, target = program.fields
    result = program.apply(lambda u: compute_laplacian(u, len(shape)), program.load(source))
    program.store(result, target)
    return program


def build_horizontal_diffusion(shape, element):
    """Four stages: a Laplacian, two limited fluxes and their divergence."""
    program = StencilProgram(shape, 2, 3, element)
    field, coefficient = map(program.load, program.fields[:2])
    center, x, y = (0, 0, 0), np.array((0, 1, 0)), np.array((0, 0, 1))
    laplacian = program.apply(lambda u: 4 * u[center] - (u[x] + u[-x] + u[y] + u[-y]), field)

    def build_flux(step):
        def limit_flux(lap, u):
            flux = lap[step] - lap[center]
            return (flux * (u[step] - u[center])).select_by_sign(0 * flux, flux)

        return program.apply(limit_flux, laplacian, field)

    def update(u, c, fx, fy):
        return u[center] - c[center] * (fx[center] - fx[-x] + fy[center] - fy[-y])

    result = program.apply(update, field, coefficient, build_flux(x), build_flux(y))
    program.store(result, program.fields[2])
    return program


def build_corner_response(shape, element):
    """Harris's detector: gradients, their products, three box sums and the response."""
    program = StencilProgram(shape, 2, 2, element)
    image = program.load(program.fields[0])
    dx = program.apply(
        lambda u: u[-1, 1] + 2 * u[0, 1] + u[1, 1] - u[-1, -1] - 2 * u[0, -1] - u[1, -1], image
    )
    dy = program.apply(
        lambda u: u[1, -1] + 2 * u[1, 0] + u[1, 1] - u[-1, -1] - 2 * u[-1, 0] - u[-1, 1], image
    )
    products = [
        program.apply(lambda a, b: a[0, 0] * b[0, 0], *pair)
        for pair in ((dx, dx), (dy, dy), (dx, dy))
    ]
    window = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    sums = [program.apply(lambda u: reduce(add, (u[o] for o in window)), x) for x in products]

    def respond(xx, yy, xy):
        trace = xx[0, 0] + yy[0, 0]
        return xx[0, 0] * yy[0, 0] - xy[0, 0] * xy[0, 0] - 0.04 * trace * trace

    program.store(program.apply(respond, *sums), program.fields[1])
    return program


def build_runge_kutta(shape, element):
    """Diffusion by the midpoint method: two stages in a time loop."""
    program = StencilProgram(shape, 2, 2, element)

    def build_step(old, new):
        field = program.load(old)
        middle = program.apply(lambda u: u[0, 0] + 0.0625 * compute_laplacian(u, 2), field)
        result = program.apply(
            lambda u, m: u[0, 0] + 0.125 * compute_laplacian(m, 2), field, middle
        )
        program.store(result, new)
        return new, old

    program.repeat(32, program.fields, build_step)
    return program


def build_shallow_water(shape, element):
    """Linear shallow water: two velocities, then the height that they move, updated in place."""
    program = StencilProgram(shape, 1, 3, element)
    height, east, north = program.fields

    def build_step():
        for field, offset in ((east, (0, 1)), (north, (1, 0))):
            temps = program.load(field), program.load(height)
            result = program.apply(lambda u, h, o=offset: u[0, 0] - 0.25 * (h[o] - h[0, 0]), *temps)
            program.store(result, field)

        def update(h, u, v):
            return h[0, 0] - 0.25 * (u[0, 0] - u[0, -1] + v[0, 0] - v[-1, 0])

        program.store(program.apply(update, *map(program.load, program.fields)), height)

    program.repeat(32, [height], lambda field: build_step() or [field])
    return program


def build_sharpening(shape, element):
    """A binomial blur along each of three axes, and an unsharp mask."""
    program = StencilProgram(shape, 2, 2, element)
    blurred = image = program.load(program.fields[0])
    for step in np.eye(3, dtype=int):

        def blur(u, s=step):
            return 0.0625 * (u[-2 * s] + u[2 * s] + 4 * (u[-s] + u[s]) + 6 * u[0 * s])

        blurred = program.apply(blur, blurred)
    result = program.apply(lambda u, b: 3 * u[0, 0, 0] - 2 * b[0, 0, 0], image, blurred)
    program.store(result, program.fields[1])
    return program


def build_damped_acoustic(shape, element):
    """In the style of Devito: an acoustic wave of space order 8, with an absorbing layer."""
    program, center = StencilProgram(shape, 4, 5, element), (0, 0, 0)
    *levels, slowness, damping = program.fields
    weights = {1: 8 / 5, 2: -1 / 5, 3: 8 / 315, 4: -1 / 560}

    def update(u, previous, m, d):
        rings = (weight * sum_neighbors(u, 3, distance) for distance, weight in weights.items())
        laplacian = reduce(add, rings) - 205 / 24 * u[center]
        inertia = m[center] * (2 * u[center] - previous[center])
        return (0.05 * laplacian + inertia + d[center] * u[center]) / (m[center] + d[center])

    def build_step(previous, current, following):
        temps = map(program.load, (current, previous, slowness, damping))
        program.store(program.apply(update, *temps), following)
        return current, following, previous

    program.repeat(24, levels, build_step)
    return program


def build_variable_diffusion(shape, element):
    """In the style of Devito: diffusion of space order 6, with a coefficient for each cell."""
    program, center = StencilProgram(shape, 3, 3, element), (0, 0, 0)
    *levels, diffusivity = program.fields
    weights = {1: 3 / 2, 2: -3 / 20, 3: 1 / 90}

    def update(u, k):
        rings = (weight * sum_neighbors(u, 3, distance) for distance, weight in weights.items())
        return u[center] + 0.04 * k[center] * (reduce(add, rings) - 49 / 6 * u[center])

    def build_step(old, new):
        program.store(program.apply(update, *map(program.load, (old, diffusivity))), new)
        return new, old

    program.repeat(20, levels, build_step)
    return program


def build_elastic(shape, element):
    """In the style of Devito: velocities and stresses on a staggered grid, updated in place."""
    program = StencilProgram(shape, 2, 6, element)
    vx, vz, txx, tzz, txz, stiffness = program.fields
    center, x, z = (0, 0), np.array((1, 0)), np.array((0, 1))

    def forward(u, step):
        return 9 / 8 * (u[step] - u[center]) - 1 / 24 * (u[2 * step] - u[-step])

    def backward(u, step):
        return 9 / 8 * (u[center] - u[-step]) - 1 / 24 * (u[step] - u[-2 * step])

    def increment(field, compute_rate, *sources):
        def update(u, *others):
            return u[center] + 0.1 * compute_rate(*others)

        program.store(program.apply(update, *map(program.load, (field, *sources))), field)

    def build_step(field):
        increment(vx, lambda a, b: forward(a, x) + backward(b, z), txx, txz)
        increment(vz, lambda a, b: backward(a, x) + forward(b, z), txz, tzz)
        sources = vx, vz, stiffness
        increment(txx, lambda u, w, k: k[center] * (3 * backward(u, x) + backward(w, z)), *sources)
        increment(tzz, lambda u, w, k: k[center] * (backward(u, x) + 3 * backward(w, z)), *sources)
        increment(txz, lambda u, w, k: k[center] * (forward(u, z) + forward(w, x)), *sources)
        return [field]

    program.repeat(24, [vx], build_step)
    return program


def build_advection(shape, element):
    """In the style of PSyclone: the Piacsek-Williams source terms of three wind components."""
    program, axes = StencilProgram(shape, 1, 6, element), np.eye(3, dtype=int)
    winds = list(map(program.load, program.fields[:3]))
    for component, own_step in enumerate(axes):

        def compute_source(*winds, component=component, own_step=own_step):
            q = winds[component]
            inflows = (q[-s] * (w[-s] + w[own_step - s]) for w, s in zip(winds, axes, strict=True))
            outflows = (q[s] * (w[0 * s] + w[own_step]) for w, s in zip(winds, axes, strict=True))
            return reduce(add, (0.25 * (a - b) for a, b in zip(inflows, outflows, strict=True)))

        program.store(program.apply(compute_source, *winds), program.fields[3 + component])
    return program


TUNED = {
    "heat_2d": (build_heat, (2000, 2000), "f64"),
    "heat_3d": (build_heat, (200, 200, 200), "f32"),
    "wave_2d": (build_wave, (2000, 2000), "f32"),
    "wave_3d": (build_wave, (160, 160, 160), "f32"),
    "laplacian_3d": (build_laplacian, (200, 200, 200), "f64"),
    "horizontal_diffusion": (build_horizontal_diffusion, (80, 256, 256), "f64"),
    "corner_response": (build_corner_response, (2000, 3000), "f32"),
    "runge_kutta": (build_runge_kutta, (2000, 2000), "f64"),
    "shallow_water": (build_shallow_water, (1500, 2500), "f64"),
    "sharpening": (build_sharpening, (180, 200, 220), "f32"),
    "damped_acoustic": (build_damped_acoustic, (140, 150, 170), "f32"),
}
"""The builder, the shape and the element type of each program that the optimiser was tuned on."""
UNTUNED = {
    "variable_diffusion": (build_variable_diffusion, (150, 180, 210), "f32"),
    "elastic": (build_elastic, (1800, 2200), "f32"),
    "advection": (build_advection, (128, 256, 96), "f64"),
}
"""Programs that were written after the tuning."""
