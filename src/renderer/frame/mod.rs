//! Decides a frame's [`Plan`], and holds the memory and the state that frames use.

mod describe;
mod exports;
mod in_flight;
mod plan;
mod raster_tuner;
mod recorder;
mod resources;
mod scratch;
mod views;

pub(super) use describe::describe;
pub(super) use in_flight::InFlight;
pub(super) use plan::{Plan, Work};
pub(super) use recorder::{Recorder, Resource, Uses};
pub(super) use resources::Resources;
