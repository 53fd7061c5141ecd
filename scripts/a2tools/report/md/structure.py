"""The charts of g(r) and of mean squared displacements."""

from collections.abc import Iterator

from a2tools.report.chart import Chart
from a2tools.report.md.stages import measured_stages
from a2tools.report.md.units import units_of
from a2tools.report.references import Reference
from a2tools.run import Run


def structure_charts(run: Run, references: list[Reference]) -> Iterator[Chart]:
    units = units_of(run)
    area, time = units["area"], units["time"]
    for where, stage in measured_stages(run).items():
        if stage.rdf:
            pairs = {name: "Types " + " and ".join(name.split("_")[1:]) for name in stage.rdf if name.startswith("g_")}
            chart = Chart(f"g(r){where}", stage.rdf, "r", f"r ({units['length']})", {"g": "g(r)"} | pairs)
            yield chart.against(references)
        if stage.msd:
            title, since = f"Mean squared displacement{where} ({area})", f"Time since the first sample ({time})"
            yield Chart(title, stage.msd, "time", since, {"msd": "MSD"}).against(references)
        if stage.diffusion:
            types = {name: f"Type {name.removeprefix('msd_')}" for name in stage.diffusion if name.startswith("msd_")}
            title = f"MSD over all time origins{where} ({area})"
            yield Chart(title, stage.diffusion, "time", f"Lag ({time})", {"msd": "All atoms"} | types)
