//! What triangles do to sound: occlusion, diffraction, reflections and probes.
