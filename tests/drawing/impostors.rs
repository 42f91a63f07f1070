use throng::{
    AlphaMode, BodyZone, Clip, Color, Crowd, DebugView, Keys, Look, Material, Mesh, Model, Part, Playback, Pose,
    Skeleton, Transform, Visibility, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

/// A crowd of 400 at about 14 pixels each.
fn distant() -> Studio {
    let mut studio = Studio::new([320, 180]);
    studio.aim(Vec3::new(0.0, 16.0, 14.0), Vec3::new(0.0, 0.0, -12.0));
    studio.stage.lighting.sun_direction = Vec3::new(-0.5, -0.6, -0.6);
    studio.stage.lighting.sky_color = Color::linear(0.3, 0.3, 0.3);
    studio.stage.lighting.ground_color = Color::linear(0.2, 0.2, 0.2);
    studio
}

/// Holds a picture of nothing but impostors against the exact one, and returns it.
#[track_caller]
fn assert_alike(studio: &mut Studio, crowd: &Crowd) -> Picture {
    studio.set(|settings| settings.lod_error = 0.0);
    let exact = studio.render(crowd);
    assert_eq!(studio.statistics().impostors, 0);
    studio.set(|settings| settings.lod_error = 6.0);
    let fast = studio.render(crowd);
    let (statistics, area) = (studio.statistics(), covered(&exact));
    assert!(statistics.impostors >= statistics.visible && area > 2000, "{area} pixels, {statistics:?}");
    let coverage = covered(&fast) as f32 / covered(&exact) as f32;
    // All the light is compared, since antialiasing can spread it over more pixels or fewer.
    let shift = (mean_color(&fast) * coverage).distance(mean_color(&exact));
    let difference = block_difference(&fast, &exact);
    assert!((coverage - 1.0).abs() < 0.05 && shift < 4.0 && difference < 6.0, "{coverage}, {shift}, {difference}");
    let light = coverage * mean_color(&fast).length() / mean_color(&exact).length();
    assert!((light - 1.0).abs() < 0.025, "{light} times the light");
    fast
}

fn edited(edit: impl Fn(&mut Look) -> throng::Result<()>) -> Crowd {
    let mut look = builtin::look(3);
    edit(&mut look).unwrap();
    walkers(400, |_| look.clone())
}

/// It fails on SwiftShader: see `docs/testing.md`.
#[test]
fn impostors_wear_what_their_characters_wear() {
    let mut studio = distant();
    assert_alike(&mut studio, &walkers(400, |n| builtin::look(n as u64)));
    assert_eq!((studio.statistics().triangles, studio.statistics().skinned_vertices), (0, 0));
    let usual = assert_alike(&mut studio, &edited(|_| Ok(())));
    let look = builtin::look(3);
    let names: Vec<_> = look.parts().map(|part| part.name().to_owned()).collect();
    let largest = look.parts().max_by_key(|part| part.indices().len()).unwrap().name().to_owned();
    let glowing = Material::builder("glow").emissive(Color::linear(0.0, 0.6, 0.1)).build().unwrap();
    let crowds = [
        edited(|look| look.set_tint(Color::linear(1.0, 0.1, 0.1))),
        edited(|look| names.iter().try_for_each(|name| look.set_color(name, Color::linear(0.1, 0.2, 1.0)))),
        edited(|look| names.iter().try_for_each(|name| look.set_material(name, Some(&glowing)))),
        edited(|look| names.iter().try_for_each(|name| look.set_hidden_zones(name, &[BodyZone::Legs, BodyZone::Feet]))),
        edited(|look| look.set_visibility(&largest, Visibility::Hidden)),
        edited(|look| look.set_visibility(&largest, Visibility::ShadowOnly)),
        edited(|look| look.set_outfit(Some("#ff0000,#00ff00,#0000ff,#ffffff".parse()?))),
    ];
    for (index, crowd) in crowds.iter().enumerate() {
        assert!(differing(&assert_alike(&mut studio, crowd), &usual, 16) > 100, "edit {index} changed nothing");
    }
}

#[test]
fn impostors_follow_blends_host_poses_and_odd_transforms() {
    let (mut studio, person, look) = (distant(), builtin::person(), builtin::look(5));
    let mut crowd = walkers(400, |_| look.clone());
    let mut lying = Pose::rest(look.skeleton());
    let root = look.skeleton().bones().next().unwrap();
    lying.set(root, Transform { rotation: Quat::from_rotation_z(1.5), ..lying.locals()[0] }).unwrap();
    for (n, id) in crowd.ids().enumerate().collect::<Vec<_>>() {
        let scale = Vec3::new(if n % 2 == 0 { 1.0 } else { -1.3 }, 1.0, 0.8);
        let turned = Affine3A::from_rotation_y(n as f32) * Affine3A::from_scale(scale);
        crowd.set_transform(id, crowd.transform(id).unwrap() * turned).unwrap();
        match n % 3 {
            0 => crowd.play(id, Playback::new(person.clip("run").unwrap()).fade(1.0)).unwrap(),
            1 => crowd.play(id, Playback::pose(lying.clone())).unwrap(),
            _ => {}
        }
    }
    crowd.set_time(0.5).unwrap();
    // A blend's bounds are loose, so it must be further off to count as small.
    studio.aim(Vec3::new(0.0, 24.0, 24.0), Vec3::new(0.0, 0.0, -12.0));
    assert_alike(&mut studio, &crowd);
}

#[test]
fn impostors_cast_shadows_are_antialiased_and_need_no_optional_feature() {
    let crowd = walkers(400, |n| builtin::look(n as u64 % 8));
    let mut studio = distant();
    let usual = assert_alike(&mut studio, &crowd);
    for (samples, required_only) in [(1, true), (4, false)] {
        let mut other = Studio::with([320, 180], samples, required_only);
        other.stage = studio.stage.clone();
        let picture = assert_alike(&mut other, &crowd);
        match samples {
            1 => assert_eq!(differing(&picture, &usual, 0), 0),
            _ => assert!(covered(&picture) > covered(&usual) * 5 / 4),
        }
        let gain = light(&picture) / light(&usual);
        assert!(gain.abs_diff_eq(Vec3::ONE, 0.02), "{gain} times the light with {samples} samples");
    }
    (studio.stage.shadow_distance, studio.stage.lighting.sun_direction) = (Some(400.0), Vec3::new(0.0, -0.2, -1.0));
    studio.set(|settings| settings.detail_limit = 399);
    let shaded = assert_alike(&mut studio, &crowd);
    studio.stage.shadow_distance = None;
    assert!(mean_color(&shaded).length() < 0.95 * mean_color(&studio.render(&crowd)).length());
}

#[test]
fn impostors_keep_holes_and_translucency() {
    let (mut studio, half) = (distant(), image(2, &[[255; 4], [255, 255, 255, 0]]));
    let mut coverage = |material| {
        let (mut crowd, look) = (walkers(400, |_| builtin::look(0)), prop(square(), material));
        for id in crowd.ids().collect::<Vec<_>>() {
            let place = crowd.transform(id).unwrap() * Affine3A::from_scale(Vec3::splat(0.4));
            crowd.despawn(id).unwrap();
            crowd.spawn(&look, place).unwrap();
        }
        studio.set(|settings| settings.detail_limit = 0);
        let picture = studio.render(&crowd);
        assert_eq!(studio.statistics().triangles, 0);
        light(&picture).y
    };
    let solid = coverage(unlit(Color::WHITE));
    let holed = unlit(Color::WHITE).texture(throng::TextureSlot::BaseColor, throng::Texture::new(&half));
    assert!((coverage(holed.alpha_mode(AlphaMode::Cutout(0.5))) / solid - 0.5).abs() < 0.08);
    assert!(
        (coverage(unlit(Color::WHITE.with_alpha(0.25)).alpha_mode(AlphaMode::Blended)) / solid - 0.25).abs() < 0.05
    );
}

#[test]
fn past_the_detail_limit_the_smallest_become_impostors_and_none_vanishes() {
    let (mut studio, crowd) = (distant(), walkers(400, |n| builtin::look(n as u64 % 8)));
    studio.set(|settings| settings.lod_error = 0.1);
    let usual = studio.render(&crowd);
    assert_eq!((studio.statistics().impostors, studio.statistics().over_limit), (0, 0));
    for limit in [100, 0] {
        studio.set(|settings| settings.detail_limit = limit);
        let (picture, statistics) = (studio.render(&crowd), studio.statistics());
        let detailed = statistics.visible - statistics.over_limit;
        assert!(
            (u64::from(limit) / 2..=u64::from(limit)).contains(&detailed)
                && statistics.impostors == statistics.over_limit
        );
        assert!(block_difference(&picture, &usual) < 6.0);
    }
}

#[test]
fn past_the_detail_limit_the_limp_stay_down_and_layers_stay_on() {
    let (mut studio, person) = (distant(), builtin::person());
    let lying = person.clip("get_up_back").unwrap().pose_at(0.0);
    type Change<'a> = &'a dyn Fn(&mut Crowd, throng::CharacterId) -> throng::Result<()>;
    let changes: [Change<'_>; 2] = [&|crowd, id| crowd.set_limp_pose(id, &lying), &|crowd, id| {
        crowd.play(id, Playback::new(person.clip("get_up_front")?).layer(throng::Layer(1)).weight(0.9))
    }];
    for change in changes {
        let mut crowd = edited(|_| Ok(()));
        crowd.ids().collect::<Vec<_>>().into_iter().for_each(|id| change(&mut crowd, id).unwrap());
        let [free, limited] = [20_000, 20].map(|limit| {
            studio.set(|settings| (settings.lod_error, settings.detail_limit) = (8.0, limit));
            studio.render(&crowd)
        });
        let statistics = studio.statistics();
        assert!(statistics.posed == statistics.visible && statistics.impostors == statistics.visible, "{statistics:?}");
        assert!(differing(&free, &limited, 2) < 10 && differing(&free, &studio.render(&edited(|_| Ok(()))), 2) > 2000);
    }
}

#[test]
fn the_detail_limit_goes_to_the_nearest_in_whatever_order_they_came() {
    let (mut studio, look) = (Studio::new([160, 90]), builtin::look(1));
    studio.aim(Vec3::new(0.0, 1.0, 12.0), Vec3::Y);
    let mut crowd = Crowd::new();
    // The far ones are all alike, and stand to the left.
    (0..300).for_each(|_| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::new(-12.0, 0.0, -14.0))).unwrap());
    (0..8).for_each(|n| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::X * (1.0 + 0.6 * n as f32))).unwrap());
    let mut right_half = |limit| {
        studio.set(|settings| (settings.lod_error, settings.detail_limit) = (0.02, limit));
        let pixels: Vec<_> = studio.render(&crowd).pixels().chunks(160).flat_map(|line| &line[80..]).copied().collect();
        (pixels, 308 - studio.statistics().over_limit)
    };
    let [(all, _), (nearest, eight), (_, many), (none, zero)] = [308, 8, 200, 0].map(&mut right_half);
    assert!(nearest == all && none != all);
    assert!((eight, zero) == (8, 0) && (130..=200).contains(&many), "{eight}, {many}, {zero}");
}

#[test]
fn a_character_that_fills_the_view_is_whole_past_the_detail_limit() {
    let look = builtin::look(1);
    for required_only in [false, true] {
        let (mut studio, mut crowd) = (Studio::with([300, 400], 1, required_only), alone(&look).0);
        (0..8).for_each(|_| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::Y * 1000.0)).unwrap());
        studio.stage.lighting.sky_color = Color::WHITE;
        studio.aim(Vec3::new(0.0, 0.9, 2.6), Vec3::Y * 0.9);
        let triangles = covered(&studio.render(&crowd)) as f32;
        studio.set(|settings| settings.detail_limit = 0);
        let coverage = covered(&studio.render(&crowd)) as f32 / triangles;
        assert_eq!((studio.statistics().impostors, studio.statistics().triangles), (1, 0));
        assert!(triangles > 10_000.0 && (coverage - 1.0).abs() < 0.1, "{coverage} of {triangles} pixels");
    }
}

#[test]
fn a_character_does_not_pop_on_its_way_through_the_tiers() {
    let (mut studio, look) = (Studio::with([96, 96], 4, false), builtin::look(4));
    studio.stage.lighting.sky_color = Color::WHITE;
    // The others are out of sight, and make the crowd worth impostors.
    let mut crowd = alone(&look).0;
    (0..8).for_each(|_| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::Y * 1000.0)).unwrap());
    let (mut ratios, mut tiers) = (Vec::new(), Vec::new());
    for step in 0..40 {
        let offset = Vec3::new(0.3, 0.2, 1.0) * 2.5 * 1.05f32.powi(step);
        let [exact, fast] = [0.0, 1.0].map(|error| {
            studio.set(|settings| settings.lod_error = error);
            // At the end a few dozen samples hold most of the light, so one picture's share of them is largely luck.
            let light_in = |turn: u8| {
                let aside = Vec3::new(0.0031, 0.0013, 0.0) * offset.length() * f32::from(turn);
                studio.aim(Vec3::Y * 0.9 + offset, Vec3::Y * 0.9 + aside);
                let linear = |pixel: &[u8; 4]| (f32::from(pixel[1]) / 255.0).powf(2.2);
                studio.render(&crowd).pixels().iter().map(linear).sum::<f32>()
            };
            (0..4).map(light_in).sum::<f32>()
        });
        ratios.push(fast / exact);
        tiers.push(studio.statistics().impostors);
    }
    assert!(tiers.is_sorted() && tiers[0] == 0 && tiers[39] == 1, "{tiers:?}");
    assert!(ratios.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.12), "{ratios:?}");
}

#[test]
fn debug_views_tell_tiers_and_regions_apart() {
    let (mut studio, crowd) = (distant(), walkers(400, |_| builtin::look(0)));
    let mut color = |view, error| {
        studio.set(|settings| (settings.debug_view, settings.lod_error) = (view, error));
        mean_color(&studio.render(&crowd)).normalize()
    };
    let [full, far] = [0.0, 3.0].map(|error| color(DebugView::DetailLevel, error));
    assert!(full.x > 0.85 && far.z > far.y + 0.2, "{full} and {far}");
    assert!(color(DebugView::ShellCount, 1.0).distance(Vec3::ONE.normalize()) < 0.01);
    let [exact, fast] = [0.0, 3.0].map(|error| color(DebugView::Region, error));
    assert!(exact.distance(fast) < 0.03 && exact.distance(color(DebugView::Off, 0.0)) > 0.05);
}

/// A swinging chain of three bones, with a ball of pure red, green or blue on each joint.
fn chain() -> (Look, Clip, Clip) {
    let mut builder = Skeleton::builder();
    let link = Transform { translation: Vec3::Y, ..Transform::IDENTITY };
    let mut bones = vec![builder.bone("root", None, Transform::IDENTITY)];
    (0..3).for_each(|n| bones.push(builder.bone(format!("joint {n}"), Some(bones[n]), link)));
    let skeleton = builder.build().unwrap();
    let on_ball = |n: u32| {
        Quat::from_rotation_y((n % 33) as f32 / 5.093) * Quat::from_rotation_z((n / 33) as f32 / 5.093) * Vec3::Y * 0.3
    };
    let quads = (0..16 * 33).filter(|n| n % 33 < 32).flat_map(|n| [n, n + 33, n + 1, n + 1, n + 33, n + 34]);
    let ball = Mesh::builder((0..17 * 33).map(on_ball).collect()).indices(quads.collect()).build().unwrap();
    let part = |n: usize| {
        let [red, green, blue] = Vec3::AXES[n].to_array();
        let paint = unlit(Color::linear(red, green, blue)).double_sided(true).build().unwrap();
        Part::rigid("ball", &ball, &paint, &skeleton, bones[n + 1], Affine3A::IDENTITY).unwrap()
    };
    let swing = |seconds: f32, angle: f32| {
        let keys = || {
            Keys::linear(vec![0.0, seconds / 2.0, seconds], [-angle, angle, -angle].map(Quat::from_rotation_z).into())
        };
        bones[..3]
            .iter()
            .fold(Clip::builder("swing", &skeleton), |clip, &bone| clip.rotation(bone, keys()))
            .build()
            .unwrap()
    };
    (
        Look::new(&Model::new(&skeleton, (0..3).map(part).collect(), Vec::new()).unwrap()),
        swing(0.5, 0.7),
        swing(1.3, -0.4),
    )
}

#[test]
fn in_every_tier_the_drawn_joints_are_within_the_error_of_the_cpu_samplers() {
    const SIDE: usize = 160;
    let (mut studio, (look, fast, slow)) = (Studio::new([SIDE as u32; 2]), chain());
    studio.aim(Vec3::new(0.0, 1.5, 14.0), Vec3::Y * 1.5);
    let mut tiers = std::collections::BTreeSet::new();
    for (error, blends) in [0.5, 1.0, 2.0, 3.0, 4.0, 8.0].into_iter().flat_map(|error| [(error, false), (error, true)])
    {
        studio.set(|settings| settings.lod_error = error);
        let (mut crowd, id) = alone(&look);
        (0..16).for_each(|_| _ = crowd.spawn(&look, Affine3A::from_translation(Vec3::Y * 1000.0)).unwrap());
        crowd.play(id, &fast).unwrap();
        if blends {
            crowd.play(id, Playback::new(&slow).fade(2.0)).unwrap();
        }
        for time in (0..8).map(|step| 0.013 + 0.171 * f64::from(step)) {
            crowd.set_time(time).unwrap();
            let (picture, bones) = (studio.render(&crowd), crowd.pose(id).unwrap().model_matrices());
            let camera = studio.stage.camera(picture.size());
            for channel in 0..3 {
                let shown = picture.pixels().iter().enumerate().filter(|(_, pixel)| pixel[channel] > 128);
                let places: Vec<_> =
                    shown.map(|(n, _)| Vec2::new((n % SIDE) as f32, (n / SIDE) as f32) + 0.5).collect();
                let joint = camera.world_from_view().inverse().transform_point3(bones[channel + 1].translation.into());
                let expected = (camera.clip_from_view().project_point3(joint).truncate() + 1.0) * SIDE as f32 / 2.0;
                let apart = (places.iter().sum::<Vec2>() / places.len() as f32).distance(expected);
                assert!(apart <= error, "joint {channel} is {apart} pixels out at {time} s, where {error} are allowed");
            }
            let statistics = studio.statistics();
            tiers.insert((statistics.impostors, statistics.posed, statistics.triangles));
        }
    }
    // Impostors in a baked pose and in their own, and triangles at several levels.
    assert!(tiers.contains(&(1, 0, 0)) && tiers.contains(&(1, 1, 0)) && tiers.len() >= 4, "{tiers:?}");
}

#[test]
fn an_impostors_upright_edge_crosses_four_samples_one_by_one() {
    let (mut studio, mut crowd) = (Studio::with([32, 32], 4, false), Crowd::new());
    let id = crowd.spawn(&prop(square(), unlit(Color::WHITE)), Affine3A::IDENTITY).unwrap();
    (0..8).for_each(|_| _ = crowd.spawn(&builtin::look(0), Affine3A::from_translation(Vec3::Y * 1000.0)).unwrap());
    studio.aim(Vec3::Z * 12.0, Vec3::ZERO);
    studio.set(|settings| settings.lod_error = 6.0);
    let mut shades = std::collections::BTreeSet::new();
    for step in 0..16 {
        crowd.set_transform(id, Affine3A::from_translation(Vec3::X * 0.025 * step as f32)).unwrap();
        shades.extend(studio.render(&crowd).pixels()[16 * 32..17 * 32].iter().map(|pixel| pixel[0]));
        assert_eq!(studio.statistics().impostors, 1);
    }
    assert_eq!(shades.len(), 5, "{shades:?}");
}
