use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cuecast_shared::hash;
use serde_json::{Value, json};

use super::*;

const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n";

fn from_obj(text: &str) -> Result<Mesh, Error> {
    obj::read(&Text::decode("a.obj", text.as_bytes())?)
}

fn corners(mesh: &Mesh) -> Vec<[DVec3; 3]> {
    let vertex = |index: u32| DVec3::from(mesh.vertices()[index as usize]);
    mesh.triangles().iter().map(|triangle| triangle.map(vertex)).collect()
}

/// Each triangle's area, negative if it faces -Z.
fn areas(mesh: &Mesh) -> Vec<f64> {
    corners(mesh).iter().map(|&[a, b, c]| (b - a).cross(c - a).z / 2.0).collect()
}

#[test]
fn every_way_of_writing_a_quad_reads_alike() {
    let plain = from_obj(&format!("{SQUARE}f 1 2 3 4")).unwrap();
    assert_eq!(areas(&plain), [2.0, 2.0]);
    for text in [
        format!("{SQUARE}f -4 -3 -2 -1"),
        format!("mtllib missing.mtl\no Wall\n{SQUARE}vt 0 0\nvn 0 0 1\ns off\nf 1/1 2/1/1 3//1 4"),
        format!("# é\n\n{SQUARE}\tf  1 2 \\\n 3\\\n4# done\nl 1 2\nf 1 2\n"),
        format!("f 1 2 3 4\n{SQUARE}"),
        "v 0 0 0 1\nv 2,0 0 0 0.5 0.5 0.5\nv +2. 0.2e1 0\nV 0 2 -0\nF 1 2 3 4\r\n".into(),
    ] {
        assert_eq!(from_obj(&text).unwrap(), plain, "{text}");
    }
}

#[test]
fn a_concave_face_leaves_its_doorway_open() {
    let outline = [[0, 0], [4, 0], [4, 2], [5, 2], [5, 0], [9, 0], [9, 3], [0, 3]];
    let vertices: String = outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    for (face, sign) in [("f 1 2 3 4 5 6 7 8", 1.0), ("f 8 7 6 5 4 3 2 1", -1.0)] {
        let areas = areas(&from_obj(&format!("{vertices}{face}")).unwrap());
        assert!(areas.iter().all(|area| area * sign >= 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f64>(), 25.0 * sign);
    }
}

#[test]
fn faces_are_on_the_surface_last_named() {
    let faces = "f 1 2 3\nusemtl unused\nusemtl Material #25 # old\nf 1 2 3\nusemtl\nf 1 1 1";
    let mesh = from_obj(&format!("{SQUARE}{faces}")).unwrap();
    assert_eq!(mesh.surface_names(), ["", "Material #25"]);
    assert_eq!(mesh.surfaces(), [0, 1, 0]);
}

#[test]
fn a_bad_statement_is_shown_on_its_line() {
    for (line, message) in [
        ("f 1 2 5", "there is no vertex 5: the file has 4"),
        ("f 1 2 0", "there is no vertex 0: they are counted from 1"),
        ("f 1 2 -5", "there is no vertex -5: 4 come before this"),
        (
            "f 1 2 -9223372036854775808",
            "there is no vertex -9223372036854775808: 4 come before this",
        ),
        ("f 1 2 3.5", "expected the number of a vertex"),
        ("f 1", "a face needs 3 to 4096 corners"),
        (&format!("f{}", " 1".repeat(4097)), "a face needs 3 to 4096 corners"),
        ("v 1 2", "a vertex needs three coordinates"),
        ("v 1 nan 2", "a coordinate must be a finite number"),
        ("v 1 1e999 2", "a coordinate must be a finite number"),
        ("v 1 -1.#IND 2", "a coordinate must be a finite number"),
        ("v 1 2 -1.#IND00", "a coordinate must be a finite number"),
        ("v 1 2e9 2", "a coordinate must be within 1e9 of 0"),
        ("v1 2 3", "expected a keyword, such as `v` or `f`"),
        ("surf 0 1 0 1 1 2 3 4", "curved surfaces cannot be read"),
    ] {
        let error = from_obj(&format!("{SQUARE}{line}\nf 1 2 3")).unwrap_err();
        assert_eq!((error.line(), error.message()), (Some(5), message));
    }
    assert_eq!(from_obj(SQUARE).unwrap_err().message(), "it holds no triangles");
}

#[test]
fn a_room_in_centimetres_looks_too_large_and_a_landscape_does_not() {
    let room = Mesh::cuboid([0, 0, 0], [5, 3, 4]).unwrap();
    assert!(!looks_too_large(&room));
    assert!(looks_too_large(&room.map_vertices(|it| it.map(|x| x * 100.0)).unwrap()));
    let mountain = [[0, 900, 0], [-4000, 0, -4000], [4000, 0, -4000], [0, 0, 4000]];
    assert!(!looks_too_large(&Mesh::new(mountain, [[0, 1, 2], [0, 2, 3], [0, 3, 1]]).unwrap()));
}

/// A 2 m square's corners, each followed by four spare bytes, and then six indices.
fn square_buffer() -> Vec<u8> {
    let corners = [[0f32, 0.0], [2.0, 0.0], [0.0, 2.0], [2.0, 2.0]];
    let vertices = corners.into_iter().flat_map(|[x, y]| [x, y, 0.0, 9.0]);
    let indices = [0u16, 1, 3, 0, 3, 2].into_iter().flat_map(u16::to_le_bytes);
    vertices.flat_map(f32::to_le_bytes).chain(indices).collect()
}

fn square_gltf() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_texture_transform"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "wall"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"name": "oak"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 60, "byteStride": 16},
            {"buffer": 0, "byteOffset": 64, "byteLength": 12},
        ],
        "buffers": [{"uri": format!("data:;base64,{}", STANDARD.encode(square_buffer()))}],
    })
}

fn square_glb() -> Vec<u8> {
    let mut root = square_gltf();
    root["buffers"] = json!([{}]);
    let chunk =
        |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let json = chunk(b"JSON", root.to_string().as_bytes());
    [b"glTF\x02\0\0\0\0\0\0\0", &json[..], &chunk(b"BIN\0", &square_buffer())].concat()
}

fn edited(edit: impl FnOnce(&mut Value)) -> Result<Mesh, Error> {
    let mut root = square_gltf();
    edit(&mut root);
    gltf::read(Files::Disk, Path::new("a.gltf"), root.to_string().as_bytes())
}

#[test]
fn embedded_external_and_binary_buffers_read_alike() {
    let embedded = edited(|_| ()).unwrap();
    assert_eq!((areas(&embedded), embedded.surface_names()), (vec![2.0; 2], &["oak".into()][..]));

    let folder = tempfile::tempdir().unwrap();
    let mut root = square_gltf();
    root["buffers"] = json!([{"uri": "my%20wall.bin"}, {"uri": "unused.bin"}]);
    fs::write(folder.path().join("a.gltf"), format!("\u{feff}{root:#}")).unwrap();
    let error = read_mesh(Files::Disk, folder.path().join("a.gltf")).unwrap_err();
    assert!(error.path().ends_with("my wall.bin") && error.message().ends_with("no such file"));

    fs::write(folder.path().join("my wall.bin"), square_buffer()).unwrap();
    fs::write(folder.path().join("b.GLB"), square_glb()).unwrap();
    for name in ["a.gltf", "b.GLB"] {
        assert_eq!(read_mesh(Files::Disk, folder.path().join(name)).unwrap(), embedded);
    }
    assert!(read_mesh(Files::Disk, "a.fbx").unwrap_err().help().unwrap().contains(".obj"));
}

#[test]
fn nodes_place_a_mesh_with_double_precision_and_a_mirror_keeps_its_front() {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let mesh = edited(|root| {
        root["nodes"] = json!([
            {"children": [1, 2], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1e8,0,0,1]},
            {"mesh": 0, "translation": [0.25, 0, 5], "rotation": [0, 0, half, half], "scale": [3, 1, 1]},
            {"mesh": 0, "scale": [-1, 1, 1]},
            {"mesh": 0, "name": "in no scene"},
        ]);
    })
    .unwrap();
    assert!(corners(&mesh)[0][2].abs_diff_eq(DVec3::new(1e8 - 1.75, 6.0, 5.0), 1e-6));
    assert_eq!(areas(&mesh).iter().map(|it| it.round()).collect::<Vec<_>>(), [6.0, 6.0, 2.0, 2.0]);
}

#[test]
fn strips_and_fans_keep_their_front_and_lines_are_left_out() {
    let mesh = edited(|root| {
        root["accessors"][1]["count"] = json!(3);
        root["meshes"][0]["primitives"] = json!([
            {"attributes": {"POSITION": 0}, "mode": 5},
            {"attributes": {"POSITION": 0}, "mode": 1},
            {"attributes": {"POSITION": 0}, "mode": 6},
        ]);
    });
    // The corners are in a strip's order, so the fan folds back.
    assert_eq!(areas(&mesh.unwrap()), [2.0, 2.0, 2.0, -2.0]);
}

#[test]
fn sparse_and_quantised_positions_are_read() {
    let sparse = edited(|root| {
        root["accessors"][0]["sparse"] = json!({
            "count": 1,
            "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123},
            "values": {"bufferView": 0, "byteOffset": 4},
        });
    });
    assert_eq!(sparse.unwrap().vertices()[1], [0.0, 0.0, 9.0]);
    let quantised = edited(|root| {
        root["accessors"][0] = json!({
            "bufferView": 1, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3",
        });
    });
    assert_eq!(quantised.unwrap().vertices()[0], [0.0, 0.0, 1.0 / 255.0]);
}

#[test]
fn a_bad_gltf_file_names_its_fault() {
    for (pointer, value, message) in [
        ("/accessors/0/count", json!(3), "node `wall`: there is no vertex 3: the file has 3"),
        ("/accessors/0/count", json!(5), "buffer view 0 runs past the end"),
        ("/accessors/0/count", json!(1u64 << 60), "accessor 0 holds over 12000000 items"),
        ("/accessors/0/type", json!("VEC2"), "must be of type VEC3"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "buffer view 1 runs past the end"),
        ("/nodes/0", json!({"children": [0]}), "node 0: it is in the scene twice"),
        ("/nodes/0", json!({"mesh": 0, "rotation": [0, 0, 0, 0]}), "vertex 0 is not a number"),
        ("/nodes/0/mesh", json!(7), "there is no mesh 7: the file has 1"),
        ("/nodes/0/mesh", json!("7"), "is not glTF 2.0: invalid type"),
        ("/buffers/0/uri", json!("file:///wall.bin"), "embedded, or at a relative path"),
        ("/buffers/0/uri", json!("data:;base64,*"), "not valid base64"),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), "is compressed with"),
    ] {
        let error = edited(|root| *root.pointer_mut(pointer).unwrap() = value).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
    let error = gltf::read(Files::Disk, Path::new("a.gltf"), b"{\n\"nodes\": [\n}\n").unwrap_err();
    assert_eq!(error.line(), Some(3));
}

#[test]
fn damaged_files_never_panic() {
    let text = format!("{SQUARE}v 1 1 0\nusemtl a\nf 1 2 5 3 4\nf -1 -2/1 -3//2\n");
    for (name, whole) in [("a.glb", square_glb()), ("a.obj", text.into_bytes())] {
        let mut refused = 0;
        for seed in 0..3000 {
            let (mut bytes, chance) = (whole.clone(), hash::mix(seed) as usize);
            bytes[chance % whole.len()] = b"0123456789-. \\\n\xff"[(chance >> 20) % 16];
            bytes.truncate(whole.len() * (chance >> 40 & 127) / 16);
            let read = match name {
                "a.glb" => gltf::read(Files::Disk, Path::new(name), &bytes),
                _ => Text::decode(name, &bytes).and_then(|text| obj::read(&text)),
            };
            refused += usize::from(read.is_err());
        }
        assert!((300..3000).contains(&refused), "{name}: {refused}");
    }
}
