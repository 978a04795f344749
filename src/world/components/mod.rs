//! A component is all that the world does with some of a node's keys. Each has a file in this folder, groups also have
//! `tracks.rs`, and meshes also have `terrain.rs`.
//!
//! Changing a node has two phases. First every component prepares its keys, which is where anything can be refused.
//! Only then does every component commit, which cannot fail. So a refused change leaves the world as it was, apart from
//! what it loaded. A model that it registered counts against the limits until the tick ends, and the default material
//! of particles stays.

mod behaviour;
mod billboard;
mod camera;
mod cast_shadows;
mod decal;
mod group;
mod group_state;
mod hover;
mod lifetime;
mod light;
mod line;
mod material;
mod mesh;
mod model;
mod motion;
mod name;
mod panel;
mod parent;
mod particles;
mod pickable;
mod pose;
mod sound;
mod style;
mod terrain;
mod tracks;
mod trail;
mod visibility;
mod water;

pub(super) use self::group::Group;
pub(super) use self::tracks::has_own_mesh;
use super::World;
use super::quota::Usage;
use super::request::Request;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::NodeState;

/// The type that implements this trait holds whatever the world remembers for the component, which may be nothing.
pub(super) trait Component: Default {
    /// What `prepare` hands to `commit`, such as a loaded file. It is `()` where the keys themselves are enough.
    type Change;

    /// Returns whether the keys set or remove anything that this component acts on. If not, the component is skipped.
    fn is_named_in(keys: &Node) -> bool;

    /// Does all that can fail: checks the keys against the node, loads files and reserves room under the limits.
    /// It may fill caches, but it changes nothing that logic can read or that a picture shows.
    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change>;

    /// Applies the change. One change may be committed to many new nodes, as it is for `copies`.
    fn commit(world: &mut World, id: NodeId, keys: &Node, change: &Self::Change);

    /// Forgets a despawned node. Its `NodeState` stays as it is, since the node is drawn until the tick's time.
    fn remove(_world: &mut World, _id: NodeId) {}

    /// Adds what the node takes of the world's limits through this component. Particles, joints, morph weights and the
    /// points of `via` are not measured from a node's state, but are counted where they are added.
    fn measure(_state: &NodeState, _usage: &mut Usage) {}
}

/// Makes the code that runs each phase over every listed component.
macro_rules! components {
    ($($field:ident: $component:ty,)*) => {
        /// What each component remembers.
        #[derive(Default)]
        #[allow(dead_code, reason = "a component that remembers nothing is never read")]
        pub(super) struct Components {
            $(pub $field: $component,)*
        }

        /// The change that each component has prepared for a node, or `None` where its keys are left alone.
        pub(super) struct Prepared {
            $($field: Option<<$component as Component>::Change>,)*
        }

        impl World {
            pub(super) fn prepare(&mut self, request: &mut Request<'_>) -> Result<Prepared> {
                Ok(Prepared {
                    $($field: if <$component>::is_named_in(request.keys) {
                        Some(<$component>::prepare(self, request)?)
                    } else {
                        None
                    },)*
                })
            }

            /// Applies `prepared`, which was made from the same `keys`.
            pub(super) fn commit(&mut self, id: NodeId, keys: &Node, prepared: &Prepared) {
                $(if let Some(change) = &prepared.$field {
                    self.update_usage(id, |world| <$component>::commit(world, id, keys, change));
                })*
            }

            pub(super) fn remove_components(&mut self, id: NodeId) {
                $(<$component>::remove(self, id);)*
            }
        }

        /// Returns what one node takes of the limits that the components `measure`.
        pub(super) fn usage_of(state: &NodeState) -> Usage {
            let mut usage = Usage::default();
            $(<$component>::measure(state, &mut usage);)*
            usage
        }
    };
}

// Both phases run in this order. The parent comes before all that depends on a node's depth or space. A camera or a
// light comes before the pose, since it decides which axis `look_at` aims. A model comes after the material and
// `cast_shadows`, which its nodes copy. A group comes last, so that its children are made under a finished node.
components! {
    names: name::Names,
    parent: parent::Parent,
    lights: light::Lights,
    cameras: camera::Cameras,
    waters: water::Waters,
    motion: motion::MotionKey,
    visibility: visibility::Visibility,
    billboard: billboard::Billboard,
    pickable: pickable::Pickable,
    cast_shadows: cast_shadows::CastShadows,
    pose: pose::PoseKeys,
    meshes: mesh::Meshes,
    material: material::MaterialKey,
    styles: style::Styles,
    hover: hover::HoverKey,
    panels: panel::Panels,
    lines: line::Lines,
    trails: trail::Trails,
    emitters: particles::Emitters,
    decals: decal::Decals,
    sounds: sound::Sounds,
    lifetimes: lifetime::Lifetimes,
    model: model::ModelKeys,
    behaviours: behaviour::Behaviours,
    groups: group::Groups,
}
