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

pub fn parse_slope(text: &str) -> Result<f32, String> {
    parse_finite(text)
        .and_then(|value| if value.abs() <= 60.0 { Ok(value) } else { Err("it must be from -60 to 60".into()) })
}

pub fn parse_point(text: &str) -> Result<throng::glam::Vec3, String> {
    let numbers = text.split(',').map(|number| parse_finite(number.trim())).collect::<Result<Vec<_>, _>>();
    let numbers = numbers.ok().and_then(|numbers| <[f32; 3]>::try_from(numbers).ok());
    numbers.map(Into::into).ok_or("write three finite numbers, as in 2,1.5,3".into())
}
