//! Pictures that must stay the same. `THRONG_UPDATE_GOLDENS=1` rewrites the files in `tests/golden`.

mod support;

mod golden {
    mod comparison;
    mod crowds;
    mod materials;
    mod shot;
}
