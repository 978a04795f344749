//! The meshes, textures and models on the GPU. They are found by identity, and outlive any one playback.

use super::meshes::Meshes;
use super::models::Models;
use super::shapes::Shapes;
use super::store::Store;
use super::textures::Textures;

pub struct GpuAssets {
    pub meshes: Meshes,
    pub textures: Textures,
    pub models: Models,
    /// The store of keyframes, morph targets and other data that meshes, models and materials read by address.
    pub store: Store,
    pub shapes: Shapes,
}

impl GpuAssets {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            meshes: Meshes::new(),
            textures: Textures::default(),
            models: Models::default(),
            store: Store::new(device, "keyframes and morph targets"),
            shapes: Shapes::new(device),
        }
    }

    /// Frees the meshes, textures and models that the CPU has dropped, since nothing can ask for them again. `Shapes`
    /// frees its own as it uploads.
    pub fn free_unused(&mut self) {
        self.meshes.free_unused(&mut self.store);
        self.textures.free_unused();
        self.models.free_unused(&mut self.store);
    }
}
