//! Reads the numbers that options take.

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.filter(|sides| !sides.contains(&0)).ok_or("write a width and a height above zero, as in 1280x720".into())
}

fn parse_finite(text: &str) -> Result<f32, String> {
    text.parse().ok().filter(|value: &f32| value.is_finite()).ok_or("it must be a finite number".into())
}

pub fn parse_scale(text: &str) -> Result<f32, String> {
    parse_finite(text)
        .and_then(|value| if value.is_normal() { Ok(value) } else { Err("nothing is drawn at a scale of 0".into()) })
}

pub fn parse_not_negative(text: &str) -> Result<f32, String> {
    parse_finite(text).and_then(|value| if value >= 0.0 { Ok(value) } else { Err("it must not be negative".into()) })
}

pub fn parse_share(text: &str) -> Result<f32, String> {
    parse_not_negative(text)
        .and_then(|value| if value <= 1.0 { Ok(value) } else { Err("it must be from 0 to 1".into()) })
}
