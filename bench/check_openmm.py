"""A small molecular simulation, whose many short launches are the hardest case for the checker.

It takes the number of steps, and prints the same four figures as check_job.c.
"""

import importlib
import itertools
import resource
import sys
import time

openmm = importlib.import_module("openmm")
ATOMS_ON_AN_EDGE, SPACING_NM, ARGON_MASS, ARGON_SIGMA_NM = 4, 0.4, 39.9, 0.34


def peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


system, force = openmm.System(), openmm.NonbondedForce()
grid = list(itertools.product(range(ATOMS_ON_AN_EDGE), repeat=3))
for _ in grid:
    system.addParticle(ARGON_MASS)
    force.addParticle(0, ARGON_SIGMA_NM, 1)
system.addForce(force)
integrator = openmm.VerletIntegrator(0.002)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
context.setPositions([openmm.Vec3(*point) * SPACING_NM for point in grid])
integrator.step(5)
context.getState(getEnergy=True)

start_s, start_kib = time.process_time(), peak_kib()
integrator.step(int(sys.argv[1]))
energy = context.getState(getEnergy=True).getPotentialEnergy()
print(f"{energy.value_in_unit(energy.unit):.0f}", time.process_time() - start_s, start_kib, peak_kib())
