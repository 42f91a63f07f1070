//! The GPU under stress. Each test runs with validation on, and fails on any message or leak.

mod support;

mod stress {
    mod cast;
    mod damaged_models;
    mod full_tables;
    mod full_textures;
    mod modifiers;
    mod odd_input;
    mod random_run;
    mod recovery;

    fn setting(name: &str, default: u64) -> u64 {
        std::env::var(name)
            .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
    }
}
