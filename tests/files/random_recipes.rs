//! Seeded recipes, with names, paths and numbers that are awkward to write down.

use throng::{
    Attachment, BodyZone, Color, FurRecipe, HumanBone, MissingBones, Outfit, Recipe, Transform, Visibility, Wind,
    glam::{Quat, Vec3},
};

use crate::support::random::Random;

impl Random {
    fn uneven_vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), -self.unit(), self.unit() * 1e-9)
    }

    pub fn name(&mut self) -> String {
        let pieces = "a Hat % %3B %- - | ; = , @ # . \" ' \\ / [ é 🦊 \n \r \t \0 \x1b \u{a0} \u{2028} \u{feff} \u{85}";
        let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
        (0..self.below(5)).map(|_| self.pick(&pieces)).collect()
    }

    fn path(&mut self) -> &'static str {
        self.pick(&["a.toml", " b/c;d=e,f|g.png", "100%41/%-", "%-", "é 🦊/x.glb#image2", "\u{a0}\u{2028}"])
    }

    fn color(&mut self) -> Color {
        match self.below(4) {
            0 => Color::hex(self.below(1 << 24) as u32),
            1 => Color::linear(self.unit(), 200.0, 1e-20).with_alpha(self.unit()),
            2 => Color::linear(255.0, 128.0, 0.0),
            _ => "Navy".parse().unwrap(),
        }
    }

    fn fur(&mut self) -> FurRecipe {
        let mut fur = FurRecipe::default();
        let settings = &mut fur.settings;
        (settings.shells, settings.length, settings.spread) = (self.below(129) as u32, self.unit(), -self.unit());
        (settings.tip_color, settings.casts_shadows) = (self.color(), self.below(2) == 0);
        settings.wind = (self.below(2) == 0).then(|| Wind::new(self.uneven_vector()));
        fur.chaos_map = (self.below(2) == 0).then(|| self.path().into());
        fur
    }

    pub fn recipe(&mut self) -> Recipe {
        let mut recipe = Recipe::new();
        for _ in 0..self.below(20) {
            let (name, other) = (self.name(), self.name());
            let (name, names) = (name.as_str(), &[name.as_str(), other.as_str()][..self.below(3)]);
            let offset = Transform {
                translation: self.uneven_vector(),
                rotation: Quat::from_rotation_y(self.unit()),
                scale: self.uneven_vector(),
            };
            let missing = self.pick(&[MissingBones::Refuse, MissingBones::FollowParent]);
            match self.below(15) {
                0 => recipe.set_body(Some(self.path())).unwrap(),
                1 => recipe.set_parts(Some(names)),
                2 => recipe.attach(Attachment::bound(self.path(), missing).with_parts(names)).unwrap(),
                3 => recipe.attach(Attachment::fixed(self.path(), name, offset).with_parts(names)).unwrap(),
                4 => recipe.set_visibility(name, self.pick(&[Visibility::Hidden, Visibility::ShadowOnly])),
                5 => recipe.set_color(name, self.color()).unwrap(),
                6 => recipe.set_material(name, Some(self.path())).unwrap(),
                7 => recipe.set_all_materials(Some(self.path())).unwrap(),
                8 => recipe.set_tint(self.color()).unwrap(),
                9 => recipe
                    .set_outfit(Some(Outfit::new(self.color(), self.color(), self.color(), self.color())))
                    .unwrap(),
                10 => recipe.set_outfitted(name, Some(self.below(2) == 0)),
                11 => recipe.set_hidden_zones(name, &[self.pick(BodyZone::ALL), self.pick(BodyZone::ALL)]),
                12 => recipe.set_morph(name, Some(-self.unit())).unwrap(),
                13 => recipe.set_bone(self.pick(HumanBone::ALL), names.first().copied()),
                _ => recipe.set_fur(name, Some(&self.fur())).unwrap(),
            }
        }
        recipe
    }
}
