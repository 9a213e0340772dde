"""Takes pictures of the world from the head's true pose."""

import numpy as np

from attentiond.arrays import Image
from drivers.sim.render.raster import Canvas
from drivers.sim.render.sensor import Sensor
from drivers.sim.world import World


class SimulatedCamera:
    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world = world
        self._canvas = Canvas(world.rig.width, world.rig.height)
        self._sensor = Sensor(rng)

    def capture(self, t: float) -> Image:
        """The picture whose exposure is centred on `t`."""
        world, canvas, half_s = self._world, self._canvas, self._sensor.exposure_s / 2
        opened, view, closed = (world.rig.view(world.servos.direction(t + late_s)) for late_s in (-half_s, 0, half_s))
        canvas.begin(view)
        canvas.draw(world.room.mesh)
        for thing in world.things:
            center_m = thing.center_m(t)
            if canvas.may_show(center_m, thing.size_m):
                canvas.draw(world.room.light.on(thing.mesh._replace(vertices=thing.mesh.vertices + center_m)))
        for person in world.people:
            person.figure.draw(canvas, world.room.light, person.posture(t))
        return self._sensor.expose(canvas.picture(), opened, closed)
