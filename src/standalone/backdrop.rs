//! The sky, and the paving or the terrain: a host's own pipelines, lit through the renderer's descriptor sets.

use ash::vk;
use glam::Vec3Swizzles;

use super::{
    Gpu, Stage,
    pipeline::{Attachments, WHOLE_SCREEN, pipeline},
    resources::Resources,
    targets::{COLOR_FORMAT, DEPTH_FORMAT, Format, Output},
};
use crate::{Color, Ground, Renderer, Result, Shader, ViewId};

const GRASS: Color = Color::linear(0.105, 0.17, 0.045);
const STONE: Color = Color::linear(0.31, 0.275, 0.225);
/// Along a side of each of the terrain's grids, as in `shaders/standalone/terrain.vert`.
const CELLS: u32 = 96;
/// The terrain reaches this many times as far as a character is tall, or as the eye is high.
const REACHES: [f32; 2] = [3000.0, 60.0];

/// As in `shaders/standalone/outdoors.glsl`, after the view's number.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Constants {
    finest_level: u32,
    unit: f32,
    is_paved: u32,
    albedo: [f32; 4],
}

/// Each pipeline is built when it is first needed.
#[derive(Default)]
pub(super) struct Outdoors {
    sky: Option<vk::Pipeline>,
    terrain: Option<vk::Pipeline>,
}

/// One frame's draws.
pub(super) struct OutdoorDraws {
    sky: vk::Pipeline,
    /// With the number of its grids.
    terrain: Option<(vk::Pipeline, u32)>,
    constants: Constants,
}

impl Outdoors {
    pub fn plan(
        &mut self,
        (resources, renderer, format): (&mut Resources, &Renderer, Format),
        stage: &Stage,
        ground: Option<&Ground>,
        unit: f32,
    ) -> Result<OutdoorDraws> {
        let has_motion = format.output == Some(Output::Motion);
        let colors = [COLOR_FORMAT, format.output.map_or(vk::Format::UNDEFINED, Output::format)];
        let colors = &colors[..1 + usize::from(format.output.is_some())];
        let (written, samples, view_mask) = (1 + usize::from(has_motion), format.samples, format.view_mask());
        let mut built = |slot: &mut Option<vk::Pipeline>, vertex: &[u8], fragments: [&[u8]; 2]| {
            let attachments = Attachments { colors, written, depth: DEPTH_FORMAT, samples, view_mask };
            // SAFETY: the renderer has accepted the same formats and samples, and the shaders are written for its layout.
            let mut build = || unsafe {
                pipeline(resources, [vertex, fragments[written - 1]], renderer.pipeline_layout(), attachments)
            };
            slot.map_or_else(&mut build, Ok).inspect(|&pipeline| *slot = Some(pipeline))
        };
        let sky = built(
            &mut self.sky,
            WHOLE_SCREEN,
            [
                include_bytes!("../../shaders/spv/backdrop.frag.spv"),
                include_bytes!("../../shaders/spv/backdrop_motion.frag.spv"),
            ],
        )?;
        let constants = Constants {
            finest_level: 0,
            unit,
            is_paved: ground.is_none().into(),
            albedo: stage.ground_color.unwrap_or(if ground.is_some() { GRASS } else { STONE }).to_linear(),
        };
        let mut draws = OutdoorDraws { sky, terrain: None, constants };
        if let Some(ground) = ground {
            let pipeline = built(
                &mut self.terrain,
                include_bytes!("../../shaders/spv/terrain.vert.spv"),
                [
                    include_bytes!("../../shaders/spv/terrain.frag.spv"),
                    include_bytes!("../../shaders/spv/terrain_motion.frag.spv"),
                ],
            )?;
            let height = (stage.eye.y - ground.height_at(stage.eye.xz())).abs();
            let level_for =
                |reach: f32| ((2.0 * reach / (CELLS as f32 * ground.spacing())).log2().ceil() as u32).min(40);
            let [finest, coarsest] = [height / 2.0, (REACHES[0] * unit).max(REACHES[1] * height)].map(level_for);
            (draws.constants.finest_level, draws.terrain) =
                (finest, Some((pipeline, 1 + coarsest.saturating_sub(finest))));
        }
        Ok(draws)
    }
}

impl OutdoorDraws {
    /// # Safety
    /// As for [`Renderer::draw`], for the frame that this was planned for.
    pub unsafe fn record(
        &self,
        gpu: &Gpu,
        commands: vk::CommandBuffer,
        renderer: &Renderer,
        view: ViewId,
    ) -> Result<()> {
        let (raw, stages) = (gpu.raw(), Shader::PUSH_CONSTANTS.stage_flags);
        // SAFETY: the caller vouches for the pass, and the pipelines have the renderer's layout.
        unsafe {
            renderer.bind(commands, view)?;
            raw.cmd_push_constants(
                commands,
                renderer.pipeline_layout(),
                stages,
                4,
                bytemuck::bytes_of(&self.constants),
            );
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.sky);
            raw.cmd_draw(commands, 3, 1, 0, 0);
            if let Some((pipeline, grids)) = self.terrain {
                raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
                raw.cmd_draw(commands, 2 * (CELLS + 1), CELLS * grids, 0, 0);
            }
        }
        Ok(())
    }
}
