"""The materials that a level's own file gives its colliders."""

import pytest
from harness import near
from level_files import CUBE, CUBE_TRIANGLES, Gltf, convert, fbx_cube, named, obj_cube, tile_layer, tmx, warnings, write


def materials(path):
    return {name: collider.get("material") for name, collider in named(path).items()}


def test_an_obj_changes_material_within_an_object_and_keeps_it_into_the_next(tmp_path, host):
    panels = "".join(f"v {x} 0 5\nv {x + 1} 0 5\nv {x + 1} 1 5\nv {x} 1 5\n" for x in range(4))
    faces = ["f 1 2 3 4", "usemtl lost", "f 1 1 1", "usemtl unused", "usemtl old oak  ", "f 5 6 7 8", "g more",
             "usemtl old oak", "f 9 10 11 12", "usemtl steel", "f 13 14 15 16"]
    text = f"mtllib absent.mtl\no fence\n{panels}" + "\n".join(faces) + "\n" + obj_cube("safe", (9, 0, 0))
    path = write(tmp_path / "a.obj", text + obj_cube("bare", (12, 0, 0)).replace("\nf", "\nusemtl None\nf", 1))
    assert materials(path) == {"fence": None, "safe": "steel", "bare": None}
    assert named(path)["fence"]["materials"] == [{"from": 2, "material": "old oak"}, {"from": 6, "material": "steel"}]

    host.call("world.create", world="yard", level=convert(path))
    hits = [host.call("raycast", origin=[x + 0.3, 0.5, 0], direction=[0, 0, 1])["hits"][0] for x in range(4)]
    assert [hit.get("material") for hit in hits] == [None, "old oak", "old oak", "steel"]
    assert [hit["distance"] for hit in hits] == near(4 * [5])


def test_a_gltf_names_them_by_primitive_and_a_property_overrides_that(tmp_path):
    level = Gltf(
        {"name": "door", "mesh": 1},
        {"name": "group", "extras": {"material": "brick"}, "children": [2]},
        {"name": "painted", "mesh": 1},
        {"name": "rock-rigid", "mesh": 1},
        {"name": "crate", "mesh": 1},
        {"name": "UCX_crate", "mesh": 0},
        {"name": "odd", "mesh": 0, "extras": {"material": 3}},
        materials=[{"name": "steel"}, {"name": "Planks.001", "extras": {"material": "wood"}}],
    )
    primitives = level.json["meshes"][level.mesh(CUBE, CUBE_TRIANGLES[:6])]["primitives"]
    primitives += level.json["meshes"][level.mesh(CUBE, CUBE_TRIANGLES[6:])]["primitives"]
    primitives[0]["material"], primitives[1]["material"] = 0, 1
    path = level.save(tmp_path / "a.glb")
    expected = {"door": "steel", "painted": "brick", "rock-rigid": "wood", "UCX_crate": "wood", "odd": None}
    assert materials(path) == expected
    assert [each.get("materials") for each in named(path).values()] == [[{"from": 2, "material": "wood"}], *4 * [None]]
    assert any("not text" in warning for warning in warnings(path))


@pytest.mark.parametrize("given, expected", [("none", None), ("material", "steel"), ("property", "wood")])
def test_an_fbx_has_them_too(tmp_path, given, expected):
    text = fbx_cube(properties='P: "material", "KString", "", "U", "wood"' if given == "property" else "")
    if given != "none":
        layer = """LayerElementMaterial: 0 {\nMappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {\na: 0\n}\n}\nLayer: 0 {\nLayerElement:  {\nType: "LayerElementMaterial"\nTypedIndex: 0\n}\n}\n"""
        text = text.replace("PolygonVertexIndex:", layer + "PolygonVertexIndex:")
        text = text.replace("Model: 2", 'Material: 3, "Material::steel", "" {\nVersion: 102\n}\nModel: 2')
        text = text.replace('C: "OO",1,2', 'C: "OO",1,2\nC: "OO",3,2')
    assert materials(write(tmp_path / "a.fbx", text)) == {"Wall": expected}


def test_tiles_of_different_materials_do_not_merge_and_the_innermost_property_wins(tmp_path):
    def made_of(name):
        return f'<properties><property name="material" value="{name}"/></properties>'

    tiles = "".join(f'<tile id="{index}">{made_of("wood")}</tile>' for index in (1, 2))
    tileset = f'<tileset firstgid="1" name="t" tilewidth="16" tileheight="16">{tiles}</tileset>'
    gate = f'<objectgroup><object x="0" y="32" width="80" height="16">{made_of("steel")}</object></objectgroup>'
    group = f'<group name="walls">{made_of("stone")}{tile_layer("row", [[1, 2, 3, 2, 1]])}{gate}</group>'
    colliders = convert(write(tmp_path / "a.tmx", tmx(tileset + group)))["colliders"]
    found = [(each["material"], each["size"][0]) for each in colliders]
    assert found == [("stone", 1), ("stone", 1), ("wood", 3), ("steel", 5)]


def test_a_material_in_a_tmx_may_be_named_by_a_number(tmp_path):
    steel = '<properties><property name="material" value="304"/></properties>'
    gate = f'<objectgroup name="walls"><object x="0" y="0" width="80" height="16">{steel}</object></objectgroup>'
    assert [each["material"] for each in convert(write(tmp_path / "a.tmx", tmx(gate)))["colliders"]] == ["304"]
