//! Loading models: what opens, what is refused, and what it costs.
#![cfg(feature = "gltf")]

mod support;

mod import {
    mod baked;
    mod builders;
    mod cache;
    mod checks;
    mod codecs;
    mod corpus;
    #[cfg(feature = "standalone")]
    mod drawing;
    mod extensions;
    mod geometry;
    mod limits;
    mod materials;
    mod mutation;
    mod paths;
    mod refusals;
    mod vrm;
}
