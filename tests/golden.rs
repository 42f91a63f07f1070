//! Pictures that must stay the same. `THRONG_UPDATE_GOLDENS=1` rewrites the files in `tests/golden`.

#[allow(dead_code, reason = "the drawing tests use the rest")]
#[path = "drawing/common.rs"]
mod common;

mod golden {
    mod comparison;
    mod crowds;
    mod materials;
    mod shot;
}
