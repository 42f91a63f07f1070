//! What a cast costs to start, to hold, to stream and to drop. It reads the process's memory from Linux's `/proc`.
//!
//!     cargo bench --bench cast -- AVATAR.glb WITH_CLIPS.glb [start] [hold] [clips] [stream] [drop]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/gltf/file.rs"]
mod file;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use file::{F32, File, U8};
use serde_json::json;
use throng::{
    Crowd, DiskCache, LoadOptions, Look, Model,
    bake::Baker,
    builtin,
    glam::{Affine3A, Vec3},
    standalone::{Gpu, Offscreen, Stage},
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PARTS: [&str; 5] = ["start", "hold", "clips", "stream", "drop"];
const MEBIBYTE: f64 = (1 << 20) as f64;

fn main() -> Result {
    let arguments: Vec<String> = env::args().skip(1).filter(|one| one != "--bench").collect();
    let (avatar, with_clips, parts) = match &arguments[..] {
        [flag, case, folder, count] if flag == "--case" => return run_case(case, Path::new(folder), count.parse()?),
        [avatar, with_clips, parts @ ..] => (avatar, with_clips, parts),
        _ => return Err("give it a .glb avatar, and a model with many clips".into()),
    };
    let folder = tempfile::tempdir()?;
    let (folder, whole) = (folder.path(), File::from_glb(&fs::read(avatar)?).ok_or("the avatar is not a .glb")?);
    for number in 0..50 {
        fs::write(source(folder, number), made_distinct(&whole, number).ok_or("its images are not embedded")?.glb())?;
    }
    fs::write(folder.join("baked"), Baker::new().bake_model(&Model::load(source(folder, 0))?))?;
    fs::copy(with_clips, folder.join("clips"))?;
    println!("on {}; the baked avatar takes {:.1} MiB", Gpu::new()?.info().name, mebibytes_of(&folder.join("baked"))?);

    let cases = |part: &str| match part {
        "start" => [("filling", 1)].into_iter().chain([("cold", 1), ("cached", 1), ("baked", 1)].repeat(3)).collect(),
        "hold" => vec![("cold", 1), ("cold", 10), ("cold", 50)],
        "clips" => vec![("clips", 1)],
        "stream" => vec![("stream", 3)],
        _ => vec![("drop", 100)],
    };
    let chosen = PARTS.into_iter().filter(|part| parts.is_empty() || parts.iter().any(|one| one == part));
    // Each in a process of its own, for its peak.
    for (case, count) in chosen.flat_map(cases) {
        let mut child = Command::new(env::current_exe()?);
        let status = child.args(["--case", case]).arg(folder).arg(count.to_string()).status()?;
        status.success().then_some(()).ok_or(case)?;
    }
    Ok(())
}

fn source(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number}.glb"))
}

/// It looks the same, but shares no mesh or image with another number's.
fn made_distinct(whole: &File, number: usize) -> Option<File> {
    let mut file = whole.clone();
    for index in 0..whole.json["images"].as_array()?.len() {
        let view = &whole.json["bufferViews"][whole.json["images"][index]["bufferView"].as_u64()? as usize];
        let start = view["byteOffset"].as_u64().unwrap_or(0) as usize;
        let bytes = [&whole.binary[start..][..view["byteLength"].as_u64()? as usize], &number.to_le_bytes()].concat();
        file.json["images"][index]["bufferView"] = json!(file.view(&bytes));
    }
    let (places, values) = (file.view(&[0]), file.view(bytemuck::bytes_of(&[number as f32 / 64.0; 2])));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": U8}, "values": {"bufferView": values}});
    for (mesh, fields) in whole.json["meshes"].as_array()?.iter().enumerate() {
        for (primitive, fields) in fields["primitives"].as_array()?.iter().enumerate() {
            let positions = &whole.json["accessors"][fields["attributes"]["POSITION"].as_u64()? as usize];
            let spare_uvs = file.zeros(F32, "VEC2", positions["count"].as_u64()?);
            file.json["accessors"][spare_uvs]["sparse"] = sparse.clone();
            file.json["meshes"][mesh]["primitives"][primitive]["attributes"]["TEXCOORD_1"] = json!(spare_uvs);
        }
    }
    Some(file)
}

fn mebibytes_of(path: &Path) -> Result<f64> {
    Ok(fs::metadata(path)?.len() as f64 / MEBIBYTE)
}

fn process_mebibytes(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
    Ok(value.ok_or(field.to_owned())?.parse::<f64>()? / 1024.0)
}

struct Set {
    offscreen: Offscreen,
    stage: Stage,
    crowd: Crowd,
    options: LoadOptions,
}

fn run_case(case: &str, folder: &Path, count: usize) -> Result {
    let (gpu, mut stage) = (Gpu::new()?, Stage::new(Vec3::new(0.0, 1.5, 2.5), Vec3::Y));
    stage.shadow_distance = None;
    let offscreen = Offscreen::new(&gpu, [640, 360], 1)?;
    let mut set = Set { offscreen, stage, crowd: Crowd::new(), options: LoadOptions::default() };
    // So that the renderer's own memory and pipelines are not counted.
    set.crowd.spawn(&builtin::look(0), Affine3A::from_translation(Vec3::NEG_X))?;
    set.frame()?;
    if ["filling", "cached", "drop"].contains(&case) {
        let cache = DiskCache::new(folder.join("cache"), 4 << 30);
        set.offscreen.set_baker(&Baker::new().with_cache(&cache));
        set.options = LoadOptions::default().cache(&cache);
    }
    let sources = |count: usize| Vec::from_iter((0..count).map(|number| source(folder, number)));
    match case {
        "clips" => set.play_every_clip(&Model::load(folder.join("clips"))?),
        "stream" => set.stream(sources(count)),
        "drop" => set.load_and_drop(&sources(10), count),
        "baked" => set.start(case, &[folder.join("baked")]),
        _ => set.start(case, &sources(count)),
    }
}

impl Set {
    fn frame(&mut self) -> Result<Duration> {
        let started = Instant::now();
        self.offscreen.draw(&self.crowd, &self.stage)?;
        self.offscreen.finish()?;
        Ok(started.elapsed())
    }

    fn spawn(&mut self, model: &Model) -> Result<throng::CharacterId> {
        let place = self.crowd.len() - 1;
        let place = Vec3::new((place % 7) as f32, 0.0, -((place / 7) as f32)) * 2.0;
        Ok(self.crowd.spawn(&Look::new(model), Affine3A::from_translation(place))?)
    }

    fn load(&mut self, paths: &[PathBuf]) -> Result<Vec<throng::CharacterId>> {
        paths.iter().map(|path| self.spawn(&Model::load_with(path, &self.options)?)).collect()
    }

    fn device_mebibytes(&self) -> f64 {
        self.offscreen.memory_bytes() as f64 / MEBIBYTE
    }

    fn start(&mut self, case: &str, paths: &[PathBuf]) -> Result {
        let (device, peak, started) = (self.device_mebibytes(), process_mebibytes("VmHWM")?, Instant::now());
        self.load(paths)?;
        let loading = started.elapsed();
        let first = self.frame()?;
        let added = (loading + first).saturating_sub(self.frame()?);
        let picture = blake3::hash(self.offscreen.render(&self.crowd, &self.stage)?.pixels().as_flattened());
        println!(
            "{case:8}{:3}: adds {:.3} s ({:.3} to load), {:.1} MiB on the device, {:.1} MiB to the peak; picture {:.8}",
            paths.len(),
            added.as_secs_f64(),
            loading.as_secs_f64(),
            self.device_mebibytes() - device,
            process_mebibytes("VmHWM")? - peak,
            picture.to_hex(),
        );
        Ok(())
    }

    fn play_every_clip(&mut self, model: &Model) -> Result {
        let ids = model.clips().iter().map(|_| self.spawn(model)).collect::<Result<Vec<_>>>()?;
        self.frame()?;
        ids.iter().zip(model.clips()).try_for_each(|(&id, clip)| self.crowd.play(id, clip))?;
        let time = self.frame()?;
        let bytes = self.offscreen.renderer().statistics().map_or(0, |counts| counts.asset_upload_bytes);
        println!("{} clips: {:.2} MiB on the device, in {time:.2?}", model.clips().len(), bytes as f64 / MEBIBYTE);

        let mut furthest = 0f32;
        for id in ids.repeat(3) {
            self.crowd.advance(0.137)?;
            let parts =
                self.offscreen.capture(&self.crowd, &self.stage, id)?.into_iter().zip(self.crowd.posed_parts(id)?);
            let pairs = parts.flat_map(|(drawn, exact)| drawn.positions.into_iter().zip(exact.positions));
            furthest = pairs.map(|(drawn, exact)| drawn.distance(exact)).fold(furthest, f32::max);
        }
        println!("no vertex is further than {furthest:.6} from where the file's keys put it");
        Ok(())
    }

    fn stream(&mut self, paths: Vec<PathBuf>) -> Result {
        let mut settings = self.offscreen.renderer().settings();
        settings.upload_budget = Some(2 << 20);
        self.offscreen.set_settings(settings)?;
        for path in paths {
            let (model, started, mut times) = (Model::load(path)?, Instant::now(), Vec::new());
            self.spawn(&model)?;
            while times.is_empty() || self.offscreen.renderer().statistics().is_some_and(|counts| counts.waiting > 0) {
                std::thread::sleep(Duration::from_millis(16).saturating_sub(self.frame()?));
                times.push(self.offscreen.recording_time());
            }
            times.sort();
            let (median, longest) = (times[times.len() / 2], times[times.len() - 1]);
            println!(
                "streamed in {:.2?}: a frame's CPU time is {median:.2?}, and at most {longest:.2?}",
                started.elapsed()
            );
        }
        Ok(())
    }

    fn load_and_drop(&mut self, paths: &[PathBuf], rounds: usize) -> Result {
        for round in 1..=rounds {
            let ids = self.load(paths)?;
            self.frame()?;
            let full = self.device_mebibytes();
            ids.into_iter().try_for_each(|id| self.crowd.despawn(id))?;
            (0..20).try_for_each(|_| self.frame().map(drop))?;
            if [1, 2, 10, rounds].contains(&round) {
                let (device, resident) = (self.device_mebibytes(), process_mebibytes("VmRSS")?);
                println!(
                    "drop {round:3}: {device:.1} MiB of {full:.1} stay on the device; the process has {resident:.1} MiB"
                );
            }
        }
        Ok(())
    }
}
