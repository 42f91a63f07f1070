//! The contract with a host, through the raw-ash host of the `embed` example.

use std::{
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
};

use throng::{
    Camera, Color, Crowd, Frame, Lighting, Phase, Renderer, Texture, TextureSlot, ViewId,
    ash::vk,
    glam::{Affine3A, Mat4, Vec3, camera::rh::proj::vulkan},
    gpu::{Allocation, Allocator, MemoryRequest},
};

use super::common::*;
use crate::{
    canvas::{Canvas, Setup},
    frames::Frames,
    host::{AllocatorKind, Host},
};

const SIDE: u32 = 64;
const PLAIN: Setup = Setup {
    size: [SIDE; 2],
    format: vk::Format::R8G8B8A8_SRGB,
    samples: vk::SampleCountFlags::TYPE_1,
    reversed_depth: true,
    classic_pass: false,
};

/// A host's own allocator: it counts what is live, and refuses one request when told to.
struct Counting {
    inner: Arc<dyn Allocator>,
    live: AtomicI64,
    until_refusal: AtomicI64,
}

// SAFETY: it only passes on what the inner allocator gives.
unsafe impl Allocator for Counting {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        if self.until_refusal.fetch_sub(1, Relaxed) == 0 {
            return Err("refused".into());
        }
        self.live.fetch_add(1, Relaxed);
        self.inner.allocate(request)
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.live.fetch_sub(1, Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.free(allocation) }
    }
}

struct Engine<'a> {
    frames: Frames<'a>,
    renderer: Renderer,
    canvas: Canvas<'a>,
    view: ViewId,
}

impl<'a> Engine<'a> {
    fn new(host: &'a Host, allocator: &Arc<Counting>, setup: Setup) -> Self {
        // SAFETY: the engine borrows the host, and its frames wait for the GPU before the renderer goes.
        let mut renderer = Renderer::new(&unsafe { host.lend(allocator.clone()) }.unwrap()).unwrap();
        let canvas = Canvas::new(host, setup).unwrap();
        let view = renderer.add_view(&canvas.target()).unwrap();
        Self { frames: Frames::new(host).unwrap(), renderer, canvas, view }
    }

    /// Records a frame. The wall, if it has a depth, is blue and covers the left half.
    fn record(&mut self, crowd: &Crowd, views: &[(ViewId, Camera)], wall: Option<f32>) -> throng::Result<()> {
        let (commands, mut lighting) = (self.frames.begin().unwrap(), Lighting::default());
        lighting.tone_mapping = false;
        // SAFETY: the calls are where the contract puts them, and callers submit the frame or abandon it.
        unsafe {
            self.renderer.prepare(
                commands,
                crowd,
                &Frame::new(self.frames.number, self.frames.completed, views).lighting(lighting),
            )?;
            self.canvas.pass(commands, || {
                wall.inspect(|&depth| {
                    self.canvas.wall(
                        commands,
                        vk::Extent2D { width: SIDE / 2, height: SIDE }.into(),
                        depth,
                        [0.0, 0.0, 1.0, 1.0],
                    )
                });
                let draws = views.iter().flat_map(|&(view, _)| [(view, Phase::Opaque), (view, Phase::Blended)]);
                draws.into_iter().try_for_each(|(view, phase)| self.renderer.draw(commands, view, phase))
            })
        }
    }

    fn finish(&mut self) -> Vec<u8> {
        self.frames.submit().unwrap();
        self.frames.wait_idle().unwrap();
        // SAFETY: the queue is idle.
        unsafe {
            self.renderer.complete(self.frames.completed);
            self.canvas.bytes().to_vec()
        }
    }

    fn picture(&mut self, crowd: &Crowd) -> Vec<u8> {
        self.record(crowd, &[(self.view, front())], None).unwrap();
        self.finish()
    }
}

fn with_each_allocator(test: impl Fn(&Host, &Arc<Counting>)) {
    for &kind in AllocatorKind::ALL {
        let host = Host::new(kind).unwrap();
        let counting =
            Arc::new(Counting { inner: Arc::clone(&host.allocator), live: 0.into(), until_refusal: (-1).into() });
        test(&host, &counting);
        assert_eq!(counting.live.load(Relaxed), 0, "allocations leaked from {kind:?}");
        let messages = host.messages.clone();
        drop((counting, host));
        assert_eq!(*messages.lock().unwrap(), Vec::<String>::new());
    }
}

fn front() -> Camera {
    Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, [SIDE; 2])
}

/// Half green above, and red below.
fn flag() -> Crowd {
    let pixels: Vec<_> = (0..64).map(|index| if index < 32 { [0, 255, 0, 255] } else { [255, 0, 0, 255] }).collect();
    alone(&prop(
        square(),
        unlit(Color::linear(1.0, 0.5, 1.0)).texture(TextureSlot::BaseColor, Texture::new(&image(8, &pixels))),
    ))
    .0
}

/// Red, green and blue in linear light.
fn read(bytes: &[u8], x: u32, y: u32) -> Vec3 {
    let size = bytes.len() / (SIDE * SIDE) as usize;
    let pixel = &bytes[(y * SIDE + x) as usize * size..][..size];
    let half = |channel: usize| {
        f32::from_bits(u32::from(u16::from_le_bytes([pixel[2 * channel], pixel[2 * channel + 1]])) << 13)
            * 2f32.powi(112)
    };
    Vec3::from_array(std::array::from_fn(|channel| {
        if size == 8 { half(channel) } else { Color::hex(pixel[channel].into()).to_linear()[2] }
    }))
}

#[test]
fn every_pair_of_target_options_draws_the_same_scene_against_the_hosts_wall() {
    // Rows of an orthogonal array: any two of these four columns hold every pair of three values.
    let triples = (0..9).map(|row| [row / 3, row % 3, (row / 3 + row) % 3, (row / 3 + 2 * row) % 3]);
    let cases: Vec<_> = triples.flat_map(|triple| [0b000, 0b011, 0b101, 0b110].map(|bits| (triple, bits))).collect();
    with_each_allocator(|host, allocator| {
        let crowd = flag();
        let mut engine = Engine::new(host, allocator, PLAIN);
        for &([format, depth, flip, _], bits) in &cases {
            let (classic_pass, is_multisampled, is_orthographic) = (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            let setup = Setup {
                format: [vk::Format::R8G8B8A8_SRGB, vk::Format::R8G8B8A8_UNORM, vk::Format::R16G16B16A16_SFLOAT]
                    [format],
                samples: if is_multisampled { vk::SampleCountFlags::TYPE_4 } else { vk::SampleCountFlags::TYPE_1 },
                reversed_depth: depth == 1,
                classic_pass,
                ..PLAIN
            };
            let canvas = Canvas::new(host, setup).unwrap();
            engine.renderer.set_target(engine.view, &canvas.target()).unwrap();
            engine.canvas = canvas;
            let (near, far) = if depth == 1 { (10.0, 0.5) } else { (0.5, 10.0) };
            let projection = match (is_orthographic, depth) {
                (true, _) => vulkan::orthographic(-1.3, 1.3, -1.3, 1.3, near, far),
                (_, 0) => vulkan::perspective(0.8, 1.0, near, far),
                (_, 1) => vulkan::perspective_infinite_reverse(0.8, 1.0, 0.5),
                _ => vulkan::perspective_infinite(0.8, 1.0, 0.5),
            };
            // Y is flipped in the matrix, or in the viewport, or nowhere, which turns the picture upside down.
            let projection = Mat4::from_scale(Vec3::new(1.0, if flip == 0 { 1.0 } else { -1.0 }, 1.0)) * projection;
            let mut camera = Camera::new(Affine3A::from_translation(Vec3::Z * 3.0), projection, [SIDE; 2]);
            if flip == 1 {
                camera = camera.with_viewport(camera.viewport().y(SIDE as f32).height(-(SIDE as f32)));
            }
            let (top, bottom) = if flip == 2 { (48, 16) } else { (16, 48) };
            for (wall_distance, left) in [(2.0, Vec3::Z), (4.0, Vec3::X)] {
                engine
                    .record(
                        &crowd,
                        &[(engine.view, camera)],
                        Some(projection.project_point3(Vec3::NEG_Z * wall_distance).z),
                    )
                    .unwrap();
                let bytes = engine.finish();
                let seen = [read(&bytes, 48, top), read(&bytes, 48, bottom), read(&bytes, 16, bottom)];
                let is_right =
                    seen.iter().zip([Vec3::Y * 0.5, Vec3::X, left]).all(|(seen, wanted)| seen.distance(wanted) < 0.02);
                assert!(is_right, "{seen:?} for {setup:?}, depth {depth}, flip {flip}, orthographic {is_orthographic}");
            }
            let statistics = engine.renderer.statistics().unwrap();
            assert_eq!(statistics.asset_upload_bytes, 0, "a new target loads nothing again");
        }
    });
}

#[test]
fn two_cameras_share_a_frame() {
    with_each_allocator(|host, allocator| {
        let mut engine = Engine::new(host, allocator, PLAIN);
        let second = engine.renderer.add_view(&engine.canvas.target()).unwrap();
        let half = |camera: Camera, x| camera.with_viewport(camera.viewport().x(x).width(32.0));
        let views = [
            (engine.view, half(front(), 0.0)),
            (second, half(Camera::look_at(Vec3::new(0.0, -0.6, 0.5), Vec3::Y * -0.6, [SIDE; 2]), 32.0)),
        ];
        engine.record(&flag(), &views, None).unwrap();
        let bytes = engine.finish();
        assert!(read(&bytes, 16, 16).y > 0.4 && read(&bytes, 48, 16).x > 0.9);
        assert_eq!(engine.renderer.statistics().unwrap().skinned_vertices, 4);
    });
}

#[test]
fn an_abandoned_frame_loses_no_upload() {
    with_each_allocator(|host, allocator| {
        let (crowd, mut engine) = (flag(), Engine::new(host, allocator, PLAIN));
        for _ in 0..2 {
            engine.record(&crowd, &[(engine.view, front())], None).unwrap();
            // SAFETY: that frame is never submitted.
            unsafe { engine.renderer.abandon() };
        }
        let bytes = engine.picture(&crowd);
        assert!(read(&bytes, 32, 48).x > 0.9 && bytes == Engine::new(host, allocator, PLAIN).picture(&crowd));
    });
}

#[test]
fn each_allocation_can_fail_and_the_renderer_goes_on() {
    with_each_allocator(|host, allocator| {
        let crowd = flag();
        let expected = Engine::new(host, allocator, PLAIN).picture(&crowd);
        for refused in 0.. {
            let mut engine = Engine::new(host, allocator, PLAIN);
            allocator.until_refusal.store(refused, Relaxed);
            let Err(error) = engine.record(&crowd, &[(engine.view, front())], None) else {
                assert!(refused > 10 && engine.finish() == expected);
                break;
            };
            assert!(matches!(error, throng::Error::Allocation { .. }), "{error}");
            assert!(engine.picture(&crowd) == expected, "after refusing allocation {refused}");
        }
        allocator.until_refusal.store(-1, Relaxed);
    });
}

#[test]
fn a_dropped_model_gives_its_memory_back_with_frames_in_flight() {
    with_each_allocator(|host, allocator| {
        let (mut crowd, mut engine) = (flag(), Engine::new(host, allocator, PLAIN));
        let held = |engine: &Engine<'_>| {
            engine.renderer.memory().iter().find(|(purpose, _)| *purpose == "textures").unwrap().1
        };
        let (expected, before) = (engine.picture(&crowd), held(&engine));
        for _ in 0..8 {
            let texture = Texture::new(&image(256, &vec![[255; 4]; 256 * 256]));
            let id = crowd
                .spawn(
                    &prop(square(), unlit(Color::WHITE).texture(TextureSlot::BaseColor, texture)),
                    Affine3A::IDENTITY,
                )
                .unwrap();
            engine.record(&crowd, &[(engine.view, front())], None).unwrap();
            engine.frames.submit().unwrap();
            assert!(held(&engine) > before + 256 * 256 * 4);
            crowd.despawn(id).unwrap();
        }
        assert!(engine.picture(&crowd) == expected);
        assert_eq!(held(&engine), before);
    });
}

#[test]
fn bad_frames_are_refused_and_an_empty_viewport_draws_nothing() {
    with_each_allocator(|host, allocator| {
        let (crowd, mut engine) = (flag(), Engine::new(host, allocator, PLAIN));
        let removed = engine.renderer.add_view(&engine.canvas.target()).unwrap();
        engine.renderer.remove_view(removed).unwrap();
        let (view, flat) = (engine.view, Camera::new(Affine3A::IDENTITY, Mat4::ZERO, [SIDE; 2]));
        for views in [
            &[(removed, front())][..],
            &[(view, flat)],
            &[(view, front()); 2],
            &[(view, Camera::look_at(Vec3::NAN, Vec3::ZERO, [SIDE; 2]))],
        ] {
            assert!(engine.record(&crowd, views, None).is_err());
        }
        assert!(engine.renderer.add_view(&engine.canvas.target().samples(vk::SampleCountFlags::from_raw(3))).is_err());
        engine.record(&crowd, &[(view, Camera::look_at(Vec3::Z, Vec3::ZERO, [0, 0]))], None).unwrap();
        assert_eq!(read(&engine.finish(), 32, 48), Vec3::ZERO);
        assert!(read(&engine.picture(&crowd), 32, 48).x > 0.9);
    });
}
