//! Asserts what the renderer assumes about a model.

use crate::keys::Value;
use crate::scene::{Easing, Mesh, Model, Property, Topology};

fn all_finite<T: bytemuck::Pod>(values: &[T]) -> bool {
    bytemuck::cast_slice::<T, f32>(values).iter().all(|number| number.is_finite())
}

pub fn check(model: &Model) {
    for (index, node) in model.nodes.iter().enumerate() {
        assert!(node.parent.is_none_or(|parent| parent < index));
        assert!(node.pose.matrix().is_finite() && node.pose.rotation.is_normalized() && all_finite(&node.weights));
        assert!(node.light.iter().all(|light| light.check().is_ok()));
        assert!(node.camera.iter().all(|camera| camera.check().is_ok()));
        for mesh in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh]).map(|primitive| &primitive.mesh) {
            assert!([0, node.weights.len()].contains(&mesh.morphs.len()));
            let joints = node.skin.map_or(usize::MAX, |skin| model.skins[skin].joints.len());
            assert!(mesh.joints.as_flattened().iter().all(|&joint| usize::from(joint) < joints));
        }
    }
    for primitive in model.meshes.iter().flatten() {
        check_mesh(&primitive.mesh);
        assert!(model.materials[primitive.material].unlit || !primitive.mesh.normals.is_empty());
    }
    for material in &model.materials {
        assert!(all_finite(&[material.factors]) && material.maps.is_sorted_by(|a, b| a.kind < b.kind));
        assert!(material.maps.iter().all(|map| map.uv_set < 2 && map.uv_transform.is_finite()));
    }
    for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
        assert!(joint.node < model.nodes.len() && joint.joint_from_mesh.is_finite());
    }
    for clip in &model.clips {
        assert!(clip.channels.is_sorted_by(|a, b| (a.node, a.property) < (b.node, b.property)));
        for channel in &clip.channels {
            let weights = model.nodes[channel.node].weights.len();
            let width = match channel.property {
                Property::Position | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights => weights,
            };
            let numbers = channel.times.len() * width * if channel.easing == Easing::Cubic { 3 } else { 1 };
            assert!(
                channel.width == width && numbers > 0 && channel.values.len() == numbers && all_finite(&channel.values)
            );
            assert!(channel.times.is_sorted() && channel.times.iter().all(|&time| time <= clip.duration));
        }
    }
}

fn check_mesh(mesh: &Mesh) {
    let count = mesh.positions.len();
    let corners = match mesh.topology {
        Topology::Triangles => 3,
        Topology::Lines => 2,
        Topology::Points => 1,
    };
    assert!(!mesh.indices.is_empty() && mesh.indices.len().is_multiple_of(corners));
    assert!(mesh.indices.iter().all(|&index| (index as usize) < count));

    let offsets = mesh.morphs.iter().flat_map(|morph| [&morph.positions, &morph.normals, &morph.tangents]);
    let fits = |length: usize| length == 0 || length == count;
    assert!([&mesh.positions, &mesh.normals].into_iter().chain(offsets).all(|v| fits(v.len()) && all_finite(v)));
    assert!([&mesh.tangents, &mesh.colors, &mesh.weights].iter().all(|v| fits(v.len()) && all_finite(v)));
    assert!(mesh.uvs.iter().all(|v| fits(v.len()) && all_finite(v)) && mesh.joints.len() == mesh.weights.len());

    assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
    assert!(mesh.colors.iter().all(|color| color.min_element() >= 0.0 && color.max_element() <= 1.0));
    assert!(mesh.weights.iter().all(|weights| (weights.element_sum() - 1.0).abs() < 1e-5));
    assert!(mesh.positions.iter().all(|point| point.distance(mesh.bounds.center) <= mesh.bounds.radius));
}
