//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use throng::{
    BodyZone, Fur, Look, Outfit, Settings,
    scene::{Formation, Member},
    standalone::{Gpu, GpuOptions, Offscreen, OffscreenOptions, ValidationLog},
};

use crate::{
    error::Result,
    loading::Loading,
    parse::{parse_not_negative, parse_scale, parse_size},
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// An index or a part of a name from `throng devices` [default: discrete, then integrated, then software]
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Turn on Vulkan validation; any message makes the exit status 1
    #[arg(long)]
    pub validate: bool,
    /// Whether shaders are specialised for a GPU [default: unless the driver is software]
    #[arg(long, value_name = "BOOL")]
    pub gpu_shaders: Option<bool>,
}

impl DeviceOptions {
    pub fn gpu_options(&self) -> GpuOptions {
        let mut options = GpuOptions::default();
        (options.device, options.validate) = (self.device.clone(), self.validate);
        options.gpu_shaders = self.gpu_shaders;
        options
    }

    pub fn open(&self, log: &mut ValidationLog) -> Result<Gpu> {
        let gpu = Gpu::with_options(&self.gpu_options())?;
        *log = gpu.validation_log();
        Ok(gpu)
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Dressing")]
pub struct DressOptions {
    /// Parts to wear, by node or material name [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub parts: Vec<String>,
    /// Wear another file's parts, matched by bone name or fixed to BONE; repeatable
    #[arg(long, value_name = "FILE[@BONE]")]
    pub attach: Vec<String>,
    /// Hide these zones of the model's own skinned parts, so that they do not poke through attached clothes
    #[arg(long, value_name = "head,torso,arms,hands,legs,feet", value_delimiter = ',')]
    pub hide_zones: Vec<BodyZone>,
    /// Take clips from another file, retargeted where the rig differs
    #[arg(long, value_name = "FILE")]
    pub clips_from: Option<PathBuf>,
    /// Palette names or #rrggbb, with `,sleeves` after them if wanted; or `random`
    #[arg(long, value_name = "SKIN,TOP,BOTTOM,SHOES", value_parser = parse_outfit)]
    pub outfit: Option<OutfitChoice>,
    /// One of the model's material variants
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Skin every part with dual quaternions, which keep a twisted limb's volume
    #[arg(long)]
    pub dual_quaternion: bool,
    /// Grow fur with this many shells on every part
    #[arg(long, value_name = "SHELLS")]
    pub fur: Option<u32>,
    /// Where the last shell goes, in world units [default: to suit the model's size]
    #[arg(long, value_name = "D", requires = "fur", value_parser = parse_not_negative)]
    pub fur_distance: Option<f32>,
    #[command(flatten)]
    pub loading: Loading,
}

impl DressOptions {
    /// Call it before anything is attached.
    pub fn hide_zones(&self, look: &mut Look) -> Result<()> {
        let before = look.clone();
        let mut skinned = before.parts().filter(|part| part.rigid_bone().is_none() && !self.hide_zones.is_empty());
        Ok(skinned.try_for_each(|part| look.set_hidden_zones(part.name(), &self.hide_zones))?)
    }

    pub fn choose_skinning(&self, look: &Look) -> Result<Look> {
        let (mut chosen, mut parts) = (look.clone(), look.parts().filter(|_| self.dual_quaternion));
        parts.try_for_each(|part| chosen.set_dual_quaternions(part.name(), true))?;
        Ok(chosen)
    }

    pub fn with_fur_and_skinning(&self, member: Member) -> Result<Member> {
        let member = member.with_look(&self.choose_skinning(member.look())?);
        let Some(shells) = self.fur else { return Ok(member) };
        let size = member.rest_bounds().size().max_element().max(f32::MIN_POSITIVE);
        let mut fur = Fur::for_size(size);
        fur.shells = shells;
        fur.draw_distance = self.fur_distance.unwrap_or(fur.draw_distance);
        let mut look = member.look().clone();
        member.look().parts().try_for_each(|part| look.set_fur(part.name(), Some(&fur)))?;
        Ok(member.with_look(&look))
    }
}

#[derive(Clone, Copy)]
pub enum OutfitChoice {
    Random,
    This(Outfit),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CameraChoice {
    /// The whole crowd from above
    Overview,
    /// From just over the heads at the crowd's edge
    Street,
    /// The first character, from the front
    Close,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FormationChoice {
    /// Wandering, and steering round each other; the built-in people are joined by animals
    Plaza,
    /// Rings that turn at the speed of their stride
    Rings,
    /// A square, playing clips on the spot
    Grid,
    /// Ranks and files, a little uneven
    Ranks,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Show {
    /// People and foxes in a square of houses
    Town,
    /// Two armies on hills, steered by a compute shader
    Battle,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Antialiasing {
    /// One is none.
    Samples(u32),
    Temporal,
}

impl Antialiasing {
    /// The cheapest, when each frame follows from the last.
    pub const FOR_REAL_TIME: Self = Self::Temporal;
    /// The sharpest, and a still needs only one frame.
    pub const FOR_FILES: Self = Self::Samples(4);

    pub fn samples(self) -> u32 {
        if let Self::Samples(samples) = self { samples } else { 1 }
    }

    pub fn offscreen(self, gpu: &Gpu, size: [u32; 2], is_stereo: bool) -> Result<Offscreen> {
        let mut options = OffscreenOptions::default();
        (options.samples, options.is_temporal, options.is_stereo) = (self.samples(), self == Self::Temporal, is_stereo);
        Ok(Offscreen::with_options(gpu, size, options)?)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Skinning {
    Compute,
    Vertex,
}

#[derive(Args, Clone)]
pub struct WorldOptions {
    /// A .glb, .gltf, .vrm or baked model, or a .toml scene [default: the built-in cast]
    pub input: Option<PathBuf>,
    /// A show with the built-in cast, in place of an input [default in `demo`: town]
    #[arg(long, conflicts_with_all = ["input", "plain", "formation"])]
    pub show: Option<Show>,
    /// Characters [default: 400, or in `demo` what the device can animate; 1 for a model with no clips, unless it is a VRM]
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
    /// How the crowd is arranged [default: plaza in `demo`, else rings]
    #[arg(long, conflicts_with = "plain")]
    pub formation: Option<FormationChoice>,
    /// Clips, taken in turn [default: those named like walk, run and idle]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub clips: Vec<String>,
    /// Everyone also plays this clip from the spine up, each at a phase of its own
    #[arg(long, value_name = "CLIP")]
    pub layer: Option<String>,
    /// Model scale [default: to the size of a person; 1 with --plain]
    #[arg(long, value_name = "S", value_parser = parse_scale, allow_negative_numbers = true)]
    pub scale: Option<f32>,
    /// Seconds since the start
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true)]
    pub time: f64,
    /// Where to look from [default: whatever suits the crowd]
    #[arg(long)]
    pub camera: Option<CameraChoice>,
    /// The benchmark scene: a grid on a flat background, with no variety, antialiasing, tone mapping or shadows
    #[arg(long)]
    pub plain: bool,
    /// Light the scene from an equirectangular .hdr image, and by its sun if it has one
    #[arg(long, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// With --plain: 4 cascades of 2048, out to 150 units
    #[arg(long)]
    pub shadows: bool,
    #[command(flatten)]
    pub dress: DressOptions,
    #[command(flatten)]
    pub fall: crate::falling::FallOptions,
    #[command(flatten)]
    pub modify: crate::modifying::ModifyOptions,
    /// Image size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size, help_heading = "Drawing")]
    pub size: [u32; 2],
    /// Samples for each pixel; 1 is no antialiasing [default: 4 for render, or 16 if the crowd is far away; 1 with --plain]
    #[arg(long, value_name = "N", help_heading = "Drawing")]
    pub msaa: Option<u32>,
    /// Temporal antialiasing in place of MSAA. A still is the settled picture [default for demo and bench]
    #[arg(long, conflicts_with = "msaa", help_heading = "Drawing")]
    pub taa: bool,
    /// Two eyes in one multiview pass, written side by side; --size is that of one
    #[arg(long, help_heading = "Drawing")]
    pub stereo: bool,
    /// Do not wait for the display's refresh (only a window ever does)
    #[arg(long, help_heading = "Drawing")]
    pub no_vsync: bool,
    /// Allowed error; 0 turns off every approximation of mesh and pose
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = parse_not_negative, help_heading = "Drawing")]
    pub lod_error: f32,
    /// Draw everything, for checking
    #[arg(long, help_heading = "Drawing")]
    pub no_cull: bool,
    /// Baseline: a draw call for each part of each character
    #[arg(long, help_heading = "Drawing")]
    pub per_part_draws: bool,
    /// Baseline: every fur shell at every distance
    #[arg(long, help_heading = "Drawing")]
    pub all_shells: bool,
    /// Leave small triangles to the hardware rasteriser too
    #[arg(long, help_heading = "Drawing")]
    pub no_compute_raster: bool,
    /// Rasterise triangles in compute up to this size, in place of the size that is fastest on this device
    #[arg(long, value_name = "PIXELS", help_heading = "Drawing", conflicts_with = "no_compute_raster")]
    pub small_triangles: Option<f32>,
    /// Draw even the farthest characters as triangles
    #[arg(long, help_heading = "Drawing")]
    pub no_impostors: bool,
    /// Where vertices are skinned; `vertex` is a baseline
    #[arg(long, default_value = "compute", help_heading = "Drawing")]
    pub skinning: Skinning,
    /// Memory for vertices skinned in compute; the rest are skinned in the vertex shader [default: 256]
    #[arg(long, value_name = "MIB", value_parser = parse_not_negative, help_heading = "Drawing")]
    pub skinning_budget: Option<f32>,
    #[command(flatten)]
    pub device: DeviceOptions,
}

impl WorldOptions {
    /// The input, if it is a scene file.
    pub fn scene_file(&self) -> Option<&Path> {
        // Notepad adds `.txt` to a name.
        let is_toml = |path: &&Path| {
            [".toml", ".toml.txt"].iter().any(|end| path.to_string_lossy().to_lowercase().ends_with(end))
        };
        self.input.as_deref().filter(is_toml)
    }

    pub fn formation(&self) -> Option<Formation> {
        let of_town = (self.show == Some(Show::Town)).then_some(FormationChoice::Plaza);
        self.plain.then_some(FormationChoice::Grid).or(self.formation).or(of_town).map(|choice| match choice {
            FormationChoice::Plaza => Formation::Plaza,
            FormationChoice::Rings => Formation::Rings,
            FormationChoice::Grid => Formation::Grid,
            FormationChoice::Ranks => Formation::Ranks,
        })
    }

    pub fn antialiasing(&self, usual: Antialiasing) -> Antialiasing {
        match self.msaa {
            _ if self.taa => Antialiasing::Temporal,
            None if self.plain => Antialiasing::Samples(1),
            samples => samples.map_or(usual, Antialiasing::Samples),
        }
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.lod_error = self.lod_error;
        settings.culling = !self.no_cull;
        settings.compute_raster = !self.no_compute_raster;
        settings.small_triangle_size = self.small_triangles;
        settings.impostors = !self.no_impostors;
        settings.shell_culling = !self.all_shells;
        settings.per_part_draws = self.per_part_draws;
        if let Some(mebibytes) = if self.skinning == Skinning::Vertex { Some(0.0) } else { self.skinning_budget } {
            settings.skinning_budget = (f64::from(mebibytes) * f64::from(1 << 20)) as u64;
        }
        settings
    }

    pub fn offscreen(&self, gpu: &Gpu, usual: Antialiasing) -> Result<Offscreen> {
        let mut offscreen = self.antialiasing(usual).offscreen(gpu, self.size, self.stereo)?;
        offscreen.set_settings(self.settings())?;
        offscreen.set_baker(&self.dress.loading.baking.baker());
        Ok(offscreen)
    }
}

fn parse_outfit(text: &str) -> Result<OutfitChoice, String> {
    if text.eq_ignore_ascii_case("random") {
        return Ok(OutfitChoice::Random);
    }
    text.parse().map(OutfitChoice::This).map_err(|error: throng::Error| error.to_string())
}
