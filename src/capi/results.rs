//! What a frame gives back.

use super::{
    arguments::call,
    characters::ThrongCharacter,
    handles,
    renderer::{ThrongRenderer, edit},
    status::ThrongStatus,
};
use crate::{ExportedPart, Renderer, Statistics};

#[repr(C)]
pub struct ThrongStatistics {
    pub size: usize,
    /// The newest that has completed, or 0.
    pub frame: u64,
    /// Characters in any view.
    pub visible: u64,
    pub posed: u64,
    pub impostors: u64,
    /// Characters whose look is still streaming in.
    pub waiting: u64,
    pub triangles: u64,
    pub skinned_vertices: u64,
    pub draw_calls: u64,
    pub dispatches: u64,
    pub upload_bytes: u64,
    /// All that the renderer holds on the device now.
    pub memory_bytes: u64,
    /// Zero if the frame was not timed.
    pub gpu_seconds: f64,
}

/// A posed part on the device. `throng_prepare` writes it in compute shaders, and it lasts until the next.
#[repr(C)]
pub struct ThrongExportedPart {
    pub size: usize,
    pub character: ThrongCharacter,
    /// Its place in the look.
    pub part: u32,
    /// The address of positions in model space, as `R32G32B32_SFLOAT` and 16 bytes apart.
    pub vertices: u64,
    /// That of three 32-bit indices for each triangle.
    pub indices: u64,
    /// That of its `world_from_model`, as a `VkTransformMatrixKHR`.
    pub transform: u64,
    pub vertex_count: u32,
    pub triangle_count: u32,
}

/// Says that the GPU has finished the frames up to `completed`, and gives the figures of the newest. Set the size first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_statistics(
    renderer: ThrongRenderer,
    completed: u64,
    statistics: *mut ThrongStatistics,
) -> ThrongStatus {
    // SAFETY: the header's rule, and the host vouches for `completed`.
    unsafe {
        call(|given| {
            let result = given.sized_result(statistics, "statistics")?;
            edit(renderer, |renderer| {
                renderer.complete(completed);
                let memory_bytes = renderer.memory().iter().map(|(_, bytes)| bytes).sum();
                result.write(figures(renderer.statistics().unwrap_or(&Statistics::default()), memory_bytes));
                Ok(())
            })
        })
    }
}

/// How many parts the frame last prepared exports.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_exported_count(renderer: ThrongRenderer, count: *mut usize) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let count_of = |renderer: &Renderer| Ok(renderer.exported().len());
            given.result(count, "count")?.write(handles::read(renderer, "renderer", count_of)?);
            Ok(())
        })
    }
}

/// One of those. Set the size first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_exported(
    renderer: ThrongRenderer,
    index: usize,
    part: *mut ThrongExportedPart,
) -> ThrongStatus {
    // SAFETY: the header's rule.
    unsafe {
        call(|given| {
            let result = given.sized_result(part, "part")?;
            let found =
                handles::read(renderer, "renderer", |renderer: &Renderer| Ok(renderer.exported().get(index).copied()))?;
            let ExportedPart { character, part, vertices, vertex_count, indices, triangle_count, transform } =
                found.ok_or_else(|| crate::Error::invalid("index", format_args!("{index} is past the last part")))?;
            let (size, character, part) = (size_of::<ThrongExportedPart>(), character.into(), part as u32);
            result.write(ThrongExportedPart {
                size,
                character,
                part,
                vertices,
                indices,
                transform,
                vertex_count,
                triangle_count,
            });
            Ok(())
        })
    }
}

fn figures(own: &Statistics, memory_bytes: u64) -> ThrongStatistics {
    ThrongStatistics {
        size: size_of::<ThrongStatistics>(),
        frame: own.frame,
        visible: own.visible,
        posed: own.posed,
        impostors: own.impostors,
        waiting: own.waiting,
        triangles: own.triangles,
        skinned_vertices: own.skinned_vertices,
        draw_calls: own.draw_calls,
        dispatches: own.dispatches,
        upload_bytes: own.asset_upload_bytes + own.crowd_upload_bytes,
        memory_bytes,
        gpu_seconds: own.gpu_time.unwrap_or_default().as_secs_f64(),
    }
}
