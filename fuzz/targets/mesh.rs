//! Feeds arbitrary bytes to the readers of OBJ and glTF, and casts rays at whatever they accept.
//!
//! `scripts/fuzz SECONDS mesh` runs it.

#![no_main]

use cuecast_acoustics::rays::{Geometry, Leg, Occluder, Shape, reflections};
use cuecast_assets::{decode_mesh, looks_too_large};
use cuecast_shared::level::Material;
use cuecast_shared::{Pose, to_position};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["mesh.obj", "mesh.glb"] {
        // No folder has this name, so no buffer that a file names is ever read.
        let Ok(mesh) = decode_mesh(&std::path::Path::new("\0").join(name), bytes) else { continue };
        looks_too_large(&mesh);
        let mut geometry = Geometry::default();
        geometry.insert(0, Shape::new(&mesh, |_| Material::default()), Pose::at([0, 0, 0]));
        let [source, listener] = mesh.bounds().map(to_position);
        let mut occluder = Occluder::default();
        occluder.update(0.0, &geometry, 200, &[Leg { id: 0, source, listener, importance: 1.0 }]);
        let gains = occluder.get(0).into_iter().flat_map(|heard| heard.band_gains);
        let taps = reflections(&geometry, source, listener, 32);
        assert!(gains.chain(taps.iter().map(|tap| tap.gain())).all(|it| (0.0..=1.0).contains(&it)));
    }
});
