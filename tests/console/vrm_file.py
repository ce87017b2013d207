"""A tiny VRM character. Each expression unfolds a patch of its own colour, so a picture tells."""

import io
import json
import struct

import numpy as np
from matplotlib.image import imsave

COLOURS = {
    "happy": (1, 1, 0),
    "surprised": (1, 0, 1),
    "aa": (1, 0, 0),
    "blink": (0, 0, 1),
    "lookLeft": (0, 1, 1),
}
SKIN, HAIR = (0, 1, 0), (1, 1, 1)
"""The skin's colour is a texture's. The hair is a patch above the head, which shows its turns."""
_OLD_NAMES = {"happy": "joy", "surprised": "unknown", "aa": "a", "lookLeft": "lookleft"}
# By bone, its parent and its place from that.
_BONES = {
    "hips": (None, (0, 0.9, 0)),
    "spine": ("hips", (0, 0.2, 0)),
    "head": ("spine", (0, 0.3, 0)),
} | {
    f"{side}{bone}": (parent if parent in ("hips", "spine") else side + parent, (sign * x, y, 0))
    for side, sign in (("left", 1), ("right", -1))
    for bone, parent, x, y in (
        ("UpperArm", "spine", 0.15, 0.2),
        ("LowerArm", "UpperArm", 0.25, 0),
        ("Hand", "LowerArm", 0.25, 0),
        ("UpperLeg", "hips", 0.1, 0),
        ("LowerLeg", "UpperLeg", 0, -0.4),
        ("Foot", "LowerLeg", 0, -0.4),
    )
}


def vrm_file(version, shapes=()):
    """`shapes` are further expressions, of which the first unfolds the patch of aa."""
    turned = np.array([-1, 1, -1] if version == 0 else [1, 1, 1])  # 0.x faces the other way.
    names, binary = list(_BONES), bytearray()
    nodes = [{"name": n, "translation": (turned * at).tolist()} for n, (_, at) in _BONES.items()]
    for n, (parent, _) in enumerate(_BONES.values()):
        if parent:
            nodes[names.index(parent)].setdefault("children", []).append(n)
    gltf = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes}

    def add(kind, entry):
        gltf.setdefault(kind, []).append(entry)
        return len(gltf[kind]) - 1

    def view(data):
        start = len(binary)
        binary.extend(data + bytes(-len(data) % 4))
        return add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": len(data)})

    def accessor(rows):
        rows = np.array(rows, "<f4")
        entry = {"bufferView": view(rows.tobytes()), "componentType": 5126, "count": len(rows)}
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return add("accessors", entry | limits | {"type": f"VEC{rows.shape[1]}"})

    def patch(bone, colour, x, y, z, width, height, *, unfolds=False, **more):
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
        offsets = turned * np.pad(corners * (width, height), ((0, 0), (0, 1)))
        places = turned * (x, y, z) + offsets * (1, not unfolds, 1)
        look = {"pbrMetallicRoughness": {"baseColorFactor": [*colour, 1], **more}}
        part = {
            "attributes": {"POSITION": accessor(places), "TEXCOORD_0": accessor(corners)},
            "material": add("materials", look | {"extensions": {"KHR_materials_unlit": {}}}),
        }
        if unfolds:
            part["targets"] = [{"POSITION": accessor(offsets * (0, 1, 0))}]
        node = add("nodes", {"mesh": add("meshes", {"primitives": [part]})})
        nodes[names.index(bone)].setdefault("children", []).append(node)
        return node

    imsave(png := io.BytesIO(), np.full((2, 2, 3), SKIN, float), format="png")
    image = add("images", {"bufferView": view(png.getvalue()), "mimeType": "image/png"})
    texture = {"index": add("textures", {"source": image})}
    # As on real characters, the skin is bound to a bone, and shaded and outlined as a cartoon.
    skin = patch("hips", (1, 1, 1), -0.1, 0, 0.05, 0.2, 0.18, baseColorTexture=texture)
    nodes[skin]["skin"] = add("skins", {"joints": [names.index("head")]})
    joints = {"bufferView": view(bytes(24)), "componentType": 5121, "count": 6, "type": "VEC4"}
    gltf["meshes"][0]["primitives"][0]["attributes"] |= {
        "JOINTS_0": add("accessors", joints),
        "WEIGHTS_0": accessor([(1, 0, 0, 0)] * 6),
        "NORMAL": accessor([turned * (0, 0, 1)] * 6),
    }
    order = {"bufferView": view(bytes(range(6))), "componentType": 5121, "count": 6}
    gltf["meshes"][0]["primitives"][0]["indices"] = add("accessors", order | {"type": "SCALAR"})
    outline = {"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.001}
    toon = {"VRMC_materials_mtoon": {"specVersion": "1.0", **outline}}
    gltf["materials"][0]["extensions"] = toon if version else {}
    patch("head", HAIR, -0.02, 0.18, 0.05, 0.04, 0.02)
    patch("spine", (0.1, 0.1, 0.1), -0.15, 0, 0, 0.3, 0.26)
    for bone, x in (("leftUpperArm", 0), ("rightUpperArm", -0.25)):
        patch(bone, (0.3, 0.3, 0.3), x, -0.03, 0, 0.25, 0.06)
    moved = {
        name: patch("head", colour, -0.1 + 0.04 * n, 0.03, 0.06, 0.035, 0.1, unfolds=True)
        for n, (name, colour) in enumerate(COLOURS.items())
    }
    custom = {name: moved["aa"] if name == shapes[0] else None for name in shapes}
    extension = (_old if version == 0 else _new)(names, nodes, moved, custom)
    gltf |= {"extensions": extension, "extensionsUsed": [*extension, *toon, "KHR_materials_unlit"]}
    text = json.dumps(gltf | {"buffers": [{"byteLength": len(binary)}]}).encode()
    chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", binary))
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def _old(bones, nodes, moved, custom):
    groups = [
        {
            "name": name[0].upper() + name[1:],
            "presetName": "unknown" if name in custom else _OLD_NAMES.get(name, name),
            "binds": [{"mesh": nodes[node]["mesh"], "index": 0, "weight": 100}] if node else [],
        }
        for name, node in (moved | custom).items()
    ]
    eyes = {"xRange": 90, "yRange": 1}
    gaze = {"lookAtTypeName": "BlendShape", "lookAtHorizontalOuter": eyes}
    toon = {"shader": "VRM/MToon", "textureProperties": {"_MainTex": 0}, "floatProperties": {}}
    return {
        "VRM": {
            "materialProperties": [toon | {"vectorProperties": {"_Color": [1, 1, 1, 1]}}],
            "specVersion": "0.0",
            "meta": {"title": "Patches"},
            "humanoid": {"humanBones": [{"bone": b, "node": n} for n, b in enumerate(bones)]},
            "firstPerson": {"firstPersonBone": bones.index("head"), **gaze},
            "blendShapeMaster": {"blendShapeGroups": groups},
        }
    }


def _new(bones, _nodes, moved, custom):
    def bound(expressions):
        return {
            name: {"morphTargetBinds": [{"node": node, "index": 0, "weight": 1}] if node else []}
            for name, node in expressions.items()
        }

    licence = "https://vrm.dev/licenses/1.0/"
    return {
        "VRMC_vrm": {
            "specVersion": "1.0",
            "meta": {"name": "Patches", "authors": ["affectd"], "licenseUrl": licence},
            "humanoid": {"humanBones": {bone: {"node": n} for n, bone in enumerate(bones)}},
            "lookAt": {"type": "expression"},
            "expressions": {"preset": bound(moved), "custom": bound(custom)},
        }
    }
