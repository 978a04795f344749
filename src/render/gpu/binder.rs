//! Creates bind groups, and reuses them from one frame to the next.

use rustc_hash::FxHashMap;
use wgpu::BindingResource;

use super::bindings::Bindings;

/// A pool of bind groups, looked up by what they bind.
///
/// - Two requests get the same group exactly when they have the same layout, resources and buffer ranges.
/// - The pool holds each resource that it compares by, so a new resource is never mistaken for a freed one.
/// - A group keeps its resources alive. `free_unused` therefore drops each group that a frame did not ask for.
///
/// A steady frame writes its uniforms at the same offsets as the frame before, and so creates no group.
pub struct Binder {
    device: wgpu::Device,
    layouts: FxHashMap<&'static str, wgpu::BindGroupLayout>,
    groups: FxHashMap<GroupKey, PooledGroup>,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    layout: &'static str,
    resources: Vec<ResourceKey>,
}

#[derive(PartialEq, Eq, Hash)]
enum ResourceKey {
    Buffer { buffer: wgpu::Buffer, offset: u64, size: Option<wgpu::BufferSize> },
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

struct PooledGroup {
    group: wgpu::BindGroup,
    /// Whether the group was asked for since the last call of `free_unused`.
    is_used: bool,
}

impl Binder {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), layouts: FxHashMap::default(), groups: FxHashMap::default() }
    }

    /// Returns the pool's group for these resources, which is created if there is none.
    pub fn group<B: Bindings>(&mut self, bindings: &B) -> wgpu::BindGroup {
        let Some(resources) = bindings.resources().into_iter().map(ResourceKey::of).collect() else {
            return self.unpooled_group(bindings);
        };
        let key = GroupKey { layout: B::LAYOUT.name, resources };
        if let Some(pooled) = self.groups.get_mut(&key) {
            pooled.is_used = true;
            return pooled.group.clone();
        }
        let group = self.unpooled_group(bindings);
        self.groups.insert(key, PooledGroup { group: group.clone(), is_used: true });
        group
    }

    /// Creates a group for resources that are bound only once, so that the pool does not keep them alive.
    pub fn unpooled_group<B: Bindings>(&mut self, bindings: &B) -> wgpu::BindGroup {
        let layout = self.layouts.entry(B::LAYOUT.name).or_insert_with(|| B::LAYOUT.create(&self.device));
        let entries =
            (0..).zip(bindings.resources()).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(B::LAYOUT.name), layout, entries })
    }

    /// Drops each group that was not asked for since the last call.
    pub fn free_unused(&mut self) {
        self.groups.retain(|_, pooled| std::mem::take(&mut pooled.is_used));
    }

    /// Drops every group. Call this on dropping large resources, so that they go before their replacements are made.
    pub fn clear(&mut self) {
        self.groups.clear();
    }
}

impl ResourceKey {
    /// Returns `None` for a kind of resource that the pool cannot compare, such as an array.
    fn of(resource: BindingResource<'_>) -> Option<Self> {
        match resource {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }) => {
                Some(Self::Buffer { buffer: buffer.clone(), offset, size })
            }
            BindingResource::TextureView(view) => Some(Self::Texture(view.clone())),
            BindingResource::Sampler(sampler) => Some(Self::Sampler(sampler.clone())),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::render::gpu::{Adapters, Context, bindings};

    bindings! {
        struct TestBindings for FRAGMENT {
            number: Uniform,
            image: Texture,
        }
    }

    #[test]
    fn a_group_is_reused_for_the_same_resources_until_a_frame_goes_without_it() {
        let mut cx = Context::new(&Adapters::default().open_headless().unwrap());
        let [first, second] = [1.0_f32, 2.0].map(|number| cx.uploads.uniform(&number));
        let bindings = TestBindings { number: &first, image: &cx.defaults.texture };
        let group = cx.binder.group(&bindings);
        assert_ne!(cx.binder.group(&TestBindings { number: &second, ..bindings }), group);

        cx.binder.free_unused();
        assert_eq!(cx.binder.group(&bindings), group);
        cx.binder.free_unused();
        cx.binder.free_unused();
        assert_ne!(cx.binder.group(&bindings), group);
    }
}
