//! Four colours that dress any humanoid, and the palettes they are usually picked from.

use std::{fmt, str::FromStr};

use crate::{
    Error, Result,
    asset::Color,
    error::{ensure, quoted},
    rig::Region,
};

/// A colour that a menu can offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedColor {
    name: &'static str,
    srgb: u32,
}

const fn named(name: &'static str, srgb: u32) -> NamedColor {
    NamedColor { name, srgb }
}

// `Outfit::from_seed` indexes these, and its results are stored by users: never reorder, resize or recolour them.
const SKIN_TONES: [NamedColor; 9] = [
    named("Porcelain", 0xf9e0d2),
    named("Ivory", 0xf3d0b5),
    named("Sand", 0xe8bb98),
    named("Honey", 0xd9a276),
    named("Caramel", 0xc08659),
    named("Bronze", 0xa26a44),
    named("Chestnut", 0x835134),
    named("Espresso", 0x613a27),
    named("Ebony", 0x43281d),
];

const CLOTH_COLORS: [NamedColor; 12] = [
    named("White", 0xeeeae2),
    named("Slate", 0x7c8794),
    named("Charcoal", 0x32353c),
    named("Navy", 0x27406e),
    named("Sky", 0x68a9dc),
    named("Teal", 0x1f8f8a),
    named("Forest", 0x3a7443),
    named("Mustard", 0xe0ad35),
    named("Orange", 0xe0712f),
    named("Crimson", 0xb92f3c),
    named("Plum", 0x77457f),
    named("Brown", 0x6d4a31),
];

impl NamedColor {
    /// Nine skin tones, lightest first.
    pub const SKIN_TONES: &[Self] = &SKIN_TONES;
    /// Twelve colours for cloth.
    pub const CLOTH: &[Self] = &CLOTH_COLORS;

    /// The name, with a capital letter.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The colour.
    pub fn color(self) -> Color {
        Color::hex(self.srgb)
    }
}

impl Color {
    pub(crate) const ADVICE_ON_8_BIT: &str =
        "numbers are linear light, with 1 for white; write an 8-bit colour as \"#rrggbb\", or add decimal points";

    /// Whether it is so bright that, if it was written in whole numbers, they were probably meant to be out of 255.
    pub(crate) fn may_be_8_bit(self) -> bool {
        self.vec4().max_element() > 16.0
    }
}

impl FromStr for Color {
    type Err = Error;

    /// Reads a palette name in any case, sRGB as `#rrggbb` or `#rrggbbaa`, or three or four numbers in linear light.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let element = || format!("colour {}", quoted(text));
        if let Some(digits) = text.strip_prefix('#') {
            let value = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
            return match (value, digits.len()) {
                (Some(rgb), 6) => Ok(Self::hex(rgb)),
                (Some(rgba), 8) => Ok(Self::hex(rgba >> 8).with_alpha(f32::from(rgba as u8) / 255.0)),
                _ => Err(Error::invalid(element(), "write six or eight hexadecimal digits after the `#`")),
            };
        }
        if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
            let numbers: Result<Vec<f32>, _> = text.split_whitespace().map(str::parse).collect();
            let is_whole = text.split_whitespace().take(3).all(|number| !number.contains(['.', 'e', 'E']));
            let color = match numbers.as_deref() {
                Ok(&[red, green, blue]) => Self::linear(red, green, blue).validated(&element()),
                Ok(&[red, green, blue, alpha]) => {
                    Self::linear(red, green, blue).with_alpha(alpha).validated(&element())
                }
                _ => Err(Error::invalid(
                    element(),
                    "write three or four numbers with spaces between, as in `0.5 0.2 0.1`",
                )),
            }?;
            ensure!(!is_whole || !color.may_be_8_bit(), element(), "{}", Self::ADVICE_ON_8_BIT);
            return Ok(color);
        }
        let palette = || SKIN_TONES.iter().chain(&CLOTH_COLORS);
        let found = palette().find(|entry| entry.name.eq_ignore_ascii_case(text));
        found
            .map(|entry| entry.color())
            .ok_or_else(|| Error::unknown("colour", text, palette().map(|entry| entry.name)))
    }
}

impl fmt::Display for Color {
    /// Writes the shortest form that reads back as exactly this colour.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue, _] = self.to_srgb8();
        let srgb = u32::from_be_bytes([0, red, green, blue]);
        if Self::hex(srgb) == *self {
            return match SKIN_TONES.iter().chain(&CLOTH_COLORS).find(|entry| entry.srgb == srgb) {
                Some(entry) => f.write_str(entry.name),
                None => write!(f, "#{srgb:06x}"),
            };
        }
        let [red, green, blue, alpha] = self.to_linear();
        if self.may_be_8_bit() {
            write!(f, "{red:?} {green:?} {blue:?}")?
        } else {
            write!(f, "{red} {green} {blue}")?
        }
        if alpha == 1.0 { Ok(()) } else { write!(f, " {alpha}") }
    }
}

/// Colours for the four regions of a humanoid. Its text form is `SKIN,TOP,BOTTOM,SHOES`, then `,sleeves` if it has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outfit {
    pub(crate) colors: [Color; 4],
    sleeves: bool,
}

impl Outfit {
    /// An outfit with bare forearms.
    pub fn new(skin: Color, top: Color, bottom: Color, shoes: Color) -> Self {
        Self { colors: [skin, top, bottom, shoes], sleeves: false }
    }

    /// Whether the top also covers the forearms.
    #[must_use]
    pub fn with_sleeves(self, sleeves: bool) -> Self {
        Self { sleeves, ..self }
    }

    /// Picks from the palettes. A seed gives the same outfit on every platform and in every release.
    pub fn from_seed(seed: u64) -> Self {
        let mut random = crate::random::Random::new(seed);
        let skin = SKIN_TONES[random.below(9)];
        let top = random.below(12);
        // The bottom is never the top's colour.
        let bottom = (top + 1 + random.below(11)) % 12;
        let shoes = [0, 2, 11][random.below(3)];
        let [top, bottom, shoes] = [top, bottom, shoes].map(|index| CLOTH_COLORS[index].color());
        Self::new(skin.color(), top, bottom, shoes).with_sleeves(random.below(2) == 1)
    }

    /// Like [`from_seed`](Self::from_seed), from a name such as a player's.
    pub fn from_name(name: &str) -> Self {
        Self::from_seed(fnv1a(name.bytes()))
    }

    /// The colour of a region.
    pub fn color(&self, region: Region) -> Color {
        self.colors[region as usize]
    }

    /// Whether the top also covers the forearms.
    pub fn has_sleeves(&self) -> bool {
        self.sleeves
    }

    /// A number to cache things by, such as a portrait. It depends only on the 8-bit sRGB colours and the sleeves,
    /// and is the same on every platform and in every release.
    pub fn key(&self) -> u64 {
        fnv1a(self.colors.iter().flat_map(|color| color.to_srgb8()).chain([u8::from(self.sleeves)]))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.colors.iter().try_for_each(|color| color.validated("outfit colour").map(drop))
    }
}

fn fnv1a(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl FromStr for Outfit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fields: Vec<_> = text.split(',').map(str::trim).collect();
        let sleeves = fields.last().is_some_and(|last| last.eq_ignore_ascii_case("sleeves"));
        match fields[..fields.len() - usize::from(sleeves)] {
            [skin, top, bottom, shoes] => {
                Ok(Self::new(skin.parse()?, top.parse()?, bottom.parse()?, shoes.parse()?).with_sleeves(sleeves))
            }
            _ => Err(Error::invalid(
                format_args!("outfit {}", quoted(text)),
                "write four colours as `SKIN,TOP,BOTTOM,SHOES`, then `,sleeves` if it has them",
            )),
        }
    }
}

impl fmt::Display for Outfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [skin, top, bottom, shoes] = self.colors;
        write!(f, "{skin},{top},{bottom},{shoes}{}", if self.sleeves { ",sleeves" } else { "" })
    }
}
