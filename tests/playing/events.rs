//! Named events and "clip finished".

use throng::{Clip, ClipEventKind, Crowd, Layer, Look, Playback, Repeat, builtin};

use super::stage::{clip, playing};
use crate::support::random::Random;

/// Two seconds long.
fn marked() -> Clip {
    let events = [("end", 2.0), ("start", 0.0), ("clap", 0.5)];
    events.into_iter().try_fold(clip("cheer"), |clip, (name, time)| clip.with_event(name, time)).unwrap()
}

/// Each event's name and time.
fn heard(crowd: &mut Crowd) -> String {
    let describe = |event: throng::ClipEvent| match event.kind {
        ClipEventKind::Named(name) => format!("{name} {:.2}", event.time.abs()),
        ClipEventKind::Skipped(count) => format!("skipped {count}"),
        _ => format!("finished {:.2}", event.time),
    };
    crowd.drain_events().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_event_comes_once_however_time_is_cut() {
    for seed in 0..30 {
        let (mut random, (mut crowd, _)) = (Random(seed), playing(Playback::new(&marked()).report_events()));
        while crowd.time() < 4.25 {
            // Quarters land exactly on the events.
            let step = if seed % 2 == 0 { random.pick(&[0.0, 0.25, 0.5]) } else { random.between(0.0, 3.0) };
            crowd.set_time((crowd.time() + f64::from(step)).min(4.25)).unwrap();
        }
        let expected = "start 0.00, clap 0.50, end 2.00, start 2.00, clap 2.50, end 4.00, start 4.00";
        assert_eq!(heard(&mut crowd), expected, "seed {seed}");
    }
}

#[test]
fn a_clip_finishes_once_in_either_direction() {
    for repeat in [Repeat::Once, Repeat::Hold] {
        let playback = Playback::new(&marked()).report_events().repeat(repeat);
        for (playback, expected) in [
            (playback.clone(), "start 0.00, clap 0.50, end 2.00, finished 2.00"),
            (playback.phase(1.0).speed(-2.0), "end 0.00, clap 0.75, start 1.00, finished 1.00"),
        ] {
            let (mut crowd, _) = playing(playback);
            (0..40).for_each(|_| crowd.advance(0.125).unwrap());
            assert_eq!(heard(&mut crowd), expected);
        }
    }
}

#[test]
fn seeks_and_rewinds_pass_no_events() {
    let (mut crowd, id) = playing(Playback::new(&marked()).report_events().repeat(Repeat::Hold).phase(0.1));
    crowd.seek(id, Layer::BASE, 0.5).unwrap();
    crowd.set_time(0.1).unwrap();
    crowd.set_time(-0.75).unwrap();
    assert_eq!(heard(&mut crowd), "");
    crowd.seek(id, Layer::BASE, 1.0).unwrap();
    crowd.set_speed(id, Layer::BASE, 2.0).unwrap();
    crowd.set_time(5.0).unwrap();
    assert_eq!(heard(&mut crowd), "finished -0.75");
}

#[test]
fn clips_that_do_not_ask_or_do_not_show_are_silent() {
    let (mut crowd, id) = playing(Playback::new(&marked()).repeat(Repeat::Hold));
    crowd.set_time(4.0).unwrap();
    crowd.play(id, Playback::new(&marked()).report_events()).unwrap();
    crowd.play(id, Playback::new(&clip("wave")).repeat(Repeat::Once).fade(0.2)).unwrap();
    crowd.set_time(7.0).unwrap();
    assert_eq!(heard(&mut crowd), "clap 6.50");
    crowd.set_limp_pose(id, &clip("idle").pose_at(0.0)).unwrap();
    crowd.set_time(12.0).unwrap();
    assert_eq!(heard(&mut crowd), "");
}

#[test]
fn a_jump_of_a_week_reports_only_the_latest_loops() {
    let (mut crowd, _) = playing(Playback::new(&marked()).report_events());
    crowd.set_time(604_800.75).unwrap();
    let events = heard(&mut crowd);
    assert!(events.ends_with("clap 604800.50") && events.split(',').count() < 60, "{events}");
}

#[test]
fn events_survive_retargeting_and_name_the_clip_that_was_given() {
    let given = marked();
    let (mut crowd, id) = playing(Playback::new(&given).report_events().layer(Layer(2)).phase(0.1));
    crowd.set_look(id, &Look::new(&builtin::brute())).unwrap();
    crowd.set_time(1.0).unwrap();
    let events: Vec<_> =
        crowd.drain_events().map(|event| (event.character, event.layer, event.clip, event.kind)).collect();
    assert_eq!(events, [(id, Layer(2), given, ClipEventKind::Named("clap".into()))]);
}

#[test]
fn an_event_outside_its_clip_is_refused() {
    for time in [-0.1, 2.1, f32::NAN] {
        assert!(clip("cheer").with_event("late", time).is_err());
    }
}

#[test]
fn a_long_jump_says_how_many_events_it_leaves_out() {
    for speed in [1.0, -1.0] {
        let (mut crowd, _) = playing(Playback::new(&marked()).report_events().phase(0.5).speed(speed));
        crowd.set_time(2000.0).unwrap();
        let count = |event: throng::ClipEvent| if let ClipEventKind::Skipped(count) = event.kind { count } else { 1 };
        let counts: Vec<u64> = crowd.drain_events().map(count).collect();
        assert!(counts.len() < 60);
        assert_eq!(counts.iter().sum::<u64>(), 3000);
    }
}
