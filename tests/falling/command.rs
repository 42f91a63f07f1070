//! `throng pose --knock-down`.

use std::path::Path;

use crate::support::corpus;

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn pose_shows_the_knight_down_and_then_up_where_it_fell() {
    let corpus = corpus::folder();
    let folder = tempfile::tempdir().unwrap();
    // The middle of the head.
    let head_at = |time: &str| {
        let out = folder.path().join("pose.obj");
        let status = crate::support::process::throng()
            .arg("pose")
            .arg(Path::new(&corpus).join("assets/kaykit/Knight.glb"))
            .args(
                "--parts Knight_Head,Knight_Body --clip Idle --knock-down 0.5 --get-up Lie_StandUp --validate"
                    .split(' '),
            )
            .args(["--time", time, "--out"])
            .arg(&out)
            .status();
        assert!(status.unwrap().success());
        let text = std::fs::read_to_string(out).unwrap();
        let head = text.split("o ").find(|part| part.starts_with("Knight_Head")).unwrap();
        let points = head.lines().filter_map(|line| line.strip_prefix("v "));
        let parse = |line: &str| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f32>>();
        throng::Bounds::of(points.map(|line| throng::glam::Vec3::from_slice(&parse(line)))).center()
    };
    let [down, up] = ["1.9", "1000"].map(head_at);
    assert!(down.y < 0.9 && up.y > 1.4 && up.z < -0.3, "{down}, then {up}");
}
