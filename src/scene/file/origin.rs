use std::{collections::HashMap, fmt, path::PathBuf};

use crate::{Error, error::quoted, scene::document::Value};

/// What a setting belongs to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Models,
    Look(String),
    Group(usize),
    Scenery(usize),
    Setting,
}

/// Where a scene's names were written, for the errors that only show once its models are open.
#[derive(Clone, Default)]
pub(super) struct Origin {
    pub file: Option<PathBuf>,
    pub options: crate::asset::LoadOptions,
    lines: HashMap<Owner, HashMap<(&'static str, String), usize>>,
}

/// Notes the lines of one owner's settings.
pub(super) struct Notes<'a>(&'a mut HashMap<(&'static str, String), usize>);

impl Notes<'_> {
    pub fn add(&mut self, field: &'static str, name: impl ToString, value: &Value<'_>) {
        self.0.insert((field, name.to_string()), value.line());
    }
}

impl Origin {
    pub fn notes(&mut self, owner: Owner) -> Notes<'_> {
        Notes(self.lines.entry(owner).or_default())
    }

    pub fn blame(&self, owner: Owner, field: &'static str, name: &str, error: Error) -> Error {
        let error = match (self.lines.get(&owner).and_then(|lines| lines.get(&(field, name.into()))), owner) {
            (Some(line), _) => error.within(format_args!("line {line}")),
            (None, Owner::Models) => error.within(format_args!("model {}", quoted(name))),
            (None, Owner::Look(look)) => error.within(format_args!("look {}", quoted(&look))),
            (None, Owner::Group(index)) => error.within(format_args!("group {}", index + 1)),
            (None, Owner::Scenery(index)) => error.within(format_args!("scenery {}", index + 1)),
            (None, Owner::Setting) => error.within(field),
        };
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

/// Scenes are equal however they were laid out.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
