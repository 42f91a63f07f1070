//! Tests that draw. Each opens a device with validation on, and fails on any message.

mod support;

mod drawing {
    mod baking;
    mod crowds;
    mod cutouts;
    mod devices;
    mod dressing;
    mod effects;
    mod embedding;
    mod environments;
    mod far_tiers;
    mod fur;
    mod impostors;
    mod levels;
    mod materials;
    mod modifiers;
    mod occlusion;
    mod picking;
    mod shadows;
    mod sorting;
    mod steady;
    mod stereo;
    mod temporal;
    mod visibility_buffer;
}
