//! The structs and constants that the shaders share. `shaders/records.glsl`, `frame.glsl` and `work.glsl` describe
//! each field, and the tests below hold the two sides against each other.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bytemuck::{Pod, Zeroable};

use crate::detail::MAX_LEVELS;

macro_rules! shared {
    ($(const $constant:ident = $value:expr;)* $(struct $name:ident { $($field:ident: $kind:ty,)* })*) => {
        $(pub(crate) const $constant: u32 = $value;)*
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Pod, Zeroable)]
            pub(crate) struct $name { $(pub $field: $kind,)* }

            impl Default for $name {
                fn default() -> Self {
                    Self::zeroed()
                }
            }
        )*
        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($constant), $constant),)*];
        #[cfg(test)]
        const LAYOUTS: &[tests::Layout] = &[$(layout!($name: $($field)*),)*];
    };
}

#[cfg(test)]
macro_rules! layout {
    ($name:ident: $($field:ident)*) => {
        (stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*])
    };
}

#[cfg(test)]
mod tests;

type Address = [u32; 2];
type Rows = [[f32; 4]; 3];
type Matrix = [[f32; 4]; 4];

pub(crate) const UNSET_WEIGHT: f32 = -1e30;
pub(crate) const UNBAKED: f32 = 1e18;
pub(crate) const ROOT_OCCLUSION: f32 = 0.36;
pub(crate) const SHORTEST_HAIR: f32 = 0.6;
pub(crate) const HAIR_OPACITY: f32 = 4.0;

shared! {
    const NONE = 0xffff_ffff;
    const NOWHERE = 0;
    const MAX_VIEWS = 16;
    const MAX_STREAMS = 20;
    const MAX_CASCADES = 4;
    const MAX_DEPTH_BUFFERS = 4;
    const MAX_LOCAL_LIGHTS = 64;
    const VIEW_HAS_MOTION = 256;
    const ALPHA_OPAQUE = 0;
    const ALPHA_CUTOUT = 1;
    const ALPHA_BLENDED = 2;
    const INTERFACE = 2;
    const MAX_PLANES = 14;
    const PYRAMID_LEVELS = 6;
    const RANK_STEPS = 32;
    const QUEUES = 2;
    const PIECE_SWELLS = 2;
    const SHARD_SHADOW_ONLY = 1;
    const SHARD_CUTOUT = 2;
    const SHARD_BLENDED = 4;
    const VIEW_DRAWS_IMPOSTORS = 64;
    const VIEW_OCCLUDES = 128;
    const MAX_GROUPS = 65_535;
    const CHUNK_VERTICES = 256;
    const ENTRY_STARTS_LAYER = 1;
    const ENTRY_CLAMPS = 2;
    const ENTRY_FADES_OUT = 4;
    const ENTRY_BACKWARD = 8;
    const ENTRY_ADDITIVE = 16;
    const ENTRY_POSE = 32;
    const PIECE_TANGENTS = 1;
    const PART_SHADOW_ONLY = 0x100;
    const PART_SLEEVES = 0x200;
    const PART_OUTFIT = 0x1000;
    const PART_COLORED = 0x8000;
    const PART_FLAT = 0x400;
    const PART_TANGENTS = 0x800;
    const PART_UNLIT = 0x2000;
    const PART_DOUBLE_SIDED = 0x4000;
    const MAX_SMALL_TRIANGLES = 16_384;
    const PART_FUR = 0x40;
    const PART_CUTOUT = 0x80;
    const FUR_USES_SURFACE = 1;
    const FUR_OWN_WIND = 2;
    const FUR_CASTS_SHADOWS = 4;
    const FUR_DISTANCE_SCALES = 8;
    const TEXTURE_SECOND_SET = 0x4000_0000;
    const TEXTURE_KEEPS_COVERAGE = 0x8000_0000;
    const VIEW_HAS_COLOR = 32;
    const VIEW_REVERSED = 4;
    const VIEW_CLOCKWISE = 8;
    const VIEW_RASTERS = 16;
    const VIEW_CASTS_SHADOWS = 1;
    const VIEW_ENCODES_SRGB = 2;

    struct Character {
        center: [f32; 3],
        dress: u32,
        half_size: [f32; 3],
        growth: f32,
        entries: u32,
        entry_count: u32,
        impostor_errors: u32,
        level_errors: u32,
    }
    struct Entry {
        anchor: [u32; 2],
        cycles_at_anchor: [u32; 2],
        cycles_per_second: [u32; 2],
        fade_start: [u32; 2],
        fade_seconds: f32,
        fade_out_rate: f32,
        weight: f32,
        mix: f32,
        first: u32,
        second: u32,
        mask: u32,
        flags: u32,
    }
    struct Clip {
        duration: f32,
        tracks: u32,
        times: u32,
        values: u32,
        morph_names: u32,
        first_morph_track: u32,
        morph_count: u32,
        baked: u32,
        baked_steps: u32,
        bone_count: u32,
        unused: [u32; 2],
    }
    struct Track {
        constant: [f32; 4],
        key_count: u32,
        interpolation: u32,
        first_time: u32,
        first_value: u32,
    }
    struct MorphName {
        name: [u32; 2],
        node: u32,
        index: u32,
        default_weight: f32,
        is_binary: u32,
    }
    struct Local {
        rotation: [f32; 4],
        translation: [f32; 3],
        bone: u32,
        scale: [f32; 3],
        parent: u32,
    }
    struct Wardrobe {
        bones: u32,
        bone_count: u32,
        joints: u32,
        joint_count: u32,
        pieces: u32,
        piece_count: u32,
        morphs: u32,
        morph_count: u32,
        bone_span: u32,
        unused: [u32; 3],
    }
    struct Joint {
        bone_from_mesh: Rows,
        center: [f32; 3],
        bone: u32,
        half_size: [f32; 3],
        unused: u32,
    }
    struct Piece {
        geometry: u32,
        first_joint: u32,
        first_morph: u32,
        flags: u32,
        scale: f32,
        joint_count: u32,
        unused: [u32; 2],
    }
    struct Geometry {
        vertices: u32,
        influence_starts: u32,
        influences: u32,
        morph_starts: u32,
        morph_deltas: u32,
        unused: [u32; 3],
        vertex_counts: [u32; MAX_LEVELS],
    }
    struct Dress {
        wardrobe: u32,
        parts: u32,
        part_count: u32,
        morph_weights: u32,
        shards: u32,
        shard_count: u32,
        rest: u32,
        fur_distances: u32,
    }
    struct Shard {
        center: [f32; 3],
        bone: u32,
        half_size: [f32; 3],
        flags: u32,
        texels: u32,
        surfels: u32,
        resolution: u32,
        part: u32,
    }
    struct Part {
        color: [f32; 4],
        center: [f32; 3],
        center_joint: u32,
        batch: u32,
        piece: u32,
        material: u32,
        flags: u32,
        outfit: u32,
        number: u32,
        fur: u32,
        fur_setback: f32,
    }
    struct Batch {
        slots: [u32; 2 * MAX_LEVELS],
    }
    struct Slot {
        index_count: u32,
        first_index: u32,
        vertex_offset: u32,
        stream: u32,
        triangles: u32,
        triangle_size: f32,
        longest_edge: f32,
        unused: u32,
    }
    struct TextureUse {
        axes: [f32; 4],
        offset: [f32; 2],
        index: u32,
        size_and_set: u32,
    }
    struct Material {
        base_color: [f32; 4],
        emissive: [f32; 3],
        cutoff: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        flags: u32,
        is_simple: u32,
        toon_shift: f32,
        toon_sharpness: f32,
        shade_color: [f32; 4],
        textures: [TextureUse; 6],
    }
    struct Wind {
        push: [f32; 3],
        gusts: f32,
        frequency: f32,
        unused_a: f32,
        unused_b: f32,
        unused_c: f32,
    }
    struct Fur {
        root_color: [f32; 3],
        root_thickness: f32,
        tip_color: [f32; 3],
        tip_thickness: f32,
        mean_color: [f32; 3],
        taper: f32,
        hair_length: f32,
        density: f32,
        spread: f32,
        chaos: f32,
        gravity: f32,
        sway: f32,
        draw_distance: f32,
        shells: f32,
        flags: u32,
        unused: u32,
        vertices: u32,
        mesh_scale: f32,
        wind: Wind,
        distribution: TextureUse,
        chaos_map: TextureUse,
        pattern: TextureUse,
    }
    struct View {
        clip_from_relative: Matrix,
        relative_from_clip: Matrix,
        cells_from_relative: Matrix,
        steady: Rows,
        previous: Rows,
        planes: [[f32; 4]; MAX_PLANES as usize],
        eye: [f32; 3],
        pixel_size: f32,
        backward: [f32; 3],
        flags: u32,
        viewport: [f32; 4],
        origin: [i32; 2],
        size: [u32; 2],
        depth_range: [f32; 2],
        first_cell: u32,
        cells_per_pixel: f32,
        plane_count: u32,
        lod_error: f32,
        history: Address,
        depth_buffer: u32,
        samples: u32,
        depth_step: f32,
        unused: u32,
        cell_count: [u32; 2],
        unused_pair: [u32; 2],
    }
    struct Stream {
        is_listed: u32,
        first: u32,
        capacity: u32,
        unused: u32,
    }
    struct Cascade {
        map_from_relative: Matrix,
        origin: [f32; 3],
        texel_size: f32,
        far_plane: [f32; 4],
    }
    struct LocalLight {
        position: [f32; 3],
        inverse_range_squared: f32,
        color: [f32; 3],
        cone_scale: f32,
        direction: [f32; 3],
        cone_offset: f32,
    }
    struct Light {
        to_sun: [f32; 3],
        exposure: f32,
        sun_color: [f32; 3],
        tone_maps: u32,
        sky_color: [f32; 3],
        fog_density: f32,
        ground_color: [f32; 3],
        cascade_count: u32,
        fog_color: [f32; 3],
        shadow_texel: f32,
        cascades: [Cascade; MAX_CASCADES as usize],
    }
    struct Frame {
        records: Address,
        assets: Address,
        transforms: Address,
        characters: Address,
        counters: Address,
        jobs: Address,
        sightings: Address,
        poses: Address,
        chunks: Address,
        skinned: Address,
        commands: Address,
        listed: Address,
        instances: Address,
        capture: Address,
        small_parts: Address,
        visibility: Address,
        impostors: Address,
        impostor_rows: Address,
        impostor_poses: Address,
        pyramid: Address,
        pasts: Address,
        previous_time: [u32; 2],
        time: [u32; 2],
        row_count: u32,
        view_count: u32,
        slots: u32,
        slot_count: u32,
        listed_per_view: u32,
        skinned_capacity: u32,
        chunk_capacity: u32,
        culls: u32,
        job_capacity: u32,
        captured_row: u32,
        small_capacity: u32,
        fur_quality: f32,
        culls_shells: u32,
        main_view: u32,
        rations_jobs: u32,
        shard_bits: u32,
        debug_view: u32,
        pose_count: u32,
        number: u32,
        previous_number: u32,
        local_light_count: u32,
        impostor_pose_capacity: u32,
        impostor_pose_bones: u32,
        mixes_fur: u32,
        unused_a: u32,
        unused_b: u32,
        wind: Wind,
        light: Light,
        local_lights: [LocalLight; MAX_LOCAL_LIGHTS as usize],
        streams: [Stream; MAX_STREAMS as usize],
        views: [View; MAX_VIEWS as usize],
    }
    struct Counters {
        jobs: [u32; 4],
        sightings: [u32; 4],
        chunks: [u32; 4],
        small_parts: [u32; 4],
        pose_vectors: u32,
        reserved_vertices: u32,
        instances: u32,
        captured_job: u32,
        visible: u32,
        skinned_vertices: u32,
        fallback_vertices: [u32; 2],
        triangles: [u32; 2],
        shells: u32,
        impostors: u32,
        over_limit: u32,
        hidden_pieces: u32,
        reserved_small_parts: u32,
        small_parts_done: u32,
        large_impostors: u32,
        posed_impostors: u32,
        contenders: [u32; QUEUES as usize],
        unused: u32,
        regions: [[i32; 4]; MAX_VIEWS as usize],
        listed: [u32; (MAX_VIEWS * MAX_STREAMS) as usize],
        in_band: [[u32; RANK_STEPS as usize]; QUEUES as usize],
        in_rank: [[u32; (RANK_STEPS * RANK_STEPS) as usize]; QUEUES as usize],
    }
    struct Job {
        character: u32,
        wardrobe: u32,
        memory: u32,
        error: f32,
        wanted: u32,
        done: u32,
        poses_impostor: u32,
        level_errors: u32,
    }
    struct Impostor {
        views: u32,
        dress: u32,
        poses: [Address; 4],
    }
    struct Playing {
        entries: u32,
        entry_count: u32,
        morph_weights: u32,
        wardrobe: u32,
    }
    struct Past {
        previous: Rows,
        latest: Rows,
        previous_playing: Playing,
        latest_playing: Playing,
        frame_number: u32,
        stamp: u32,
        flags: u32,
        unused: u32,
    }
    struct Sighting {
        character: u32,
        job: u32,
        view: u32,
        pixel: f32,
        subpixel_bits: u32,
        distance: f32,
        pieces: u32,
        mirrored: u32,
    }
    struct Chunk {
        geometry: u32,
        palette: u32,
        morph_weights: u32,
        flags: u32,
        first: u32,
        count: u32,
        destination: u32,
        unused: u32,
    }
    struct Instance {
        relative_from_model: Rows,
        color: [u32; 2],
        material: u32,
        flags: u32,
        character: u32,
        part: u32,
        job: u32,
        vertices: u32,
    }
    struct SmallPart {
        instance: Instance,
        first_index: u32,
        vertex_offset: u32,
        triangles: u32,
        triangle_count: u32,
        view: u32,
        subpixel_bits: u32,
        unused: [u32; 2],
    }
    struct Command {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        vertex_offset: u32,
        first_instance: u32,
        distance: f32,
        character: u32,
        order: u32,
    }
}

// The least `maxUniformBufferRange` that a device may have.
const _: () = assert!(size_of::<Frame>() <= 16_384);

impl From<crate::Transform> for Local {
    fn from(transform: crate::Transform) -> Self {
        Self {
            rotation: transform.rotation.into(),
            translation: transform.translation.into(),
            scale: transform.scale.into(),
            ..Self::default()
        }
    }
}

impl From<crate::Wind> for Wind {
    fn from(wind: crate::Wind) -> Self {
        Self { push: wind.push.into(), gusts: wind.gusts, frequency: wind.frequency, ..Self::default() }
    }
}

impl MorphName {
    /// `owner` is a glTF node and the morph's index in its mesh.
    pub fn new(name: &str, owner: Option<(usize, usize)>) -> Self {
        let (node, index) = owner.map_or((NONE, 0), |(node, index)| (node as u32, index as u32));
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(name);
        Self { name: bytemuck::cast(hash), node, index, ..Self::default() }
    }
}

/// For `unpack_pair`. Neither is negative, and each is rounded up.
pub(crate) fn pack_pair(pair: [f32; 2]) -> u32 {
    let [low, high] = pair.map(|value| value.abs().min(UNBAKED).to_bits().div_ceil(1 << 16));
    high << 16 | low
}

/// The flag if the condition holds, or else no bits.
pub(crate) fn flag(condition: bool, flag: u32) -> u32 {
    if condition { flag } else { 0 }
}
