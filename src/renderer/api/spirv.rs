//! The little reading and patching of SPIR-V that a target needs.

use std::io::Cursor;

use crate::{Error, Result, error::ensure};

const HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_SPEC_CONSTANT: u32 = 50;
const OP_VARIABLE: u32 = 59;
const OP_STORE: u32 = 62;
const OP_DECORATE: u32 = 71;
const SPEC_ID: u32 = 1;
const LOCATION: u32 = 30;
const INPUT: u32 = 1;
const OUTPUT: u32 = 3;

/// A module whose instructions fill it exactly.
#[derive(Clone)]
pub(crate) struct Spirv(Vec<u32>);

impl Spirv {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let module =
            Self(ash::util::read_spv(&mut Cursor::new(bytes)).map_err(|cause| Error::invalid("SPIR-V", cause))?);
        let length = HEADER_WORDS + module.instructions().map(|(_, operands)| 1 + operands.len()).sum::<usize>();
        ensure!(length == module.0.len(), "SPIR-V", "it is cut short or damaged");
        Ok(module)
    }

    pub fn words(&self) -> &[u32] {
        &self.0
    }

    /// Each opcode with its operands.
    fn instructions(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut rest = self.0.get(HEADER_WORDS..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (&first, operands) = rest.split_off(..(*rest.first()? >> 16) as usize)?.split_first()?;
            Some((first & 0xffff, operands))
        })
    }

    fn decorated(&self, decoration: u32) -> impl Iterator<Item = (u32, u32)> {
        self.instructions().filter_map(move |instruction| match instruction {
            (OP_DECORATE, &[id, kind, value]) if kind == decoration => Some((id, value)),
            _ => None,
        })
    }

    /// Each variable of a storage class that has a location, with it.
    fn locations(&self, class: u32) -> impl Iterator<Item = (u32, u32)> {
        self.decorated(LOCATION).filter(move |&(id, _)| {
            self.instructions().any(|one| matches!(one, (OP_VARIABLE, &[_, own, kind]) if (own, kind) == (id, class)))
        })
    }

    /// Without the outputs that the next stage ignores, which cost time and make validation warn.
    pub fn feeding(&self, next: Option<&Self>) -> Self {
        let read: Vec<_> =
            next.into_iter().flat_map(|next| next.locations(INPUT)).map(|(_, location)| location).collect();
        self.with_outputs(|location| read.contains(&location).then_some(location))
    }

    /// The default of a 32-bit specialization constant.
    pub fn constant(&self, spec_id: u32) -> Option<u32> {
        let (wanted, _) = self.decorated(SPEC_ID).find(|(_, number)| *number == spec_id)?;
        self.instructions().find_map(|instruction| match instruction {
            (OP_SPEC_CONSTANT, &[_, id, value]) if id == wanted => Some(value),
            _ => None,
        })
    }

    /// Moves each output to a new location, or removes it. The module has no debug names, and only stores to its
    /// outputs whole.
    pub fn with_outputs(&self, moved: impl Fn(u32) -> Option<u32>) -> Self {
        let outputs: Vec<_> = self.locations(OUTPUT).map(|(id, at)| (id, moved(at))).collect();
        let fate = |id: u32| outputs.iter().find(|(own, _)| *own == id).map(|(_, location)| *location);
        let mut words = self.0[..HEADER_WORDS].to_vec();
        for (opcode, operands) in self.instructions() {
            let operands = match (opcode, operands) {
                (OP_DECORATE | OP_STORE, &[id, ..]) | (OP_VARIABLE, &[_, id, ..]) if fate(id) == Some(None) => continue,
                (OP_DECORATE, &[id, LOCATION, location]) => vec![id, LOCATION, fate(id).flatten().unwrap_or(location)],
                // The variables come after the stage, the function and two words of name.
                (OP_ENTRY_POINT, _) => operands
                    .iter()
                    .enumerate()
                    .filter(|&(at, &id)| at < 4 || fate(id) != Some(None))
                    .map(|(_, id)| *id)
                    .collect(),
                _ => operands.to_vec(),
            };
            words.push((1 + operands.len() as u32) << 16 | opcode);
            words.extend(operands);
        }
        Self(words)
    }
}
