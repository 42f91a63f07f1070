//! Characters that fall, on rapier.
//!
//! ```
//! use throng::{Crowd, GetUp, Stance, builtin, glam::*, ragdoll::{Hit, Ragdolls}};
//!
//! let (person, mut crowd, mut ragdolls) = (builtin::person(), Crowd::new(), Ragdolls::new());
//! let id = crowd.spawn(&builtin::look(1), Affine3A::IDENTITY)?;
//! crowd.play(id, person.clip("idle")?)?;
//!
//! ragdolls.go_limp(&mut crowd, id, Hit::new().impulse(Vec3::Z * -120.0, Vec3::Y * 1.4))?;
//! while !ragdolls.is_at_rest(id) {
//!     crowd.advance(1.0 / 60.0)?;
//!     ragdolls.update(&mut crowd)?;
//! }
//! let get_up = GetUp::new([person.clip("get_up_front")?, person.clip("get_up_back")?]);
//! ragdolls.get_up(&mut crowd, id, &get_up)?;
//! assert_eq!(crowd.stance(id)?, Stance::GettingUp);
//! # Ok::<(), throng::Error>(())
//! ```
#![forbid(unsafe_code)]

mod anatomy;
mod body;
mod capsule;
mod creature;
mod fitting;
mod hit;
mod joint;
mod limb;
mod obstacle;
mod physics;
mod pose_writer;
mod props;
mod scenery;
mod shape;
mod simulation;
mod start;

pub use capsule::Capsule;
pub use hit::Hit;
pub use limb::Limb;
pub use obstacle::{Obstacle, ObstacleId};
pub use physics::RagdollSettings;
pub use shape::Ragdoll;
pub use simulation::Ragdolls;
