//! A clip's poses at even steps. Far characters take the nearest one, so they need no posing.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

use crate::{
    asset::{Bounds, Clip, largest_scale},
    binary::array,
};

const MOST_STEPS_PER_SECOND: f32 = 60.0;
const FEWEST_STEPS_PER_SECOND: f32 = 15.0;
/// With fewer, a limb could go and come back between two of the poses that are measured.
const FEWEST_MEASURED_PER_SECOND: f32 = 30.0;
/// As shares of the skeleton's size: how far a step may move a point, and how far from its bone that point is.
const LONGEST_STEP: f32 = 1.0 / 48.0;
const LEVER: f32 = 1.0 / 4.0;
/// For one clip.
const MOST_MATRICES: usize = 1 << 17;

const MOST_TURN_STEPS: f32 = 127.0;
const MOST_TRANSLATION_STEPS: f32 = 8191.0;
/// The bits of 2 to the power of -32, above the 22 that a range has no room for.
const SMALLEST_RANGE: u32 = (127 - 32) << 1;
const RANGE_BITS: u32 = 7;

/// A bone's matrix in 16 bytes. Each of the first three words has a row's turn, 8 bits an entry, and the top 8 bits of
/// its translation. The fourth has the low 6 bits of each translation, and the ranges of the turn and the translation.
pub(crate) type PackedMatrix = [u32; 4];

#[derive(Serialize, Deserialize)]
pub(crate) struct FarPoses {
    /// A `model_from_bone` for each bone: at the start, and at the end of each step.
    #[serde(with = "array")]
    pub matrices: Vec<PackedMatrix>,
    pub steps: u32,
    /// Whether they show all that the clip does.
    pub is_faithful: bool,
}

impl FarPoses {
    pub(super) fn new(clip: &Clip) -> Self {
        let (rest, duration) = (clip.skeleton().rest_matrices(), clip.duration());
        let most = ((duration * MOST_STEPS_PER_SECOND).ceil() as usize).min(MOST_MATRICES / rest.len()).max(1);
        let size = Bounds::of(rest.iter().map(|bone| bone.translation.into())).size().length();
        let moved = |((from, to), rest): ((&Affine3A, &Affine3A), &Affine3A)| {
            let turned = largest_scale(&(to.matrix3 - from.matrix3)) / largest_scale(&rest.matrix3);
            from.translation.distance(to.translation) / size + LEVER * turned
        };
        let poses: Vec<_> = poses_at_steps(clip, most as u32).collect();
        let moves = poses.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).zip(rest)).map(moved);
        let fastest = moves.map(|share| if share.is_nan() { f32::INFINITY } else { share }).fold(0.0, f32::max);
        let wanted = (most as f32 * fastest / LONGEST_STEP).max(duration * FEWEST_STEPS_PER_SECOND);
        let steps = (wanted.ceil() as usize).clamp(1, most) as u32;

        let matrices: Vec<_> = poses_at_steps(clip, steps).flatten().map(pack).collect();
        Self {
            is_faithful: most as f32 >= duration * FEWEST_MEASURED_PER_SECOND && matrices.iter().all(Option::is_some),
            matrices: matrices.into_iter().map(Option::unwrap_or_default).collect(),
            steps,
        }
    }

    pub(super) fn is_sound(&self, clip: &Clip) -> bool {
        let count = (self.steps as usize + 1) * clip.skeleton().list().len();
        self.steps > 0 && self.matrices.len() == count && count <= 2 * MOST_MATRICES
    }
}

/// In model space: at the clip's start, and at the end of each step.
pub(crate) fn poses_at_steps(clip: &Clip, steps: u32) -> impl Iterator<Item = Vec<Affine3A>> {
    (0..=steps).map(move |step| clip.pose_at(clip.duration() * (step as f32 / steps as f32)).model_matrices())
}

/// About how far packing a matrix moves a point that is so far from its bone.
pub(crate) fn packing_error(matrix: &Affine3A, reach: f32) -> f32 {
    0.75 * largest_entry(matrix.matrix3) * reach / MOST_TURN_STEPS
        + matrix.translation.length() / MOST_TRANSLATION_STEPS
}

fn largest_entry(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> f32 {
    x_axis.abs().max(y_axis.abs()).max(z_axis.abs()).max_element()
}

/// The least of 1, 1.5, 2, 3, 4 and so on that holds a value once it is rounded: its code, and itself.
fn range_of(largest: f32, steps: f32) -> Option<(u32, f32)> {
    let bits = (largest * (steps / (steps + 0.49))).to_bits().div_ceil(1 << 22).max(SMALLEST_RANGE);
    (bits - SMALLEST_RANGE < 1 << RANGE_BITS).then(|| (bits - SMALLEST_RANGE, f32::from_bits(bits << 22)))
}

/// `None` if it is too large or too small.
fn pack(matrix: Affine3A) -> Option<PackedMatrix> {
    let largest = Some(largest_entry(matrix.matrix3)).filter(|&largest| largest == 0.0 || largest > 1e-9)?;
    let (turn_code, turn_range) = range_of(largest, MOST_TURN_STEPS)?;
    let (code, range) = range_of(matrix.translation.abs().max_element(), MOST_TRANSLATION_STEPS)?;
    let steps = |values: Vec3A, range: f32, most: f32| {
        (Vec3::from(values) * (most / range)).round().to_array().map(|steps| steps as i32)
    };
    let translation = steps(matrix.translation, range, MOST_TRANSLATION_STEPS);
    let [x, y, z] = [0, 1, 2].map(|row| {
        let [a, b, c] = steps(matrix.matrix3.row(row), turn_range, MOST_TURN_STEPS);
        u32::from_le_bytes([a, b, c, translation[row] >> 6].map(|byte| byte as u8))
    });
    let [low_x, low_y, low_z] = translation.map(|steps| steps.cast_unsigned() & 63);
    Some([x, y, z, low_x | low_y << 6 | low_z << 12 | turn_code << 18 | code << (18 + RANGE_BITS)])
}
