//! Creates bind groups, and reuses them from one frame to the next.

use rustc_hash::FxHashMap;
use wgpu::BindingResource;

use super::bindings::{Bindings, Kind};

/// The number of frames for which a group is kept after its last use. It spans many ticks, since some groups serve
/// only the frames that take one in.
const KEPT_FRAMES: u64 = 600;

/// A bind group, with the offsets of the uniforms that it is to be bound with.
#[derive(Clone, Debug, PartialEq)]
pub struct BindGroup {
    group: wgpu::BindGroup,
    offsets: Vec<u32>,
}

impl BindGroup {
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, index: u32) {
        pass.set_bind_group(index, &self.group, &self.offsets);
    }

    pub fn bind_to_compute(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_bind_group(0, &self.group, &self.offsets);
    }
}

/// A pool of bind groups, looked up by what they bind.
///
/// - Two requests share a group exactly when they have the same layout and resources. Their uniforms may differ.
/// - The pool holds each resource that it compares by, so a new resource is never mistaken for a freed one.
/// - A group keeps its resources alive for `KEPT_FRAMES`, so whatever drops a large resource calls `clear`.
pub struct Binder {
    device: wgpu::Device,
    layouts: FxHashMap<&'static str, wgpu::BindGroupLayout>,
    groups: FxHashMap<GroupKey, PooledGroup>,
    frame: u64,
    /// The number of groups that have been created.
    pub created: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    layout: &'static str,
    resources: Vec<ResourceKey>,
}

#[derive(PartialEq, Eq, Hash)]
enum ResourceKey {
    Buffer { buffer: wgpu::Buffer, size: Option<wgpu::BufferSize> },
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

struct PooledGroup {
    group: wgpu::BindGroup,
    last_frame: u64,
}

impl Binder {
    pub fn new(device: &wgpu::Device) -> Self {
        let device = device.clone();
        Self { device, layouts: FxHashMap::default(), groups: FxHashMap::default(), frame: 0, created: 0 }
    }

    /// Returns the pool's group for these resources, which is created if there is none.
    pub fn group<B: Bindings>(&mut self, bindings: &B) -> BindGroup {
        let (resources, offsets) = without_offsets(bindings);
        let Some(resources) = resources.into_iter().map(ResourceKey::of).collect() else {
            return self.unpooled_group(bindings);
        };
        let key = GroupKey { layout: B::LAYOUT.name, resources };
        if let Some(pooled) = self.groups.get_mut(&key) {
            pooled.last_frame = self.frame;
            return BindGroup { group: pooled.group.clone(), offsets };
        }
        let created = self.unpooled_group(bindings);
        self.groups.insert(key, PooledGroup { group: created.group.clone(), last_frame: self.frame });
        created
    }

    /// Creates a group that its caller keeps or binds only once, so that the pool does not keep its resources alive.
    pub fn unpooled_group<B: Bindings>(&mut self, bindings: &B) -> BindGroup {
        let (resources, offsets) = without_offsets(bindings);
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries = &entries.collect::<Vec<_>>();
        let layout = self.layouts.entry(B::LAYOUT.name).or_insert_with(|| B::LAYOUT.create(&self.device));
        let label = Some(B::LAYOUT.name);
        self.created += 1;
        BindGroup {
            group: self.device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries }),
            offsets,
        }
    }

    /// Drops each group that has gone unused for `KEPT_FRAMES`.
    pub fn finish_frame(&mut self) {
        self.groups.retain(|_, pooled| self.frame - pooled.last_frame < KEPT_FRAMES);
        self.frame += 1;
    }

    pub fn clear(&mut self) {
        self.groups.clear();
    }
}

/// Returns the resources with each uniform moved to the start of its buffer, and the offsets that were taken off.
fn without_offsets<B: Bindings>(bindings: &B) -> (Vec<BindingResource<'_>>, Vec<u32>) {
    let mut resources = bindings.resources();
    let mut offsets = Vec::new();
    for (resource, (_, kind)) in resources.iter_mut().zip(B::LAYOUT.entries) {
        if let (BindingResource::Buffer(binding), Kind::Uniform) = (resource, kind) {
            offsets.push(std::mem::take(&mut binding.offset) as u32);
        }
    }
    (resources, offsets)
}

impl ResourceKey {
    /// Returns `None` for a kind of resource that the pool cannot compare, such as an array.
    fn of(resource: BindingResource<'_>) -> Option<Self> {
        match resource {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }) => {
                Some(Self::Buffer { buffer: buffer.clone(), size })
            }
            BindingResource::TextureView(view) => Some(Self::Texture(view.clone())),
            BindingResource::Sampler(sampler) => Some(Self::Sampler(sampler.clone())),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KEPT_FRAMES;
    use crate::render::gpu::{Adapters, Context, bindings};

    bindings! {
        struct TestBindings for FRAGMENT {
            number: Uniform,
            image: Texels,
        }
    }

    #[test]
    fn a_group_serves_any_uniform_until_it_has_long_gone_unused() {
        let mut cx = Context::new(&Adapters::default().open_headless().unwrap());
        let [first, second] = [1.0_f32, 2.0].map(|number| cx.uploads.uniform(&number));
        let bindings = TestBindings { number: &first, image: &cx.defaults.texture };
        let bound = cx.binder.group(&bindings);
        let other = cx.binder.group(&TestBindings { number: &second, ..bindings });
        assert_eq!(other.group, bound.group);
        assert_eq!([&bound.offsets[..], &other.offsets[..]], [[0], [256]]);
        assert_ne!(cx.binder.group(&TestBindings { image: &cx.defaults.depth, ..bindings }).group, bound.group);

        (0..KEPT_FRAMES).for_each(|_| cx.binder.finish_frame());
        assert_eq!(cx.binder.group(&bindings), bound);
        (0..=KEPT_FRAMES).for_each(|_| cx.binder.finish_frame());
        assert_ne!(cx.binder.group(&bindings), bound);
    }
}
