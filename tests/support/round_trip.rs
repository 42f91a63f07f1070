//! What must hold for any input to each parser. The fuzz targets make the same checks.

use throng::{Image, LookMessage, Material, Recipe, scene::Scene};

/// A refusal must be safe to print.
pub fn accepted<T>(result: throng::Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.to_string().contains(char::is_control), "{error:?}")).ok()
}

/// It comes back the same from its text, from a message and from a scene file.
pub fn look(text: &str) -> Option<Recipe> {
    let recipe = accepted(text.parse::<Recipe>())?;
    assert_eq!(recipe.to_string().parse::<Recipe>().unwrap(), recipe);
    let sent = LookMessage::dress(1, &recipe).unwrap().to_bytes();
    assert_eq!(LookMessage::from_bytes(&sent).unwrap().recipe(), Some(&recipe));
    let mut scene = Scene::default();
    scene.looks.insert("look".into(), recipe.clone());
    assert_eq!(Scene::from_toml(scene.to_toml().unwrap().as_bytes()).unwrap(), scene);
    Some(recipe)
}

pub fn message(bytes: &[u8]) -> Option<LookMessage> {
    let message = accepted(LookMessage::from_bytes(bytes))?;
    let sent = message.to_bytes();
    assert!(sent.len() <= LookMessage::MAX_LEN);
    assert_eq!(LookMessage::from_bytes(&sent).unwrap(), message);
    Some(message)
}

/// It comes back the same from its file, and each of its looks from its text.
pub fn scene(bytes: &[u8]) -> Option<Scene> {
    let scene = accepted(Scene::from_toml(bytes))?;
    assert_eq!(Scene::from_toml(scene.to_toml().unwrap().as_bytes()).unwrap(), scene);
    for recipe in scene.looks.values() {
        let text = recipe.to_string();
        assert!(text.len() > Recipe::MAX_TEXT_LEN || text.parse::<Recipe>().unwrap() == *recipe, "{text}");
    }
    Some(scene)
}

/// Materials are never written. So it must ask only for paths inside the folder, and read the same as UTF-16.
pub fn material(bytes: &[u8]) -> Option<Material> {
    let image = Image::new([1, 1], vec![255; 4]).unwrap();
    let open = |path: &str| {
        let leaves = path.starts_with('/') || path.contains(['\\', ':']) || path.split('/').any(|step| step == "..");
        assert!(!leaves, "{path:?}");
        Ok(image.clone())
    };
    let material = accepted(Material::from_toml(bytes, open))?;
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) {
        let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        assert_eq!(Material::from_toml(&wide, open).unwrap().to_builder(), material.to_builder());
    }
    Some(material)
}
