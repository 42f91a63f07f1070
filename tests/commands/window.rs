//! `throng demo --plain` on a virtual display.

use std::time::Duration;

use crate::support::{display::Display, process::Running};

#[test]
fn the_window_draws_orbits_zooms_resizes_hides_and_quits() {
    let (display, mut command) = (Display::new([640, 480]), crate::support::process::throng());
    let mut demo = display.spawn(command.args(["demo", "--plain", "--count", "4", "--size", "320x240", "--validate"]));
    // The title gains its counts once frames are being drawn.
    let window = demo.wait_for("the window", || display.find_window("--name draw.calls"));
    let screenshot = || {
        // The header starts with its own length, and holds the title, which keeps changing.
        let file = display.screenshot(&window);
        file.first_chunk().map_or(Vec::new(), |length| file[u32::from_be_bytes(*length) as usize..].to_vec())
    };
    let next_still = |demo: &mut Running, last: &[u8]| {
        demo.wait_for("a new, still picture", || {
            let picture = screenshot();
            std::thread::sleep(Duration::from_millis(700));
            (!picture.is_empty() && picture != last && picture == screenshot()).then_some(picture)
        })
    };
    display.xdotool(&format!("mousemove 100 100 windowfocus --sync {window} sleep 0.5 key p"));
    let mut last = next_still(&mut demo, &[]);
    for input in
        ["mousedown 1 mousemove 220 120 mouseup 1", "click --repeat 3 4", &format!("windowsize {window} 400 200")]
    {
        display.xdotool(input);
        last = next_still(&mut demo, &last);
    }
    display.xdotool(&format!("windowunmap --sync {window} sleep 0.5 windowmap --sync {window}"));
    demo.wait_for("the picture to come back", || (screenshot() == last).then_some(()));
    display.xdotool(&format!("windowfocus --sync {window} sleep 0.5 key Escape"));
    assert!(demo.exit_status().success());
}
