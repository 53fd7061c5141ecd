"""Tiny flows of every kind, and for every key of a flow a value that none of them has."""

FLOWS = {
    "channel": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary.z = "wall"
        flow = { viscosity = 0.01, bulk_velocity = 1 }
        initial.preset = "turbulent-channel"
        time.steps = 12
        statistics = { start = 0.01, every = 1 }
        output.probe = [{ name = "a", position = [1, 1, 1] }]
        output.slice = [{ name = "a", z = 1, every = 4 }]
        """,
    "les": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary.z = "wall"
        flow = { viscosity = 1e-4, body_force = [0.01, 0, 0] }
        initial = { u = "1 + sin(pi*y)*sin(3*z)", w = "0.3*sin(pi*x/2 + pi*y)*z*(2 - z)" }
        les.wall_model = "equilibrium"
        scalar.heat = { diffusivity = 1e-4, initial = "z", z_low = { flux = 0.01 } }
        time = { dt = 0.05, steps = 12 }
        output.slice = [{ name = "a", x = 1, every = 4 }]
        """,
    "open": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary = { x_low = { type = "inflow", velocity = [1, 0.1, 0] }, x_high = "outflow", y = "wall", z = "wall" }
        flow.viscosity = 0.01
        scalar.heat = { diffusivity = 0.01, x_low = { value = 1 } }
        time = { dt = 0.05, steps = 12 }
        """,
    "precursor": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary.z = { type = "wall", velocity = [0, "sin(9*t)", 0] }
        flow.viscosity = 0.01
        initial = { u = 1, noise = 0.1 }
        time = { dt = 0.05, steps = 12 }
        output.slice = [{ name = "a", x = 1, every = 2 }, { name = "b", x = 3, every = 2 }]
        """,
    "fed": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        flow.viscosity = 0.01
        time = { dt = 0.01, steps = 12 }
        [boundary]
        x_low = { type = "inflow", from = "../precursor/run", slice = "a" }
        x_high = "outflow"
        z = "wall"
        """,
    "cavity": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary = { x = "wall", y = "wall", z = "wall" }
        flow = { viscosity = 0.1, body_force = ["z + y/2", 0, 0] }
        scalar.heat = { diffusivity = 0.1, initial = "x" }
        time = { dt = 0.05, steps = 12 }
        """,
    "box": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        flow.viscosity = 0.01
        initial = { u = "sin(pi*y)", v = "sin(pi*z)", noise = 0.1 }
        time.steps = 12
        """,
    "forced": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        flow.viscosity = 0.01
        forcing = { power = 0.1, wavenumbers = [1, 3.2] }
        initial.spectrum = { wavenumbers = [1, 5], energy = [0.1, 0.02] }
        scalar.heat = { diffusivity = 0.01, initial = "sin(pi*y)" }
        time = { dt = 0.05, steps = 12 }
        """,
    "solids": """
        domain = { size = [4, 2, 2], cells = [6, 6, 8] }
        boundary.z = "wall"
        flow = { viscosity = 0.01, body_force = [0.5, 0, 0] }
        scalar.heat = { diffusivity = 0.01, initial = "z" }
        time = { dt = 0.05, steps = 12 }
        solid = [{ file = "../box.stl", translate = [0.5, 0.4, 0.7] }, { inside = "z < 0.3 && x > 2.5" }]
        """,
    "rocked": """
        domain = { size = [4, 2, 2], cells = [12, 1, 12] }
        flow = { viscosity = 0.01, bulk_velocity = 1, body_force = [0, 0, "sin(20*t)"] }
        time = { dt = 0.02, steps = 130 }
        statistics = { start = 0.2, every = 1 }
        solid = [{ inside = "(x - 2)^2 + (z - 1)^2 < 0.3" }]
        """,
    "refined": """
        domain = { size = [4, 2, 2], cells = [8, 6, 8] }
        boundary.z = "wall"
        flow = { viscosity = 0.01, bulk_velocity = 1 }
        initial.from = "../channel/run"
        scalar.heat = { diffusivity = 0.01, z_low = { value = 1 } }
        time.steps = 12
        """,
}

FACES = [axis + side for axis in "xyz" for side in ("", "_low", "_high")]
ALONG = {"x": "[0, 0.3, 0]", "y": "[0.3, 0, 0]", "z": "[0.3, 0, 0]"}
OF_FLOWS = """
    domain.size = [8, 2, 2]
    domain.cells = [6, 4, 8]
    domain.stretch = 1
    domain.stretch = { x = 1 }
    domain.stretch = { y = 1 }
    domain.stretch = { z = { factor = 1, toward = "low" } }
    domain.faces.z = "s + s^2"
    domain.cut = "x"
    flow.viscosity = 0.02
    flow.bulk_velocity = 0.5
    flow.body_force = [0, "0.1*z", 0]
    flow.rotation = [0.2, -0.3, 0.4]
    flow.frame_velocity = 0.5
    flow.precision = "single"
    initial.u = "z*(2 - z)*cos(pi*y)"
    initial.v = "z*cos(pi*x)"
    initial.w = "z*(2 - z)*cos(pi*x)"
    initial.preset = "turbulent-channel"
    initial.seed = 2
    initial.noise = 0.2
    initial.from = "../les/run"
    initial.file = "../channel/run/snapshots/step_000000012.h5"
    initial.scale = 2
    initial.bulk_velocity = 3
    initial.spectrum = "0.3 / k"
    initial.spectrum.wavenumbers = [1, 4]
    initial.spectrum.energy = [0.1, 0.05]
    forcing.power = 0.3
    forcing.wavenumbers = [1, 2]
    time.cfl = 0.3
    time.implicit_z = true
    les.model = "wale"
    les.constant = 0.2
    les.prandtl = 1
    les.wall_model = "none"
    les.matching_cell = 2
    scalar.heat.diffusivity = 0.02
    scalar.heat.initial = "y"
    scalar.heat.noise = 0.1
    scalar.heat.source = 1
    scalar.heat.buoyancy = [0.5, 0, 0.5]
    scalar.heat.mean_gradient = [0.5, 0, 0]
    statistics.start = 0.45
    statistics.over = "y"
    statistics.budget = true
    statistics.spectra = [1]
    statistics.shell_spectrum = true
    output.profiles_every = 4
    output.snapshot_fields = ["q"]
    output.snapshot_compression = 1
    output.snapshot_every = 5
    output.snapshot_interval = 0.01
    output.final_snapshot = false
    output.probe_every = 2
    output.probe.0.name = "b"
    output.probe.0.position = [2, 1, 1]
    output.slice.0.name = "b"
    output.slice.0.every = 3
    output.slice.0.z = 0.2
    output.slice.0 = { name = "c", x = 1, every = 2 }
    output.slice.1 = { name = "d", y = 1, every = 2 }
""" + "".join(
    f"""
    boundary.{face} = "free-slip"
    boundary.{face} = {{ type = "wall", velocity = {ALONG[face[0]]} }}
    scalar.heat.{face} = {{ value = 3 }}
    scalar.heat.{face} = {{ flux = 0.2 }}
    """
    for face in FACES
)

# The first solid is a mesh, and the second an expression.
OF_SOLIDS = """
    solid.0.name = "brick"
    solid.0.file = "../other.stl"
    solid.0.scale = 0.9
    solid.0.scale = [1.2, 1, 0.9]
    solid.0.rotate = [0, 20, 0]
    solid.0.translate = [0.6, 0.4, 0.6]
    solid.0.centre = [1, 1, 0]
    solid.0.scalar.heat = { value = 2 }
    solid.0.scalar.heat = { flux = 0.2 }
    solid.1.inside = "z < 0.35 && x > 2.5"
    solid.1.velocity = [0, 0.3, 0]
    """
