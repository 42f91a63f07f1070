//! The little reading and patching of SPIR-V that a target needs.

use std::io::Cursor;

use crate::{Error, Result, error::ensure};

const HEADER_WORDS: usize = 5;
const OP_UNDEF: u32 = 1;
const OP_NAME: u32 = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_CAPABILITY: u32 = 17;
const OP_SPEC_CONSTANT: u32 = 50;
const OP_VARIABLE: u32 = 59;
const OP_LOAD: u32 = 61;
const OP_STORE: u32 = 62;
const OP_DECORATE: u32 = 71;
const SPEC_ID: u32 = 1;
const BUILT_IN: u32 = 11;
const LOCATION: u32 = 30;
const INPUT: u32 = 1;
const OUTPUT: u32 = 3;
const MULTI_VIEW: u32 = 4439;
const VIEW_INDEX: u32 = 4440;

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

    /// The locations that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = u32> {
        self.locations(INPUT).map(|(_, location)| location)
    }

    /// Without the outputs that the next stage ignores, which cost time and make validation warn.
    pub fn feeding(&self, next: Option<&Self>) -> Self {
        let read: Vec<_> = next.into_iter().flat_map(Self::inputs).collect();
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
        self.rewritten(|opcode, operands| match (opcode, operands) {
            (OP_DECORATE | OP_STORE, &[id, ..]) | (OP_VARIABLE, &[_, id, ..]) if fate(id) == Some(None) => None,
            (OP_DECORATE, &[id, LOCATION, location]) => {
                Some((opcode, vec![id, LOCATION, fate(id).flatten().unwrap_or(location)]))
            }
            (OP_ENTRY_POINT, _) => Some((opcode, interface_without(operands, |id| fate(id) == Some(None)))),
            _ => Some((opcode, operands.to_vec())),
        })
    }

    /// For a device without the `multiview` feature. What it read from `gl_ViewIndex` is left undefined.
    pub fn without_view_index(&self) -> Self {
        let variable = self.decorated(BUILT_IN).find(|(_, kind)| *kind == VIEW_INDEX).map(|(id, _)| id);
        self.rewritten(|opcode, operands| match (opcode, operands) {
            (OP_CAPABILITY, [MULTI_VIEW]) => None,
            (OP_DECORATE | OP_NAME, &[id, ..]) | (OP_VARIABLE, &[_, id, ..]) if Some(id) == variable => None,
            (OP_LOAD, &[kind, result, id, ..]) if Some(id) == variable => Some((OP_UNDEF, vec![kind, result])),
            (OP_ENTRY_POINT, _) => Some((opcode, interface_without(operands, |id| Some(id) == variable))),
            _ => Some((opcode, operands.to_vec())),
        })
    }

    fn rewritten(&self, rewrite: impl Fn(u32, &[u32]) -> Option<(u32, Vec<u32>)>) -> Self {
        let mut words = self.0[..HEADER_WORDS].to_vec();
        for (opcode, operands) in self.instructions().filter_map(|(opcode, operands)| rewrite(opcode, operands)) {
            words.push((1 + operands.len() as u32) << 16 | opcode);
            words.extend(operands);
        }
        Self(words)
    }
}

/// An entry point's variables come after the stage, the function and two words of name.
fn interface_without(operands: &[u32], is_gone: impl Fn(u32) -> bool) -> Vec<u32> {
    operands.iter().enumerate().filter(|&(at, &id)| at < 4 || !is_gone(id)).map(|(_, id)| *id).collect()
}
