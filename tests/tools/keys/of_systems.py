"""Tiny molecular systems of every kind, and for every key of theirs a value that none of them has."""

POTENTIALS = "/usr/share/lammps/potentials"

# Two chains of five atoms, the last a hydrogen, with every kind of term.
CHAINS = """units = real

10 atoms
8 bonds
6 angles
4 dihedrals
2 impropers
2 atom types
2 bond types
1 angle types
1 dihedral types
1 improper types
0 12 xlo xhi
0 12 ylo yhi
0 12 zlo zhi

Masses

1 12
2 1

Pair Coeffs # lj/cut/coul/long

1 0.07 3.2
2 0.03 2.2

Bond Coeffs # harmonic

1 270 1.5
2 340 1.1

Angle Coeffs # harmonic

1 50 111

Dihedral Coeffs # harmonic

1 0.3 1 3

Improper Coeffs # harmonic

1 2 60

Atoms # full

1 1 1 -0.2 1.0 1.0 1.0
2 1 1 0.1 2.3 1.7 1.1
3 1 1 0.1 3.6 1.0 1.4
4 1 1 -0.1 4.8 1.8 1.9
5 1 2 0.1 5.7 1.2 2.1
6 2 1 -0.2 1.0 4.5 3.0
7 2 1 0.1 2.3 5.2 3.1
8 2 1 0.1 3.6 4.5 3.4
9 2 1 -0.1 4.8 5.3 3.9
10 2 2 0.1 5.7 4.7 4.1

Bonds

1 1 1 2
2 1 2 3
3 1 3 4
4 2 4 5
5 1 6 7
6 1 7 8
7 1 8 9
8 2 9 10

Angles

1 1 1 2 3
2 1 2 3 4
3 1 3 4 5
4 1 6 7 8
5 1 7 8 9
6 1 8 9 10

Dihedrals

1 1 1 2 3 4
2 1 2 3 4 5
3 1 6 7 8 9
4 1 7 8 9 10

Impropers

1 1 2 1 3 4
2 1 7 6 8 9
"""

LENNARD_JONES = "pair = { cutoff = 2.2, types = [{ type = 1, epsilon = 1, sigma = 1 }] }"
SYSTEMS = {
    "liquid": f"""
        system = {{ lattice = "fcc", density = 0.9, cells = [3, 3, 3], temperature = 1.5 }}
        {LENNARD_JONES}
        thermostat = {{ temperature = 1, end_temperature = 1.2, ramp_steps = 20, damping = 0.1 }}
        barostat = {{ pressure = 1, damping = 0.5 }}
        time = {{ dt = 0.004, steps = 12 }}
        statistics.every = 2
        rdf.every = 2
        msd.every = 2
        output.trajectory_every = 4
        """,
    "bath": f"""
        system = {{ lattice = "fcc", density = 0.1, cells = [2, 2, 2], temperature = 1 }}
        {LENNARD_JONES}
        thermostat = {{ type = "langevin", temperature = 1, damping = 0.002 }}
        time = {{ dt = 0.004, steps = 150 }}
        statistics = {{ every = 1, until = "temperature", precision = 1e-6 }}
        """,
    "crystal": f"""
        system = {{ lattice = "fcc", lattice_constant = 1.55, cells = [3, 3, 3], masses = [1] }}
        boundary.z = "wall"
        {LENNARD_JONES}
        minimise.iterations = 8
        time = {{ dt = 0.004, steps = 12 }}
        """,
    "copper": f"""
        md.units = "metal"
        system = {{ lattice = "fcc", lattice_constant = 3.6, cells = [3, 3, 3], temperature = 600 }}
        pair = {{ style = "eam", file = "{POTENTIALS}/CuNi.eam.alloy", elements = ["Cu"] }}
        time.dt = 0.002
        statistics.every = 2
        rdf.every = 2
        stage = [{{ steps = 6, thermostat = {{ temperature = 300 }}, barostat = {{ pressure = 0 }} }}, {{ steps = 6 }}]
        """,
    "morse": """
        system = { lattice = "hcp", density = 0.9, cells = [4, 3, 3], temperature = 1 }
        pair = { style = "morse", cutoff = 2.2, types = [{ type = 1, d0 = 1, alpha = 5, r0 = 1.1 }] }
        time = { dt = 0.004, steps = 12 }
        """,
    "water": """
        system = { preset = "spce-water", molecules = 27, temperature = 300 }
        pair.cutoff = 4
        time = { dt = 1, steps = 12 }
        """,
    "polymer": """
        system = { preset = "kremer-grest", chains = 12, beads = 5, temperature = 1 }
        pair = { cutoff = 1.12, shift = "energy" }
        time = { dt = 0.004, steps = 12 }
        statistics.every = 2
        chains.every = 2
        """,
    "molecules": """
        system = { data_file = "../chains.data", temperature = 300 }
        pair.cutoff = 5
        special_bonds = { lj = [0, 0, 0.5], coulomb = [0, 0, 0.5] }
        time = { dt = 0.5, steps = 12 }
        chains.every = 2
        """,
}

COUPLINGS = """
    thermostat.type = "langevin"
    thermostat.temperature = 2
    thermostat.end_temperature = 3
    thermostat.damping = 0.3
    barostat.pressure = 5
    barostat.coupling = "per-axis"
    barostat.axes = "xy"
    barostat.damping = 0.7
"""
OF_SYSTEMS = f"""
    md.units = "real"
    md.precision = "double"
    md.seed = 2
    md.skin = 0.01
    md.ghost_range = 5.5
    md.dimensions = 3
    boundary.x = "wall"
    boundary.y = "wall"
    boundary.z = "wall"
    system.lattice = "bcc"
    system.cells = [3, 3, 4]
    system.orientation = [[1, 1, 0], [-1, 1, 0], [0, 0, 1]]
    system.c_over_a = 1.7
    system.density = 0.8
    system.lattice_constant = 3.7
    system.data_file = "../other.data"
    system.frame = -1
    system.elements = ["Ar"]
    system.atom_style = "charge"
    system.ignore_title = true
    system.preset = "spce-water"
    system.molecules = 32
    system.mass_density = 0.9
    system.chains = 9
    system.beads = 9
    system.replicate = [1, 2, 1]
    system.masses = [2]
    system.masses = [14, 2]
    system.charges = [-0.5, 0.25]
    system.temperature = 2
    pair.style = "eam"
    pair.cutoff = 2.5
    pair.types = [{{ type = 1, epsilon = 0.5, sigma = 0.9 }}]
    pair.types.0.d0 = 0.5
    pair.types.0.alpha = 4
    pair.types.0.r0 = 1.2
    pair.pairs = [{{ first = 1, second = 2, epsilon = 0.5, sigma = 1.2 }}]
    pair.from_data_file = false
    pair.mix = "arithmetic"
    pair.shift = "force"
    pair.tail = true
    pair.file = "{POTENTIALS}/Cu_u6.eam"
    pair.elements = ["Ni"]
    bond.style = "none"
    bond.types = [{{ type = 1, k = 100, r0 = 1.05 }}]
    angle.style = "none"
    angle.types = [{{ type = 1, k = 20, theta0 = 105 }}]
    dihedral.style = "none"
    dihedral.types = [{{ type = 1, k = 1, d = -1, n = 2 }}]
    improper.style = "none"
    improper.types = [{{ type = 1, k = 5, chi0 = 10 }}]
    special_bonds.lj = [0, 0.5, 1]
    special_bonds.coulomb = [0, 0.5, 1]
    coulomb.style = "none"
    coulomb.accuracy = 1e-3
    constraints.water = false
    constraints.hydrogen_bonds = true
    thermostat.ramp_steps = 5
    minimise.tolerance = 1e3
    minimise.iterations = 2
    stage.0.steps = 7
    stage.0.minimise = true
    stage.0.measure = true
    statistics.start = 0.02
    rdf.bins = 20
    rdf.range = 1.05
    rdf.every = 3
    msd.every = 3
    chains.every = 3
    chains.least_atoms = 6
    output.trajectory_every = 5
    output.trajectory_interval = 0.005
    output.trajectory_format = "dump"
    output.per_atom = ["energy", "stress"]
    output.final_data = false
    {COUPLINGS}
    {COUPLINGS.replace("    ", "    stage.0.")}
"""
