//! Copies a pose from one humanoid to another.

use glam::{Affine3A, Mat2, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::{
    HumanBone, Rig,
    body::{Body, frames, reflection},
    derived_clip::{finish_like, sample_times},
    foot::Step,
    links::{Link, Tether, links, tethers},
    twist::{Twist, twists},
};
use crate::{
    Pose, Result,
    animation::short_arc,
    asset::{BoneId, Clip, Keys, Skeleton},
    error::{ensure, quoted},
};

/// The weight passes from one foot to the other as the gap between the ankles' heights changes by this many legs.
const WEIGHT_SHIFT: f32 = 0.15;

/// Carries poses and clips from one humanoid to another, whatever their rest poses, axes, units and proportions.
///
/// The target's limbs point as the source's do, and it keeps its own bone lengths and its own
/// [facing](Rig::forward). Its hips travel as the source's do, scaled by leg length, at the height that puts the
/// foot that bears the weight on the ground. A foot whose toes would sink is levelled. The ground is wherever the
/// feet are at rest. Where a file's nodes hold a frame of animation, the pose that its skin was bound in counts as rest.
///
/// A limb's bones with "twist" or "roll" in their names share out its twist. Others with no humanoid role, such as
/// tails, follow their parents. Scale is not carried over.
#[derive(Clone, Debug)]
pub struct Retarget {
    from: Body,
    to: Body,
    links: Vec<Option<Link>>,
    tethers: Vec<Tether>,
    twists: Vec<Twist>,
}

impl Retarget {
    /// Compares the two rest poses. Both rigs must be [humanoid](Rig::is_humanoid).
    pub fn new(from: &Rig, to: &Rig) -> Result<Self> {
        let (from, to) = (Body::measure(from, "source rig")?, Body::measure(to, "target rig")?);
        let links = links(&from, &to);
        let retarget = Self { twists: twists(&to, &links), links, tethers: tethers(&to.rig), from, to };
        retarget.pose(&Pose::rest(retarget.from.skeleton())).map_err(|error| error.within("target rig"))?;
        Ok(retarget)
    }

    /// The target's copy of a pose of the source's skeleton.
    pub fn pose(&self, pose: &Pose) -> Result<Pose> {
        self.check_source(pose.skeleton(), "pose")?;
        let (source_frames, source_matrices) = (frames(pose), pose.model_matrices());
        let follow = |link: &Link| {
            let [a, b] = link.sources.map(|source| self.from.turn(source, source_frames[source.index()]));
            short_arc(a, b, link.mix) * link.alignment
        };
        let mut turns: Vec<Option<Quat>> = self.links.iter().map(|link| link.as_ref().map(follow)).collect();
        let (mut draft, draft_frames) = self.turned(&turns);
        let matrices = self.pull_tethers(&mut draft);

        let travel = |body: &Body, matrices| body.pivot(matrices) - body.pivot(body.skeleton().rest_matrices());
        let across = self.scale() * travel(&self.from, &source_matrices) - travel(&self.to, &matrices);
        let source_steps = self.from.steps(&source_matrices, &source_frames);
        let rise = self.ground(source_steps, self.to.steps(&matrices, &draft_frames), &mut turns);
        let shift = self.to.model_from_body * across.with_y(rise);

        self.twists.iter().for_each(|twist| turns[twist.bone.index()] = twist.turn(&turns));
        let (mut copy, _) = self.turned(&turns);
        place(&mut copy, &matrices, self.to.hips, Vec3::from(matrices[self.to.hips.index()].translation) + shift);
        if !self.tethers.is_empty() {
            self.pull_tethers(&mut copy);
        }
        self.move_copies(&mut copy);
        copy.skeleton = self.to.rig.skeleton().clone();
        for bone in self.moved_bones() {
            let element = || format!("bone {}", quoted(&copy.skeleton.list()[bone.index()].name));
            let is_finite = copy.locals[bone.index()].translation.is_finite();
            ensure!(is_finite, element(), "it cannot be placed: a scale above it is zero, or the motion is too large");
        }
        Ok(copy)
    }

    /// Bakes a clip of the source's skeleton into one of the target's, with the same name, duration, morph tracks,
    /// events and root motion.
    ///
    /// The new clip has linear keys at the source's key times, and more where those are over 0.05 seconds apart.
    pub fn clip(&self, clip: &Clip) -> Result<Clip> {
        let element = format!("clip {}", quoted(clip.name()));
        self.check_source(clip.skeleton(), &element)?;
        let times = sample_times(clip);
        let (own, neutral) = (self.to.rig.skeleton(), self.to.skeleton());
        let mut is_placed: Vec<bool> = own.list().iter().zip(neutral.list()).map(|(a, b)| a.rest != b.rest).collect();
        self.moved_bones().for_each(|bone| is_placed[bone.index()] = true);
        let linked = own.bones().filter(|bone| self.links[bone.index()].is_some() || is_placed[bone.index()]);
        let linked = linked.chain(self.twists.iter().map(|twist| twist.bone).filter(|bone| !is_placed[bone.index()]));
        let mut rotations: Vec<(BoneId, Vec<Quat>)> = linked.map(|bone| (bone, Vec::new())).collect();
        let mut translations: Vec<(BoneId, Vec<Vec3>)> =
            own.bones().filter(|bone| is_placed[bone.index()]).map(|bone| (bone, Vec::new())).collect();
        for &time in &times {
            let pose = self.pose(&clip.pose_at(time)).map_err(|error| error.within(&element))?;
            rotations.iter_mut().for_each(|(bone, keys)| keys.push(pose.locals[bone.index()].rotation));
            translations.iter_mut().for_each(|(bone, keys)| keys.push(pose.locals[bone.index()].translation));
        }
        let mut builder = Clip::builder(clip.name(), own);
        for (bone, values) in rotations {
            builder = builder.rotation(bone, Keys::linear(times.clone(), values));
        }
        for (bone, values) in translations {
            builder = builder.translation(bone, Keys::linear(times.clone(), values));
        }
        let mut baked = finish_like(builder, clip)?;
        // Root motion takes the new body's stride.
        if let Some(root) = &mut baked.0.make_mut().root {
            let ground = self.ground_map()?;
            for key in &mut root.values {
                let way = ground * key.xz();
                *key = Vec4::new(way.x, key.y * ground.determinant().signum(), way.y, 0.0);
            }
        }
        Ok(baked)
    }

    /// How far the target goes along x and z for each unit that the source does, found by moving the source.
    fn ground_map(&self) -> Result<Mat2> {
        let (from, to) = (&self.from.rig, &self.to.rig);
        let hips = from.bone(HumanBone::Hips).zip(to.bone(HumanBone::Hips));
        let Some((source_hips, hips)) = hips else {
            return Ok(Mat2::IDENTITY);
        };
        let skeleton = from.skeleton();
        let stride = skeleton.rest_matrices()[source_hips.index()].translation.length().max(1.0);
        let reached = |direction: Vec3| -> Result<Vec2> {
            let mut pose = Pose::rest(skeleton);
            for root in skeleton.bones().filter(|&bone| skeleton.parent(bone).is_none()) {
                pose.locals[root.index()].translation += direction * stride;
            }
            Ok(self.pose(&pose)?.model_matrices()[hips.index()].translation.xz() / stride)
        };
        let start = reached(Vec3::ZERO)?;
        Ok(Mat2::from_cols(reached(Vec3::X)? - start, reached(Vec3::Z)? - start))
    }

    fn check_source(&self, skeleton: &Skeleton, element: &str) -> Result<()> {
        ensure!(skeleton.same_hierarchy(self.from.skeleton()), element, "it is not for the source rig's skeleton");
        Ok(())
    }

    /// The bones whose translations change.
    fn moved_bones(&self) -> impl Iterator<Item = BoneId> {
        let copies = self.to.rig.copies().map(|(copy, _)| copy);
        [self.to.hips].into_iter().chain(self.tethers.iter().map(|tether| tether.bone)).chain(copies)
    }

    /// Moves each bone of a second copy of the armature as its original has moved.
    fn move_copies(&self, pose: &mut Pose) {
        if self.to.rig.copies().next().is_none() {
            return;
        }
        let (rest, mut matrices) = (self.to.skeleton().rest_matrices(), pose.model_matrices());
        for (index, (bone, local)) in self.to.skeleton().list().iter().zip(&mut pose.locals).enumerate() {
            let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent.index()]);
            if let Some(original) = self.to.rig.original(bone.id).map(BoneId::index) {
                *local = local.moved_to(parent.inverse() * matrices[original] * rest[original].inverse() * rest[index]);
            }
            matrices[index] = parent * local.matrix();
        }
    }

    fn scale(&self) -> f32 {
        self.to.leg_length / self.from.leg_length
    }

    /// Returns how far the hips must rise to plant the foot that bears the weight, and levels a foot that would sink.
    fn ground(&self, source: [Step; 2], target: [Step; 2], turns: &mut [Option<Quat>]) -> f32 {
        let wanted = [0, 1].map(|side| {
            let lift = self.from.feet[side].lift(source[side]);
            // How far a foot seems to sink depends on its size, so long legs must not magnify it.
            let foot_scale = self.to.feet[side].length() / self.from.feet[side].length();
            lift * if lift < 0.0 { self.scale().min(foot_scale) } else { self.scale() }
        });
        let [left, right] = [0, 1].map(|side| wanted[side] - self.to.feet[side].lift(target[side]));
        let left_higher = (source[0].ankle_lift - source[1].ankle_lift) / self.from.leg_length;
        let rise = left + (right - left) * (0.5 + left_higher / WEIGHT_SHIFT).clamp(0.0, 1.0);

        for ((foot, step), wanted) in self.to.feet.iter().zip(target).zip(wanted) {
            let cleared = foot.cleared(Step { ankle_lift: step.ankle_lift + rise, ..step }, wanted.min(0.0));
            for (bone, turn) in foot.bones.into_iter().zip(cleared.into_iter().flatten()) {
                turns[bone.index()] = turns[bone.index()].and(Some(turn));
            }
        }
        rise
    }

    /// The target with its bones turned but its hips still at rest, and its frames.
    fn turned(&self, turns: &[Option<Quat>]) -> (Pose, Vec<Mat3>) {
        let skeleton = self.to.skeleton();
        let mut pose = Pose::rest(skeleton);
        let mut frames: Vec<Mat3> = Vec::with_capacity(self.links.len());
        for ((bone, turn), local) in skeleton.bones().zip(turns).zip(&mut pose.locals) {
            let parent = skeleton.parent(bone).map_or(Mat3::IDENTITY, |parent| frames[parent.index()]);
            if let Some(turn) = *turn {
                let frame = self.to.frame(bone, turn);
                local.rotation = Quat::from_mat3(&(parent.transpose() * frame * reflection(local.scale))).normalize();
            }
            frames.push(parent * Mat3::from_quat(local.rotation) * reflection(local.scale));
        }
        (pose, frames)
    }

    /// Returns the model matrices that result.
    fn pull_tethers(&self, pose: &mut Pose) -> Vec<Affine3A> {
        let mut matrices = pose.model_matrices();
        for tether in &self.tethers {
            place(pose, &matrices, tether.bone, matrices[tether.carrier.index()].transform_point3(tether.offset));
            matrices = pose.model_matrices();
        }
        matrices
    }
}

/// Moves a bone to a position in model space.
fn place(pose: &mut Pose, matrices: &[Affine3A], bone: BoneId, position: Vec3) {
    let parent = pose.skeleton.parent(bone).map_or(Affine3A::IDENTITY, |parent| matrices[parent.index()]);
    pose.locals[bone.index()].translation = parent.inverse().transform_point3(position);
}
