//! Seeded operations on a crowd and its renderer, with three frames in flight.

use std::sync::Arc;

use throng::{
    AlphaMode, Camera, CharacterId, Color, Crowd, Error, Fur, Look, Material, Playback, Texture, TextureSlot,
    ash::vk,
    bake::Baker,
    builtin,
    glam::{Affine3A, Quat, Vec3},
};

use super::{
    cast::{self, overview},
    setting,
};
use crate::support::{
    drawing::*,
    harness::{
        Bench, PLAIN, Refusing, SIDE,
        canvas::{Canvas, Setup},
        with_host,
    },
    memory,
    random::Random,
};

const MOST_CHARACTERS: usize = 48;
const MOST_MODELS: usize = 12;
const OPERATIONS_IN_FRAME: usize = 20;

struct Run<'a> {
    bench: Bench<'a>,
    /// Kept, since dropping a canvas would wait for the frames in flight.
    other_canvases: Vec<Canvas<'a>>,
    allocator: Arc<Refusing>,
    size: [u32; 2],
    crowd: Crowd,
    ids: Vec<CharacterId>,
    models: Vec<Look>,
    random: Random,
}

impl Run<'_> {
    fn place(&mut self) -> Affine3A {
        let scale = Vec3::new([1.0, 1.0, 1.0, -1.0][self.random.below(4)], 1.0, 1.0)
            * [1.0, 0.6, 0.3, 0.0][self.random.below(7) / 2];
        let position = Vec3::new(self.random.unit() * 8.0 - 4.0, 0.0, 2.0 - self.random.unit() * 10.0);
        Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(self.random.unit() * 6.0), position)
    }

    /// A new mesh, material and texture.
    fn load(&mut self) -> Look {
        let side = 1 << self.random.below(6);
        let pixels: Vec<_> = (0..side * side).map(|_| [(); 4].map(|()| self.random.below(256) as u8)).collect();
        let slot = [TextureSlot::BaseColor, TextureSlot::Emissive][self.random.below(2)];
        let paint = Material::builder("noise")
            .texture(slot, Texture::new(&image(side, &pixels)))
            .alpha_mode([AlphaMode::Opaque, AlphaMode::Cutout(0.5), AlphaMode::Blended][self.random.below(3)])
            .double_sided(self.random.below(2) == 0);
        prop(square(), paint)
    }

    fn look(&mut self) -> Look {
        match (self.random.below(3), self.random.below(self.models.len().max(1))) {
            (0, _) => builtin::look(self.random.below(1000) as u64),
            (_, index) => self.models.get(index).cloned().unwrap_or_else(|| cast::look(index)),
        }
    }

    fn dress(&mut self, id: CharacterId) {
        let mut look = self.crowd.look(id).unwrap().clone();
        let index = self.random.below(look.parts().len());
        let part = look.parts().nth(index).unwrap().name().to_owned();
        match self.random.below(4) {
            0 => look.set_color(&part, Color::hex(self.random.below(1 << 24) as u32)).unwrap(),
            1 => look.set_material(&part, self.look().parts().next().map(|part| part.material())).unwrap(),
            2 => {
                let mut fur = Fur::for_size(4.0);
                fur.shells = self.random.below(4) as u32;
                look.set_fur(&part, Some(&fur)).unwrap();
            }
            _ => {
                // A prop has no bones to retarget a person's clip to.
                self.crowd.stop(id, Default::default(), 0.0).unwrap();
                look = self.look();
            }
        }
        self.crowd.set_look(id, &look).unwrap();
    }

    fn next_canvas(&mut self) {
        let old = self.bench.swap_canvas(self.other_canvases.remove(0));
        self.other_canvases.push(old);
    }

    fn operate(&mut self) {
        let (choice, index, person) = (self.random.below(100), self.random.below(MOST_CHARACTERS), builtin::person());
        match (choice, self.ids.get(index).copied()) {
            (0..8, _) if self.models.len() < MOST_MODELS => {
                let model = self.load();
                self.models.push(model);
            }
            (0..14, _) if !self.models.is_empty() => drop(self.models.swap_remove(index % self.models.len())),
            (14..16, _) => self.size = [(); 2].map(|()| self.random.below(SIDE as usize + 1) as u32),
            (16, _) if index < MOST_CHARACTERS / 4 => self.next_canvas(),
            (_, None) => {
                let (look, place) = (self.look(), self.place());
                self.ids.push(self.crowd.spawn(&look, place).unwrap());
            }
            (..35, Some(_)) => self.crowd.despawn(self.ids.swap_remove(index)).unwrap(),
            (35..65, Some(id)) => self.dress(id),
            (65..85, Some(id)) if self.crowd.look(id).unwrap().skeleton() == person.skeleton() => {
                let playback = Playback::new(&person.clips()[self.random.below(5)]).fade(self.random.unit());
                self.crowd.play(id, playback).unwrap();
            }
            (_, Some(id)) => {
                let place = self.place();
                self.crowd.set_transform(id, place).unwrap();
            }
        }
    }

    /// Most frames are submitted. Some are abandoned, and some are refused memory.
    fn frame(&mut self) {
        self.crowd.advance(1.0 / 30.0).unwrap();
        let camera = Camera::look_at(overview().world_from_view().translation.into(), Vec3::ZERO, self.size);
        let fate = self.random.below(20);
        if fate < 3 {
            self.allocator.refuse_after(fate as u32);
        }
        match self.bench.record(&self.crowd, &[(self.bench.view, camera)]) {
            // SAFETY: that frame is never submitted.
            Ok(()) if fate == 3 => unsafe { self.bench.renderer.abandon() },
            Ok(()) => self.bench.submit(),
            Err(error) => assert!(fate < 3 && matches!(error, Error::Allocation { .. }), "{error}"),
        }
        self.allocator.grant_all();
    }

    /// Goes back to how the run began, and gives the bytes still held on the device and on the heap.
    fn settle(&mut self) -> [f64; 2] {
        self.ids.drain(..).for_each(|id| self.crowd.despawn(id).unwrap());
        self.models.clear();
        self.size = PLAIN.size;
        while self.bench.canvas.setup.classic_pass || self.bench.canvas.setup.samples != PLAIN.samples {
            self.next_canvas();
        }
        self.crowd.advance(2.0).unwrap();
        for _ in 0..4 {
            self.bench.picture(&self.crowd, overview());
        }
        [self.bench.memory() as f64, memory::held() as f64]
    }
}

#[test]
fn it_ends_with_a_fresh_renderers_picture_and_does_not_grow() {
    let (operations, seed) = (setting("THRONG_STRESS_OPERATIONS", 2000), setting("THRONG_STRESS_SEED", 1));
    // Whichever thread first asks for these would count them as its own.
    drop(cast::row());
    with_host(|host| {
        let others = [
            Setup { samples: vk::SampleCountFlags::TYPE_4, ..PLAIN },
            Setup { colors: &[vk::Format::R16G16B16A16_SFLOAT], classic_pass: true, ..PLAIN },
        ];
        let (allocator, heap_before) = (Refusing::new(host), memory::held() as f64);
        let mut run = Run {
            bench: Bench::with_allocator(host, allocator.clone(), PLAIN),
            other_canvases: others.map(|setup| Canvas::new(host, setup).unwrap()).into(),
            allocator,
            size: PLAIN.size,
            crowd: Crowd::new(),
            ids: Vec::new(),
            models: Vec::new(),
            random: Random(seed),
        };
        // The heap is counted for each thread, so what another allocates and this one frees would be miscounted.
        run.bench.renderer.set_baker(&Baker::new().with_threads(1));
        // Buffers keep the size of their busiest frame. The same operations again are no busier, so growth is a leak.
        let [first, again] = [(); 2].map(|()| {
            run.random = Random(seed);
            for _ in 0..operations {
                run.operate();
                if run.random.below(OPERATIONS_IN_FRAME) == 0 {
                    run.frame();
                }
            }
            let picture = run.bench.picture(&run.crowd, overview());
            let fresh = Bench::new(host, run.bench.canvas.setup).picture(&run.crowd, overview());
            assert!(picture.covered() > 300);
            assert_eq!(picture.differing(&fresh), 0, "with seed {seed}");
            drop((picture, fresh));
            let [device, heap] = run.settle();
            [device, heap - heap_before]
        });
        println!("{} frames; device and heap bytes {first:?}, then {again:?}", run.bench.frames.number);
        assert!((0..2).all(|place| again[place] <= 1.05 * first[place]), "{first:?} grew to {again:?}");
    });
}
