/// How a [`Group`](super::Group) stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Formation {
    /// A square, facing +Z. Characters take their clips in turn, and play them on the spot.
    #[default]
    Grid,
    /// Rings around the first character, which take the clips in turn. A ring whose clip walks or runs travels round
    /// at the stride's speed, so nobody passes through anybody. Sizes and spacing vary a little.
    Rings,
    /// A round plaza, where they wander at the speed of their strides, stop now and then, and steer round each other
    /// and anyone who has fallen. The spacing grows if they need the room. They do not see other groups.
    Plaza,
    /// Ranks and files that face +Z, a little uneven, as a [`Drill`](super::Drill) says. Clips are dealt at random.
    Ranks,
    /// One circle, facing its middle. The spacing is along it.
    Circle,
}
