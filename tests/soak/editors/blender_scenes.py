"""Runs in Blender: builds two scenes, and exports them into the folder named last on the command line."""

import json
import random
import sys
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

numpy.bool = bool  # Blender 3.4's glTF exporter needs this name, which Debian's numpy has dropped
folder = Path(sys.argv[-1])
add = bpy.ops.mesh


def place(name, location, rotation=(0, 0, 0), scale=(1, 1, 1), parent=None, **properties):
    """Sets up the object that was added last."""
    thing = bpy.context.object
    thing.name, thing.parent = name, parent
    thing.location, thing.rotation_euler, thing.scale = location, rotation, scale
    for key, value in properties.items():
        thing[key] = value
    return thing


def export(name):
    stem = str(folder / name)
    for ending, form in ((".glb", "GLB"), (" é.gltf", "GLTF_SEPARATE")):
        bpy.ops.export_scene.gltf(filepath=stem + ending, export_format=form, export_extras=True, export_apply=True)
    bpy.ops.wm.obj_export(filepath=stem + ".obj")
    bpy.ops.export_scene.fbx(filepath=stem + ".fbx", use_custom_props=True)
    bpy.ops.export_scene.fbx(filepath=stem + "-z-up.fbx", use_custom_props=True, axis_up="Z", axis_forward="Y")
    bpy.ops.export_scene.fbx(filepath=stem + "-units.fbx", use_custom_props=True, apply_scale_options="FBX_SCALE_ALL")


def y_up(vector):
    return [vector.x, vector.z, -vector.y]


def cast_rays():
    graph, dice, rays = bpy.context.evaluated_depsgraph_get(), random.Random(1), []
    for _ in range(3000):
        origin = Vector((dice.uniform(-12, 12), dice.uniform(-12, 12), dice.uniform(0.2, 6)))
        direction = Vector([dice.gauss(0, 1) for _ in range(3)]).normalized()
        hit, point, _, _, thing, _ = bpy.context.scene.ray_cast(graph, origin, direction)
        answer = {"name": thing.name, "distance": (point - origin).length} if hit else None
        rays.append([y_up(origin), y_up(direction), answer])
    (folder / "rays.json").write_text(json.dumps(rays))


def build_courtyard():
    add.primitive_plane_add(size=30)
    place("Floor", (0, 0, 0))
    bpy.ops.object.empty_add()
    wing = place("Wing", (4, 3, 1), (0, 0, 0.5), (1.5, 1, 1))
    add.primitive_monkey_add()
    statue = place("Statue_é", (1, 1, 1), (0.2, 0.3, 1), (1, 2, 1.5), wing)
    statue.modifiers.new("flat faces", "TRIANGULATE")
    bpy.ops.object.duplicate(linked=True)
    place("Mirrored", (-6, -4, 2), (0, 0, 2), (-2, 1, 1))
    add.primitive_cube_add()
    place("Glass", (-5, 5, 1.5), (0, 0, 0.3), (3, 0.05, 1.5), layers=12)
    add.primitive_cylinder_add()
    place("Pillar", (7, -7, 2), scale=(1, 1, 2)).modifiers.new("row", "ARRAY").relative_offset_displace = (-2, 0, 0)
    comb = [(0, 0), (8, 0), (8, 6), (6, 6), (6, 2), (4, 2), (4, 4), (2, 4), (2, 2), (0, 2)]
    add.primitive_plane_add()
    roof = place("Roof", (-9, -3, 5))
    roof.data.clear_geometry()
    roof.data.from_pydata([(x, y, 0) for x, y in comb], [], [range(len(comb))])
    bpy.ops.object.empty_add()
    place("Spawn.001", (1, 2, 0))


def build_collision():
    add.primitive_cube_add()
    place("UBX_Crate_00", (1, 2, 3), (0, 0, 0.5), (1, 2, 3))
    add.primitive_monkey_add()
    place("Crate", (1, 2, 3))
    add.primitive_ico_sphere_add(subdivisions=1, radius=2)
    place("USP_Crate_01", (9, 0, 0))
    add.primitive_uv_sphere_add(segments=8, ring_count=8)
    for vertex in place("UCP_Crate_02", (0, 9, 0), (1, 0, 0)).data.vertices:
        vertex.co.z += 2 if vertex.co.z > 0.01 else 0
    for name in ("UCX_Crate_03", "Rock-convcolonly", "Ground-col", "Ground-col.001", "Grass"):
        add.primitive_monkey_add()
        place(name, (0, 0, 0))


bpy.ops.wm.read_factory_settings(use_empty=True)
build_courtyard()
cast_rays()
export("courtyard")
bpy.ops.wm.read_factory_settings(use_empty=True)
build_collision()
export("collision")
