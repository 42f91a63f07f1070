//! Turns a model and the dressing options into looks and clips.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use throng::{
    BodyZone, Clip, Look, MissingBones, Model, Outfit, Part, Skeleton, Visibility, builtin,
    glam::Affine3A,
    scene::{Library, Member},
};

use crate::{
    error::Result,
    loading::Loading,
    options::{DressOptions, OutfitChoice, WorldOptions},
    output,
};

/// More looks than this add no variety that anyone could see.
pub const MAX_LOOKS: usize = 4096;

/// Whether it is a name such as `builtin:person`.
pub fn is_builtin(path: &Path) -> bool {
    path.to_str().is_some_and(|text| text.starts_with("builtin:"))
}

/// Reads a model or builds it, and leaves its warnings to the caller.
pub fn open(path: &Path, loading: &Loading) -> Result<Model> {
    Ok(if is_builtin(path) {
        Library::new(".")?.model(&path.to_string_lossy())?
    } else {
        Model::load_with(path, &loading.options())?
    })
}

/// The model at `path`, or else the built-in person.
pub fn load_or_person(path: Option<&Path>, loading: &Loading) -> Result<Model> {
    path.map_or_else(|| Ok(builtin::person()), |path| load(path, loading))
}

pub fn load(path: &Path, loading: &Loading) -> Result<Model> {
    let model = open(path, loading)?;
    model.warnings().iter().for_each(|warning| output::note(format_args!("warning: {}: {warning}", path.display())));
    Ok(model)
}

/// Splits the value of `--attach`. A file's own name may hold an `@`.
pub fn file_and_bone(text: &str) -> (&Path, Option<&str>) {
    let split = text.rsplit_once('@').filter(|_| !Path::new(text).exists());
    split.map_or((Path::new(text), None), |(file, bone)| (Path::new(file), Some(bone)))
}

pub fn attached_parts(skeleton: &Skeleton, options: &DressOptions) -> Result<Vec<Part>> {
    let mut attached = Vec::new();
    for text in &options.attach {
        let (path, bone) = file_and_bone(text);
        let file = load(path, &options.loading)?;
        let parts = match bone {
            Some(bone) => skeleton.bone(bone).and_then(|bone| file.parts_fixed_to(skeleton, bone, Affine3A::IDENTITY)),
            None => file.parts_bound_to(skeleton, MissingBones::Refuse),
        };
        attached.extend(parts.map_err(|error| format!("--attach {text}: {error}"))?);
    }
    Ok(attached)
}

pub fn with_outfit(mut look: Look, options: &DressOptions, seed: usize) -> Result<Look> {
    match options.outfit {
        Some(OutfitChoice::This(outfit)) => look.set_outfit(Some(outfit))?,
        Some(OutfitChoice::Random) => look.set_outfit(Some(Outfit::from_seed(seed as u64)))?,
        None => {}
    }
    Ok(look)
}

/// A model with the options' files read.
pub struct CharacterAssets {
    pub model: Model,
    /// Where the clips come from.
    pub clip_source: Model,
    pub attached: Vec<Part>,
    options: DressOptions,
}

impl CharacterAssets {
    pub fn new(model: Model, options: &DressOptions) -> Result<Self> {
        let attached = attached_parts(model.skeleton(), options)?;
        let clip_source =
            options.clips_from.as_deref().map_or(Ok(model.clone()), |path| load(path, &options.loading))?;
        Ok(Self { model, clip_source, attached, options: options.clone() })
    }

    /// Everything asked for. `--parts` picks among the attached parts only if it names any of them.
    pub fn look(&self) -> Result<Look> {
        let everything = Model::new(self.model.skeleton(), [self.model.parts(), &self.attached].concat(), Vec::new())?;
        let named = self
            .options
            .parts
            .iter()
            .map(|name| everything.parts_named(name.trim()))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let (attached, own): (Vec<_>, Vec<_>) = named.iter().partition(|part| self.attached.contains(part));
        let mut look = Look::bare(everything.skeleton());
        if named.is_empty() {
            look.wear(self.model.parts())?
        } else {
            look.wear(own)?
        }
        self.options.hide_zones(&mut look)?;
        if attached.is_empty() {
            look.wear(&self.attached)?
        } else {
            look.wear(attached)?
        }
        for part in named.iter().filter(|part| part.is_hidden_by_default()) {
            look.set_visibility(part.name(), Visibility::Shown)?;
        }
        look.set_variant(self.options.variant.as_deref()).map_err(|error| format!("--variant: {error}"))?;
        Ok(look)
    }

    pub fn adapt(&self, clip: &Clip) -> Result<Clip> {
        Ok(clip.for_skeleton(self.model.skeleton())?)
    }

    pub fn clip(&self, name: &str) -> Result<Clip> {
        self.adapt(self.clip_source.clip(name.trim())?)
    }

    fn clips(&self, names: &[String], wanted: &[&str]) -> Result<Vec<Clip>> {
        if !names.is_empty() {
            return names.iter().map(|name| self.clip(name)).collect();
        }
        let all = self.clip_source.clips();
        // The shortest name is the plainest clip: `Walking_A` before `Walking_Backwards`.
        let like = |word: &&str| {
            let matches = all.iter().filter(|clip| clip.name().to_lowercase().contains(word) && clip.duration() > 0.0);
            matches.min_by_key(|clip| (!clip.name().to_lowercase().starts_with(word), clip.name().len(), clip.name()))
        };
        let mut found: Vec<_> = wanted.iter().filter_map(like).collect();
        found.extend(all.first().filter(|_| found.is_empty()));
        found.into_iter().map(|clip| self.adapt(clip)).collect()
    }

    /// Takes the model's own props out of each hand that holds an attached one.
    fn make_room_in_hands(&self, look: &mut Look) -> Result<()> {
        let hand_of = |part: &Part| part.rigid_bone().filter(|&bone| look.rig().zone(bone) == Some(BodyZone::Hands));
        let full: Vec<_> = self.attached.iter().filter_map(hand_of).collect();
        let is_displaced = |part: &&Part| {
            hand_of(part).is_some_and(|hand| full.contains(&hand))
                && self.attached.iter().all(|new| new.name() != part.name())
        };
        let names: BTreeSet<_> = look.parts().filter(is_displaced).map(|part| part.name().to_owned()).collect();
        Ok(names.iter().try_for_each(|name| look.take_off(name))?)
    }

    /// For each hand that holds several of the model's props, their names.
    fn rival_props(&self, look: &Look) -> Vec<Vec<String>> {
        let mut hands: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for part in
            look.parts().filter(|part| !self.attached.contains(part) && look.visibility(part) == Visibility::Shown)
        {
            if let Some(bone) = part.rigid_bone().filter(|&bone| look.rig().zone(bone) == Some(BodyZone::Hands)) {
                let names = hands.entry(bone).or_default();
                names.extend((!names.iter().any(|name| name == part.name())).then(|| part.name().to_owned()));
            }
        }
        hands.into_values().filter(|names| names.len() > 1).collect()
    }

    /// What a crowd plays. One that is named twice is played twice as often.
    pub fn crowd_clips(&self, options: &WorldOptions) -> Result<Vec<Clip>> {
        let wanted: &[&str] = if options.plain {
            &["walk", "run", "idle"]
        } else {
            &["idle", "walk", "walk", "wave", "walk", "run", "cheer", "walk"]
        };
        self.clips(&options.clips, wanted)
    }

    pub fn members(&self, options: &WorldOptions, clips: &[Clip], count: usize) -> Result<Vec<Member>> {
        let (is_builtin, mut look) = (options.input.is_none(), self.look()?);
        let picks_looks = is_builtin && self.options.parts.is_empty();
        if !options.plain && self.options.parts.is_empty() {
            self.make_room_in_hands(&mut look)?;
        }
        let props = if options.plain { Vec::new() } else { self.rival_props(&look) };
        let dress = |seed: usize| {
            let mut look =
                if picks_looks { builtin::look(if options.plain { 0 } else { seed as u64 }) } else { look.clone() };
            if picks_looks {
                self.options.hide_zones(&mut look)?;
                look.wear(&self.attached)?;
                if !options.plain {
                    self.make_room_in_hands(&mut look)?;
                }
                if crate::parade::is_held(options) {
                    crate::parade::dress(&mut look)?;
                }
            } else {
                let mut choice = seed;
                for names in &props {
                    let others = names.iter().enumerate().filter(|(index, _)| *index != choice % names.len());
                    others.into_iter().try_for_each(|(_, name)| look.take_off(name))?;
                    choice /= names.len();
                }
            }
            with_outfit(look, &self.options, seed)
        };
        let is_varied = picks_looks && !options.plain || matches!(self.options.outfit, Some(OutfitChoice::Random));
        let kinds = if is_varied {
            MAX_LOOKS
        } else {
            props.iter().map(Vec::len).fold(1, usize::saturating_mul).min(MAX_LOOKS)
        };
        let mut first = Member::new(&dress(0)?, clips);
        if !options.plain && !is_builtin {
            first = first.fitted();
        }
        if let Some(scale) = options.scale {
            first = first.with_scale(scale);
        }
        (0..kinds.min(count.max(1)))
            .map(|seed| self.options.with_fur_and_skinning(first.with_look(&dress(seed)?)))
            .collect()
    }
}
