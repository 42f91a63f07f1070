//! A host's own fragment shader.

use std::fs;

use throng::{
    AlphaMode, Camera, Color, Fur, Material, Phase, Shader, ShaderFile, Target,
    ash::{
        self,
        vk::{self, AttachmentLoadOp as Load, Format},
    },
    builtin,
    glam::{Affine3A, Vec3, Vec4},
    gpu::MemoryLocation,
};

use super::{flag, outputs::bench_of};
use crate::support::{
    drawing::{alone, prop, square, unlit, walkers},
    harness::{
        Bench, PLAIN, SIDE,
        canvas::{Canvas, Setup},
        front,
        image::DEPTH_FORMAT,
        objects::Objects,
        with_host,
    },
};

fn source(declarations: &str, body: &str) -> String {
    format!(
        "#version 460\n#include \"throng.glsl\"\n{declarations}\nvoid draw_fragment(Fragment fragment) {{\n{body}\n}}\n"
    )
}

fn compiled(source: &str) -> Shader {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own.frag"), source).unwrap();
    // SAFETY: each test's shader suits its target.
    unsafe { ShaderFile::new(folder.path().join("own.frag")).compile() }.unwrap_or_else(|error| panic!("{error}"))
}

const COLOR: &str = "layout(location = 0) out vec4 out_color;";

fn plain() -> Target {
    Target::color(PLAIN.colors[0], DEPTH_FORMAT)
}

#[test]
fn a_hosts_shader_draws_meshes_small_triangles_impostors_and_fur() {
    let shader = compiled(&source(COLOR, "out_color = final_color(fragment).bgra;"));
    let mut furred = builtin::look(1);
    furred.set_fur("Top", Some(&Fur::for_size(3.0))).unwrap();
    let crowd = walkers(100, |n| if n == 5 { furred.clone() } else { builtin::look(2) });
    let camera = Camera::look_at(Vec3::new(0.3, 2.0, 1.8), Vec3::new(0.0, 0.8, -2.0), [SIDE; 2]);
    with_host(|host| {
        let mut bench = bench_of(host, PLAIN, plain().shader(&shader));
        let (own, usual) = (bench.picture(&crowd, camera), Bench::new(host, PLAIN).picture(&crowd, camera));
        let statistics = bench.renderer.statistics().unwrap();
        assert!(statistics.impostors > 0 && statistics.shells > 0 && statistics.triangles > 0);
        let swapped =
            |(x, y): &(u32, u32)| own.rgb(*x, *y).distance(Vec3::from([2, 1, 0].map(|n| usual.at(*x, *y)[n]))) < 0.02;
        assert!(own.places().all(|place| swapped(&place)) && own.differing(&usual) > 500);
    });
}

#[test]
fn the_manuals_shader_fills_a_g_buffer_and_blended_parts_go_to_another_target() {
    const G_BUFFER: &[Format] = &[Format::R8G8B8A8_SRGB, Format::R16G16B16A16_SFLOAT];
    let manual = include_str!("../../../docs/shaders.md");
    let shader = compiled(manual.split("```glsl\n").nth(1).unwrap().split("```").next().unwrap());
    let paint = Material::builder("").base_color(Color::linear(0.2, 0.4, 0.6)).metallic(1.0).roughness(0.25);
    let mut crowd = alone(&prop(square(), paint)).0;
    let pane = prop(square(), unlit(Color::WHITE.with_alpha(0.5)).alpha_mode(AlphaMode::Blended));
    crowd.spawn(&pane, Affine3A::from_translation(Vec3::new(1.1, 0.0, 0.2))).unwrap();
    with_host(|host| {
        let lit = Canvas::new(host, PLAIN).unwrap();
        let target = Target::depth_only(DEPTH_FORMAT).attachment(G_BUFFER[0]).attachment(G_BUFFER[1]).shader(&shader);
        let mut bench = bench_of(host, Setup { colors: G_BUFFER, ..PLAIN }, target.blended_in(lit.target()));
        let views = [(bench.view, front())];
        let commands = bench.prepare(&crowd, &views, |frame| frame).unwrap();
        // SAFETY: each phase is drawn in a pass over its own target.
        unsafe {
            bench
                .canvas
                .pass(commands, Load::CLEAR, || bench.renderer.draw(commands, bench.view, Phase::Opaque))
                .unwrap();
            lit.pass(commands, Load::CLEAR, || bench.renderer.draw(commands, bench.view, Phase::Blended)).unwrap();
        }
        bench.finish();
        assert!(bench.color(0).at(44, 32).distance(Vec4::new(0.2, 0.4, 0.6, 1.0)) < 0.01);
        assert!(bench.color(1).at(44, 32).distance(Vec4::new(0.0, 0.0, 1.0, 0.25)) < 0.01);
        bench.canvas = lit;
        assert!(
            bench.color(0).rgb(44, 32).distance(Vec3::splat(0.5)) < 0.01 && bench.color(0).at(20, 32) == Vec4::ZERO
        );
    });
}

#[test]
fn a_shader_reads_the_hosts_own_descriptor_set() {
    let declarations = format!("{COLOR}\nlayout(set = 2, binding = 0) uniform HostLight {{ vec4 host_color; }};");
    let shader = compiled(&source(&declarations, "out_color = host_color * step(0, world_position(fragment).x);"));
    with_host(|host| {
        let (device, mut bench, mut objects) = (&host.device, Bench::new(host, PLAIN), Objects::new(host));
        let (ty, stages) = (vk::DescriptorType::UNIFORM_BUFFER, vk::ShaderStageFlags::FRAGMENT);
        let (buffer, bytes) =
            objects.mapped_buffer(16, vk::BufferUsageFlags::UNIFORM_BUFFER, MemoryLocation::Upload).unwrap();
        // SAFETY: each object is new and kept until the queue is idle, and the layout is as `with_layout` asks.
        unsafe {
            bytes.cast::<[f32; 4]>().write([0.0, 1.0, 1.0, 1.0]);
            let bindings =
                [vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(1).stage_flags(stages)];
            let own = device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None);
            let own = [objects.keep(own.unwrap(), ash::Device::destroy_descriptor_set_layout)];
            let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
            let pool = device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None);
            let pool = objects.keep(pool.unwrap(), ash::Device::destroy_descriptor_pool);
            let sets = device
                .allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&own),
                )
                .unwrap();
            let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: 16 }];
            device.update_descriptor_sets(
                &[vk::WriteDescriptorSet::default().dst_set(sets[0]).descriptor_type(ty).buffer_info(&whole)],
                &[],
            );
            let (all, constants) =
                ([&bench.renderer.descriptor_set_layouts()[..], &own].concat(), [Shader::PUSH_CONSTANTS]);
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&all).push_constant_ranges(&constants),
                None,
            );
            let layout = objects.keep(layout.unwrap(), ash::Device::destroy_pipeline_layout);

            bench.renderer.set_target(bench.view, &bench.canvas.target().shader(&shader.with_layout(layout))).unwrap();
            let views = [(bench.view, front())];
            let commands = bench.prepare(&flag(), &views, |frame| frame).unwrap();
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, layout, 2, &sets, &[]);
            bench.canvas.pass(commands, Load::CLEAR, || bench.draw(commands, bench.view));
        }
        bench.finish();
        assert_eq!([20, 44].map(|x| bench.color(0).rgb(x, 32)), [Vec3::ZERO, Vec3::new(0.0, 1.0, 1.0)]);
    });
}

#[test]
fn an_edit_is_reloaded_and_a_mistake_names_its_line_and_keeps_the_old_shader() {
    let folder = tempfile::tempdir().unwrap();
    let (main, paint) = (folder.path().join("own.frag"), folder.path().join("paint.glsl"));
    fs::write(&main, source(&format!("#include \"paint.glsl\"\n{COLOR}"), "out_color = host_paint;")).unwrap();
    let mut file = ShaderFile::new(&main);
    with_host(|host| {
        let mut bench = Bench::new(host, PLAIN);
        let mut edit = |value: &str| {
            fs::write(&paint, format!("\u{feff}// Paint.\r\nconst vec4 host_paint = {value};\r\n")).unwrap();
            assert!(file.has_changed());
            // SAFETY: the shader writes one colour.
            let result = unsafe { file.compile() }
                .and_then(|shader| bench.renderer.set_target(bench.view, &bench.canvas.target().shader(&shader)));
            assert!(!file.has_changed());
            bench.record(&flag(), &[(bench.view, front())]).unwrap();
            bench.submit();
            (result.map_err(|error| error.to_string()), bench.color(0).rgb(32, 32))
        };
        assert_eq!(edit("vec4(0, 0, 1, 1)"), (Ok(()), Vec3::Z));
        let (result, pixel) = edit("vec4(0, 1, 0, oops)");
        assert!(
            result.as_ref().is_err_and(|error| error.contains("paint.glsl:2") && error.contains("oops")),
            "{result:?}"
        );
        assert_eq!(pixel, Vec3::Z);
        assert_eq!(edit("vec4(0, 1, 0, 1)"), (Ok(()), Vec3::Y));
    });
}

#[test]
fn spirv_that_is_damaged_misplaced_or_not_ours_is_refused() {
    let [mesh, resolve, fur, foreign] = [
        &include_bytes!("../../../shaders/spv/outputs.frag.spv")[..],
        include_bytes!("../../../shaders/spv/resolve_outputs.frag.spv"),
        include_bytes!("../../../shaders/spv/shell.frag.spv"),
        include_bytes!("../../../shaders/spv/backdrop.frag.spv"),
    ];
    let error = |modules: [&[u8]; 3]| {
        // SAFETY: none is used.
        unsafe { Shader::from_spirv(&modules) }.err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(error([mesh, resolve, fur]), "");
    assert!(
        error([mesh, fur, resolve]).contains("THRONG_RESOLVE")
            && error([foreign, resolve, fur]).contains("throng.glsl")
    );
    assert!(
        [&mesh[..24], &mesh[..1001], &[]].into_iter().all(|damaged| error([damaged, resolve, fur]).contains("SPIR-V"))
    );
}

#[test]
fn a_module_that_was_made_from_other_includes_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    // Under other names, a shader gets these copies and not the crate's own.
    let compile = |is_stale: bool| {
        for (name, text) in Shader::includes() {
            let text = text.replace("#include \"", "#include \"copy_");
            let text = if is_stale {
                text.replace("#define THRONG_INTERFACE ", "#define THRONG_INTERFACE 2 ^ ")
            } else {
                text
            };
            fs::write(
                folder.path().join(format!("copy_{name}")),
                text.replace("4 * THRONG_INTERFACE", "4 * (THRONG_INTERFACE)"),
            )
            .unwrap();
        }
        let path = folder.path().join("own.frag");
        fs::write(&path, source(COLOR, "out_color = vec4(1);").replace("throng.glsl", "copy_throng.glsl")).unwrap();
        // SAFETY: it is not used.
        unsafe { ShaderFile::new(path).compile() }.map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(compile(false), Ok(()));
    assert!(compile(true).is_err_and(|error| error.contains("this release")));
}

#[test]
fn a_shader_gets_the_uvs_the_tangent_the_material_and_the_user_data() {
    const COLORS: &[Format] = &[Format::R32G32B32A32_SFLOAT, Format::R32G32_UINT];
    let shader = compiled(&source(
        "layout(location = 0) out vec4 own; layout(location = 1) out uvec2 numbers;",
        "own = vec4(fragment.uv, fragment.tangent.xw); numbers = uvec2(fragment.material, fragment.user_data);",
    ));
    let flat = throng::Texture::new(&crate::support::drawing::image(1, &[[128, 128, 255, 255]]));
    let look = prop(square(), Material::builder("").texture(throng::TextureSlot::Normal, flat));
    let (mut crowd, id) = alone(&look);
    crowd.set_user_data(id, 0xdead_beef).unwrap();
    with_host(|host| {
        let target = Target::depth_only(DEPTH_FORMAT).attachment(COLORS[0]).attachment(COLORS[1]).shader(&shader);
        let mut bench = bench_of(host, Setup { colors: COLORS, ..PLAIN }, target);
        let own = bench.picture(&crowd, front()).seen_at(&front(), Vec3::new(0.5, 0.5, 0.0));
        assert!(own.distance(Vec4::new(0.75, 0.25, 1.0, 1.0)) < 0.02, "{own}");
        let material = look.parts().next().unwrap().material().id();
        assert_eq!(bench.color(1).texel(32, 32), [material, 0xdead_beef].map(u32::to_le_bytes).concat());
    });
}
