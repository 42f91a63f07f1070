//! Whatever the importer lets through is drawn, as triangles and as impostors, with no write outside a buffer.

use serde_json::json;
use throng::{
    Crowd, Look, Model,
    glam::{Affine3A, Vec3},
};

use super::setting;
use crate::support::{
    gltf::{baked, exercise::tight_limits, file::File, mutate::damaged, samples},
    harness::{Bench, PLAIN, front, with_guarded_memory, with_host},
};

/// One near and one far.
fn pair(model: &Model) -> Crowd {
    let (mut crowd, look) = (Crowd::new(), Look::new(model));
    for place in [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(5.0, 5.0, -40.0)] {
        let id = crowd.spawn(&look, Affine3A::from_translation(place)).unwrap();
        model.clips().iter().take(1).for_each(|clip| crowd.play(id, clip).unwrap());
    }
    crowd.advance(0.4).unwrap();
    crowd
}

#[test]
fn damaged_models_that_load_can_be_drawn() {
    let files = [samples::rigged(), samples::hill(), samples::rigged(), samples::quantized(), samples::draco(1)];
    let load = |seed: u64| {
        let whole: &File = &files[seed as usize % files.len()];
        Model::from_bytes(&damaged(whole, seed), &tight_limits()).ok()
    };
    draw_those_that_load(load);
}

#[test]
fn damaged_baked_models_that_load_can_be_drawn() {
    let files = [samples::rigged(), samples::hill()].map(|file| baked::bake(&file));
    draw_those_that_load(|seed| {
        Model::from_bytes(&baked::damaged(&files[seed as usize % 2], seed), &tight_limits()).ok()
    });
}

fn draw_those_that_load(load: impl Fn(u64) -> Option<Model>) {
    let (count, first_seed) = (setting("THRONG_STRESS_MODELS", 200), setting("THRONG_STRESS_SEED", 1) << 32);
    let load = |seed: u64| Some((seed, load(seed)?));
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let (mut bench, mut seen) = (Bench::with_allocator(host, allocator, PLAIN), [0; 2]);
            for (seed, model) in (first_seed..).filter_map(load).take(count as usize) {
                println!("seed {seed}");
                let crowd = pair(&model);
                for (detail_limit, seen) in [2, 0].into_iter().zip(&mut seen) {
                    let mut settings = bench.renderer.settings();
                    settings.detail_limit = detail_limit;
                    bench.renderer.set_settings(settings).unwrap();
                    *seen += u64::from(bench.picture(&crowd, front()).covered() > 0);
                }
            }
            assert!(seen.iter().all(|&seen| seen > count / 2), "only {seen:?} of {count} showed");
        });
    });
}

#[test]
fn many_large_parts_in_one_place_share_an_allowance_for_their_impostors() {
    let mut file = samples::square();
    file.json["nodes"] = json!(vec![json!({"mesh": 0}); 300]);
    let model = Model::from_gltf(&file.glb()).unwrap();
    with_host(|host| {
        let mut bench = Bench::new(host, PLAIN);
        assert!(bench.picture(&pair(&model), front()).covered() > 100);
        assert!(bench.memory() < 400 << 20, "{:?}", bench.renderer.memory());
    });
}
