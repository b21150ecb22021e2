"""Writes the small glTF, GLB and PNG files that tests read."""

import base64
import copy
import json
import struct
import zlib

# A 2 m cube, each face a quad that is counter-clockwise from outside.
CUBE_POINTS = [[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
CUBE_QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def cube_gltf(nodes):
    """A document and its buffer. As exporters do, it repeats a vertex for each face, beside a normal."""
    vertices = b"".join(struct.pack("<6f", 9, 9, 9, *CUBE_POINTS[i]) for quad in CUBE_QUADS for i in quad)
    indices = struct.pack("<36H", *(4 * face + i for face in range(6) for i in (0, 1, 2, 0, 2, 3)))
    children = {child for node in nodes for child in node.get("children", [])}
    document = {
        "asset": {"version": "2.0"}, "scene": 0, "nodes": nodes,
        "scenes": [{"nodes": [i for i in range(len(nodes)) if i not in children]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 24, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(vertices), "byteStride": 24},
                        {"buffer": 0, "byteOffset": len(vertices), "byteLength": len(indices)}],
        "buffers": [{"byteLength": len(vertices + indices)}]}
    return document, vertices + indices


def add_accessor(document, buffer, kind, letter, values, **more):
    """Returns the new accessor's index, and the longer buffer."""
    data = struct.pack(f"<{len(values)}{letter}", *values)
    document["bufferViews"].append({"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)})
    document["accessors"].append({"bufferView": len(document["bufferViews"]) - 1, "type": kind, **more,
                                  "componentType": {"f": 5126, "B": 5121, "h": 5122}[letter],
                                  "count": len(values) // {"VEC3": 3, "VEC4": 4, "MAT4": 16}[kind]})
    document["buffers"][0]["byteLength"] = len(buffer + data)
    return len(document["accessors"]) - 1, buffer + data


def physics_gltf(nodes, shapes):
    """As Godot writes one. A node's `physics` becomes its OMI_physics_body, and mesh 0 is the cube."""
    nodes = copy.deepcopy(nodes)
    for node in nodes:
        if "physics" in node:
            node["extensions"] = {"OMI_physics_body": node.pop("physics")}
    document, buffer = cube_gltf(nodes)
    listed = [{"type": kind, kind: sizes} for kind, sizes in shapes]
    return glb({**document, "extensions": {"OMI_physics_shape": {"shapes": listed}}}, buffer)


def with_uri(document, uri):
    document = copy.deepcopy(document)
    document["buffers"][0]["uri"] = uri
    return document


def embedded(document, buffer):
    return with_uri(document, "data:application/octet-stream;base64," + base64.b64encode(buffer).decode())


def glb(document, buffer):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer),
                                                                          b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def png(width, rows, depth=8, color_type=0, **chunks):
    """`rows` hold every channel of each pixel. `chunks` go between the header and the pixels."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = b"".join(b"\0" + struct.pack(f">{len(row)}{'H' if depth == 16 else 'B'}", *row) for row in rows)
    header = struct.pack(">IIBBBBB", width, len(rows), depth, color_type, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(pixels), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(kind.encode(), data) for kind, data in parts.items())
