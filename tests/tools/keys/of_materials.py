"""Tiny systems with the potentials, groups, loads and measurements of materials, and the settings to try on each."""

from tests.tools.keys.of_systems import LENNARD_JONES, POTENTIALS

TABLE = "".join(
    f"{name}\nN 30\n"
    + "".join(f"{n} {n / 10} {k * (3 - n / 10) ** 3} {3 * k * (3 - n / 10) ** 2}\n" for n in range(1, 31))
    for name, k in (("SOFT", 1), ("HARD", 2))
)
LATTICE = 'system = { lattice = "fcc", density = 0.9, cells = [3, 3, 3], temperature = 1.5 }'
TIME = "time = { dt = 0.004, steps = 12 }"
ACTIONS = """
    group.a.force = [0, 1, 0]
    group.a.tether = 3
    group.a.axes = "xy"
    group.a.thermostat.temperature = 2
    group.a.thermostat.end_temperature = 3
    group.a.thermostat.damping = 0.3
    group.a.thermostat.axes = "x"
    group.c.frozen = true
    group.c.velocity = [1, 0, 0]
    thermostat.group = "c"
    thermostat.axes = "xy"
    indenter.velocity = [0, 0, -1]
"""
LOADS = """
    deform.rate.xx = 0.2
    deform.rate.xy = 0.2
    deform.rate.yz = 0.2
    deform.strain.yy = 0.02
    deform.strain.xz = 0.02
    deform.every = 3
    minimise.cell = "flexible"
    minimise.pressure = 3
    minimise.axes = "xy"
"""
FILM = f"""
    {LATTICE}
    {LENNARD_JONES}
    {TIME}
    boundary.z = "wall"
    wall.z_low = {{ style = "lj93", epsilon = 1, sigma = 0.5, cutoff = 3 }}
    indenter = {{ centre = [2, 2, 6], radius = 2, k = 5 }}
    group.b.where = "z > 1"
    group.c.where = "z > 3"
    profile = {{ axis = "z", bins = 4, every = 2 }}
"""
BATH = 'thermostat = { temperature = 1, group = "b" }'
HELD = "tether = 1, thermostat.temperature = 1"
SHEAR = "deform = { rate.xy = 0.1, every = 2 }"
STRAINED = f"{LATTICE}\n{LENNARD_JONES}\n{TIME}\nminimise.iterations = 3\n"

# Each is a case and its settings.
MATERIALS = {
    "film": (
        f'{FILM}{BATH}\ngroup.a = {{ where = "z < 1", {HELD} }}',
        f"""{ACTIONS}
        system.vacuum = [0, 0, 1]
        group.a.where = "z < 1 && x < 3"
        group.b.where = "z > 2"
        group.c.where = "z > 2"
        group.c.ids = [100, 108]
        group.c.id_range = [90, 108]
        indenter.centre = [2, 2, 5.5]
        indenter.radius = 2.2
        indenter.k = 6
        indenter.group = "a"
        wall.z_low.style = "lj126"
        wall.z_low.epsilon = 2
        wall.z_low.sigma = 0.4
        wall.z_low.cutoff = 2
        wall.z_low.position = -0.2
        wall.z_low.group = "a"
        profile.axis = "x"
        profile.bins = 5
        profile.every = 3
        profile.group = "c"
        """,
    ),
    "staged-film": (
        f'{FILM}group.a.where = "z < 1"\nstage = [{{ steps = 12, {BATH}, group.a = {{ {HELD} }} }}]',
        ACTIONS.replace("    ", "    stage.0.") + "stage.0.group.a = { frozen = true }",
    ),
    "labelled": (
        """
        system = { data_file = "../chains.data", temperature = 300 }
        pair.cutoff = 5
        special_bonds = { lj = [0, 0, 0.5], coulomb = [0, 0, 0.5] }
        time = { dt = 0.5, steps = 12 }
        group.a.where = "x > 2"
        """,
        """
        group.a.types = [2]
        group.a.molecules = [2]
        group.a.molecule_range = [0, 1]
        """,
    ),
    "strained": (f'{STRAINED}minimise.cell = "per-axis"\n{SHEAR}', LOADS),
    "staged-strain": (
        f'{STRAINED}stage = [{{ steps = 12, minimise.cell = "per-axis", {SHEAR} }}, {{ steps = 0 }}]',
        LOADS.replace("    ", "    stage.0.") + "stage.0.dt = 0.002",
    ),
    "transport": (
        f"""
        {LATTICE}
        {TIME}
        pair = {{ style = "formula", cutoff = 2, pairs = [{{ first = 1, second = 1, energy = "r^-12" }}] }}
        statistics.every = 2
        surface_tension.axis = "z"
        viscosity = {{ every = 1, window = 0.032 }}
        conductivity = {{ every = 1, window = 0.032 }}
        """,
        """
        pair.pairs.0.energy = "r^-9"
        pair.pairs.0.cutoff = 1.5
        pair.pairs.0.inner = 0.5
        pair.shift = "force"
        surface_tension.axis = "x"
        surface_tension.interfaces = 1
        viscosity.window = 0.04
        viscosity.every = 2
        conductivity.window = 0.04
        conductivity.every = 2
        """,
    ),
    "tabulated": (
        f"""
        {LATTICE}
        md.units = "lj"
        time = {{ dt = 0.004, steps = 24 }}
        pair = {{ style = "table", file = "../pairs.table", pairs = [{{ first = 1, second = 1, keyword = "SOFT" }}] }}
        viscosity = {{ every = 1, window = 0.064 }}
        conductivity = {{ every = 1, window = 0.064 }}
        """,
        """
        pair.pairs.0.keyword = "HARD"
        pair.cutoff = 2
        viscosity.every = 2
        conductivity.every = 2
        """,
    ),
    "silicon": (
        f"""
        md.units = "metal"
        system = {{ lattice = "diamond", lattice_constant = 5.4, cells = [2, 2, 2], temperature = 600 }}
        pair = {{ style = "tersoff", file = "{POTENTIALS}/SiC.tersoff", elements = ["Si"] }}
        time = {{ dt = 0.001, steps = 12 }}
        """,
        f"""
        pair.file = "{POTENTIALS}/Si.tersoff"
        pair.cutoff = 3
        pair.shift = "force"
        pair.tail = true
        """,
    ),
}
