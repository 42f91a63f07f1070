//! A host in raw ash that uses nothing from `throng::standalone`. The lines that an engine adds are marked `throng:`.
//!
//! It draws with each allocator that is built (add `--features vk-mem`), and writes a PNG for each.

mod canvas;
mod frames;
mod host;

use std::{fs::File, sync::Arc};

use ash::vk;
use canvas::{Canvas, Setup};
use frames::Frames;
use host::{AllocatorKind, Host, Result};
use throng::{
    Camera, Crowd, Frame, Phase, Playback, Renderer, builtin,
    glam::{Affine3A, Vec3},
};

const SIZE: [u32; 2] = [960, 540];

fn main() -> Result<()> {
    let (person, mut crowd) = (builtin::person(), Crowd::new());
    for n in 0..60 {
        let place = Vec3::new((n % 10) as f32 * 1.2 - 5.4, 0.0, (n / 10) as f32 * -1.5);
        let id = crowd.spawn(&builtin::look(n), Affine3A::from_translation(place))?;
        crowd.play(id, Playback::new(person.clip("walk")?).phase(n as f32 * 0.37))?;
    }
    for &kind in AllocatorKind::ALL {
        let host = Host::new(kind)?;
        let (messages, name) = (host.messages.clone(), format!("embed-{kind:?}.png").to_lowercase());
        run(&host, &mut crowd, &name)?;
        // Anything leaked is reported as the device goes.
        drop(host);
        if let Some(message) = messages.lock().map_err(|_| "a thread panicked")?.first() {
            return Err(format!("validation: {message}").into());
        }
        println!("Wrote {name}");
    }
    Ok(())
}

fn run(host: &Host, crowd: &mut Crowd, file: &str) -> Result<()> {
    // throng: one renderer, and a view for each camera.
    // SAFETY: the renderer is dropped at the end of this function, after the frames, which wait for the GPU.
    let mut renderer = Renderer::new(&unsafe { host.lend(Arc::clone(&host.allocator)) }?)?;
    let setup = Setup {
        size: SIZE,
        format: vk::Format::R8G8B8A8_SRGB,
        samples: vk::SampleCountFlags::TYPE_4,
        reversed_depth: true,
        classic_pass: false,
    };
    let (canvas, mut frames) = (Canvas::new(host, setup)?, Frames::new(host)?);
    let view = renderer.add_view(&canvas.target())?;
    let camera = Camera::look_at(Vec3::new(0.0, 2.5, 7.0), Vec3::new(0.0, 1.0, -1.0), SIZE);
    let wall_depth = camera.clip_from_view().project_point3(Vec3::NEG_Z * 9.5).z;
    let wall = vk::Rect2D { offset: vk::Offset2D { x: 520, y: 120 }, extent: vk::Extent2D { width: 440, height: 270 } };

    for _ in 0..10 {
        crowd.advance(1.0 / 60.0)?;
        let commands = frames.begin()?;
        // SAFETY: `prepare` is outside the pass and `draw` inside it, and frames are submitted in order.
        unsafe {
            // throng: upload, cull, pose and skin.
            renderer.prepare(commands, crowd, &Frame::new(frames.number, frames.completed, &[(view, camera)]))?;
            canvas.pass(commands, || {
                canvas.wall(commands, wall, wall_depth, [0.3, 0.12, 0.08, 1.0]);
                // throng: draw, in the engine's own pass.
                renderer.draw(commands, view, Phase::Opaque)?;
                renderer.draw(commands, view, Phase::Blended)
            })?;
        }
        frames.submit()?;
    }
    frames.wait_idle()?;

    let mut encoder = png::Encoder::new(File::create(file)?, SIZE[0], SIZE[1]);
    encoder.set_color(png::ColorType::Rgba);
    // SAFETY: the queue is idle.
    Ok(encoder.write_header()?.write_image_data(unsafe { canvas.bytes() })?)
}
