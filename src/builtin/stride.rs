//! The path of a foot that walks in place without sliding.

use super::curve::hermite;

#[derive(Clone, Copy)]
pub struct Stride {
    /// Metres a second.
    pub speed: f32,
    /// Seconds for every foot to step once.
    pub duration: f32,
    /// The fraction of that time for which a foot is on the ground.
    pub contact: f32,
    /// How far ahead of its place at rest a foot lands.
    pub landing: f32,
}

impl Stride {
    /// How far a foot is ahead of its place at rest, `phase` of a cycle after it landed.
    pub fn travel(&self, phase: f32) -> f32 {
        let length = self.speed * self.duration;
        if phase <= self.contact {
            return self.landing - length * phase;
        }
        // Leaving and landing at the ground's full speed would swing a running foot out of the leg's reach.
        let slope = -length * (1.0 - self.contact).min(0.8 * self.contact);
        hermite((self.landing - length * self.contact, slope), (self.landing, slope), self.swing(phase))
    }

    /// Progress through the air from 0 to 1. It is 0 on the ground.
    pub fn swing(&self, phase: f32) -> f32 {
        ((phase - self.contact) / (1.0 - self.contact)).max(0.0)
    }
}
