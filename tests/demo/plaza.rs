use throng::{
    CharacterId, Crowd, HumanBone, Look, Model, Stance, builtin,
    glam::Vec3,
    ragdoll::{Hit, Ragdolls},
    scene::{Formation, Group, Member, Scene, Troupe},
};

/// Not a multiple of the simulation's step, so that places between steps are seen too.
const FRAME: f64 = 1.0 / 24.0;
/// Less than the ground that a walking person and a fox cover.
const RADII: [f32; 2] = [0.42, 0.52];

/// Every fourth is a fox.
fn plaza(count: usize, spacing: f32) -> (Crowd, Troupe) {
    let member = |look: &Look, model: Model| {
        Member::new(look, ["idle", "walk", "walk", "run"].map(|name| model.clip(name).unwrap()))
    };
    let mut members = vec![member(&builtin::look(0), builtin::person()); 3];
    members.push(member(&Look::new(&builtin::animal()), builtin::animal()));
    let (mut crowd, group) = (Crowd::new(), Group::new(members, count).with_formation(Formation::Plaza));
    let troupe = group.with_spacing(spacing).with_center(Vec3::new(40.0, 0.0, -7.0)).spawn(&mut crowd).unwrap();
    (crowd, troupe)
}

fn advance(crowd: &mut Crowd, troupe: &mut Troupe, seconds: f64) -> Vec<Vec3> {
    crowd.advance(seconds).unwrap();
    troupe.travel(crowd).unwrap();
    crowd.ids().map(|id| crowd.transform(id).unwrap().translation.into()).collect()
}

#[test]
fn nobody_overlaps_or_gets_stuck_in_five_minutes() {
    // The second asks for less room than they need, and gets the least that is allowed.
    for spacing in [2.0, 0.1] {
        let (mut crowd, mut troupe) = plaza(120, spacing);
        let mut places = advance(&mut crowd, &mut troupe, 0.0);
        let (mut standing, frames) = (0, (300.0 / FRAME) as usize);
        let mut walked_late = vec![0.0; places.len()];
        for frame in 0..frames {
            let before = std::mem::replace(&mut places, advance(&mut crowd, &mut troupe, FRAME));
            for (one, place) in places.iter().enumerate() {
                let radius = |index: usize| RADII[usize::from(index % 4 == 3)];
                for (other, elsewhere) in places[..one].iter().enumerate() {
                    let gap = place.distance(*elsewhere) - radius(one) - radius(other);
                    assert!(gap > 0.0, "{one} and {other} overlap by {gap} in frame {frame}");
                }
                assert!(
                    place.distance(Vec3::new(40.0, 0.0, -7.0)) < 25.0,
                    "{one} has left, for {place}, in frame {frame} with a spacing of {spacing}"
                );
                standing += usize::from(*place == before[one]);
                walked_late[one] += if frame > frames / 2 { place.distance(before[one]) } else { 0.0 };
            }
        }
        let (share, least) = (standing as f32 / (frames * 120) as f32, walked_late.into_iter().fold(1e9, f32::min));
        assert!((0.05..0.4).contains(&share) && least > 20.0, "{share} stand, and one walks only {least} m");
    }
}

#[test]
fn planted_feet_stay_where_they_are() {
    let (mut crowd, mut troupe) = plaza(40, 2.0);
    let people: Vec<_> = crowd.ids().filter(|&id| crowd.look(id).unwrap().rig().is_humanoid()).collect();
    let feet = |crowd: &Crowd, id: CharacterId| {
        let bones = [HumanBone::LeftToes, HumanBone::RightToes].map(|toes| crowd.look(id).unwrap().rig().bone(toes));
        bones.map(|bone| Vec3::from(crowd.bone_transform(id, bone.unwrap()).unwrap().translation))
    };
    let facing = |crowd: &Crowd, id| crowd.transform(id).unwrap().z_axis;
    let (mut slips, mut straight_slips) = (Vec::new(), Vec::new());
    for _ in 0..500 {
        let before: Vec<_> = people.iter().map(|&id| (feet(&crowd, id), facing(&crowd, id))).collect();
        advance(&mut crowd, &mut troupe, FRAME);
        for (&id, (before, faced)) in people.iter().zip(before) {
            let (speed, now) = (troupe.velocity(&crowd, id).unwrap().length(), feet(&crowd, id));
            let stiller = [0, 1].map(|foot| now[foot].distance(before[foot])).into_iter().fold(1e9, f32::min);
            let slip = (speed > 0.0).then(|| stiller / FRAME as f32 / speed);
            slips.extend(slip);
            straight_slips.extend(slip.filter(|_| faced.distance(facing(&crowd, id)) < 0.002));
        }
    }
    // Medians, since a runner is often in the air. A slip is a share of the body's speed.
    for (mut slips, limit) in [(straight_slips, 0.03), (slips, 0.15)] {
        slips.sort_by(f32::total_cmp);
        let median = slips[slips.len() / 2];
        println!("{median} {}", slips.len());
        assert!(slips.len() > 1000 && median < limit, "a planted foot slips by {median}");
    }
}

#[test]
fn the_fallen_are_walked_round_and_go_on_from_where_they_get_up() {
    let (mut crowd, mut troupe) = plaza(60, 2.0);
    let (id, mut ragdolls) = (troupe.ids()[4], Ragdolls::new());
    let chest = Vec3::from(crowd.transform(id).unwrap().translation) + 1.3 * Vec3::Y;
    ragdolls.go_limp(&mut crowd, id, Hit::new().impulse(130.0 * Vec3::X, chest)).unwrap();
    let mut run = |crowd: &mut Crowd, ragdolls: &mut Ragdolls, seconds: f64| -> Vec<Vec<Vec3>> {
        let frame = |_| {
            let places = advance(crowd, &mut troupe, FRAME);
            ragdolls.update(crowd).unwrap();
            places
        };
        (0..(seconds / FRAME) as usize).map(frame).collect()
    };
    run(&mut crowd, &mut ragdolls, 25.0);
    for places in run(&mut crowd, &mut ragdolls, 20.0) {
        assert_eq!(places.iter().filter(|place| place.distance(places[4]) < 1.2).count(), 1);
    }
    let rise = throng::GetUp::new([builtin::person().clip("get_up_front").unwrap()]);
    ragdolls.get_up(&mut crowd, id, &rise).unwrap();
    let path: Vec<Vec3> = run(&mut crowd, &mut ragdolls, 40.0).iter().map(|places| places[4]).collect();
    let steps: Vec<f32> = path.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    assert_eq!(crowd.stance(id).unwrap(), Stance::Animated);
    assert!(steps.iter().all(|step| *step < 0.2) && steps.iter().sum::<f32>() > 5.0);
}

#[test]
fn the_frame_rate_changes_nothing_and_any_time_is_reached() {
    let [(mut slow, mut slow_troupe), (mut fast, mut fast_troupe)] = [(); 2].map(|()| plaza(30, 2.0));
    (1..512).for_each(|_| drop(advance(&mut fast, &mut fast_troupe, 1.0 / 64.0)));
    assert_eq!(advance(&mut fast, &mut fast_troupe, 1.0 / 64.0), advance(&mut slow, &mut slow_troupe, 8.0));
    slow_troupe.release(slow_troupe.ids()[3]);
    slow.despawn(slow_troupe.ids()[5]).unwrap();
    assert!(slow_troupe.travel(&mut fast).is_err());
    for jump in [1e8, -2e8] {
        assert!(advance(&mut slow, &mut slow_troupe, jump).iter().all(|place| place.length() < 60.0));
    }
}

#[test]
fn a_plaza_of_any_size_and_scale_works() {
    let cases =
        ["count = 0", "count = 1", "scale = 1e-30", "scale = -2", "scale = 1e6", "spacing = 1e-6", "spacing = 1e6"];
    for case in cases {
        let count = if case.starts_with("count") { "" } else { "count = 9" };
        let text = format!("version = 1\n[[groups]]\nformation = 'plaza'\nclips = ['walk']\n{count}\n{case}");
        let outcome = Scene::from_toml(text.as_bytes()).and_then(|scene| {
            let mut crowd = Crowd::new();
            let mut troupe = scene.build()?.0[0].spawn(&mut crowd)?;
            crowd.advance(3.0).and_then(|()| troupe.travel(&mut crowd))
        });
        assert!(outcome.is_ok(), "{case}: {outcome:?}");
    }
}
