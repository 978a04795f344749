//! Setting all of a node's copies at once.

use std::borrow::Cow;

use glam::{Quat, Vec3};

use super::World;
use super::fitting::Bounds;
use super::lookup::describe;
use super::steps::PoseChange;
use crate::color::packed_from_srgb;
use crate::id::NodeId;
use crate::keys::{Array, Arrays, NodeRef, Patch, Rotation, Value};
use crate::scene::{along, upright};
use crate::{Error, Result, limits};

/// Arrays whose lengths and numbers have been checked. An array that was not given is empty.
struct Columns<'a> {
    position: Floats<'a>,
    rotation: Floats<'a>,
    scale: Floats<'a>,
    tint: Cow<'a, [u8]>,
    visible: Cow<'a, [u8]>,
}

/// An array of numbers. A *row* is the consecutive numbers that belong to one copy.
#[derive(Default)]
struct Floats<'a> {
    numbers: Cow<'a, [f32]>,
    /// How many numbers a row has.
    width: usize,
    all_are_finite: bool,
}

impl World {
    /// Sets the pose, tint or visibility of all of a node's `copies`, as a [`set`](Self::set) of each would.
    pub fn set_arrays(&mut self, node: impl Into<NodeRef>, arrays: &Arrays) -> Result<()> {
        self.check_in_tick("set arrays")?;
        self.apply_arrays(&node.into(), arrays, true).map(drop)
    }

    /// Sets the copies, and returns whether it skipped any position, rotation or scale that is not finite. With
    /// `is_strict` such a value is an error instead.
    pub(crate) fn apply_arrays(&mut self, node: &NodeRef, arrays: &Arrays, is_strict: bool) -> Result<bool> {
        let id = self.resolve(node)?;
        let Some(group) = self.components.groups.copies_mut(id) else {
            return Err(Error::bad_value(format!("{} has no `copies`", describe(&self.nodes[id].state))));
        };
        let count = group.members.len();
        let offset_before = group.fit.offset;
        let wide = arrays.position.get().and_then(|array| array.wide_positions(count));
        let offset = offset_before.or_else(|| Some(Bounds::of(wide?)?.far_offset()));
        let columns = Columns::checked(arrays, count, offset.unwrap_or_default(), is_strict)?;
        self.fit_markers(id, columns.scale.width > 0, || columns.visible_bounds(count))?;
        self.fit_ground(id, || columns.visible_bounds(count));
        if offset_before.is_none() {
            self.carry_offset(id, offset.unwrap_or_default());
        }

        let Some(group) = self.components.groups.copies_mut(id) else { return Ok(false) };
        // The offset is fixed, at zero if need be, once any copy has a position. Choosing one later would move the
        // group, and so displace that copy.
        if offset.is_some() || columns.position.has_any_row(count) {
            group.fit.offset = Some(offset.unwrap_or_default());
        }
        let max_step = group.settings.max_step;
        let faces = group.settings.face == Some(true);
        let members = std::mem::take(&mut group.members);
        for (index, &member) in members.iter().enumerate() {
            if self.contains(member) {
                self.set_copy(member, &columns, index, max_step, faces);
            }
        }
        if let Some(group) = self.components.groups.copies_mut(id) {
            group.members = members;
        }
        Ok([&columns.position, &columns.rotation, &columns.scale].iter().any(|floats| floats.skips_any()))
    }

    fn set_copy(&mut self, id: NodeId, columns: &Columns<'_>, index: usize, max_step: Option<f32>, faces: bool) {
        let mut pose = PoseChange {
            position: columns.position.row(index).map(|row| Vec3::from_slice(row) - self.origin_of(id)),
            rotation: columns.rotation.row(index).map(|row| Quat::from_slice(row).normalize()),
            scale: columns.scale.row(index).map(|row| match *row {
                [factor] => Vec3::splat(factor),
                _ => Vec3::from_slice(row),
            }),
        };
        // A copy whose position is skipped stays where it is, unless it is new or hidden. Then it is hidden until it
        // gets a position, since a new copy has none yet, and a hidden one may be reused for another object.
        let lacks_position = pose.position.is_none() && columns.position.skips_any();
        if lacks_position && (self.nodes[id].just_spawned || !self.nodes[id].state.visible) {
            self.hide_until_placed(id);
        }
        if faces && pose.rotation.is_none() {
            pose.rotation = pose.position.and_then(|position| self.facing_step(id, position, max_step));
        }
        self.jump_if_far(id, pose.position, max_step);
        self.change_pose(id, pose);
        let tint = columns.tint.as_chunks().0.get(index).copied().map(packed_from_srgb);
        if tint.is_some() && tint != self.components.styles.own_tint(id) {
            self.restyle(id, |style| style.shade.set_tint(tint));
        }
        if let Some(&byte) = columns.visible.get(index) {
            self.set_visible(id, byte != 0);
        }
        self.end_glides(id, &pose, tint.is_some());
    }

    /// Returns the rotation in which a copy faces its step to a position, unless it stays, jumps or appears there.
    fn facing_step(&self, id: NodeId, position: Vec3, max_step: Option<f32>) -> Option<Quat> {
        let copy = &self.nodes[id];
        let step = position - copy.pose.position;
        let glides = !copy.just_spawned && copy.state.visible && max_step.is_none_or(|most| step.length() <= most);
        let direction = along(step, copy.pose.rotation * Vec3::Z);
        (glides && step != Vec3::ZERO && direction.is_finite()).then(|| upright(direction))
    }
}

impl<'a> Columns<'a> {
    /// Returns the bounds of the positions that these arrays give to copies that they do not hide.
    fn visible_bounds(&self, copies: usize) -> Option<Bounds> {
        let visible = (0..copies).filter(|&index| self.visible.get(index) != Some(&0));
        Bounds::of(visible.filter_map(|index| self.position.row(index)).map(|row| Vec3::from_slice(row).as_dvec3()))
    }

    /// Checks the arrays, and takes `offset` off the positions.
    fn checked(arrays: &'a Arrays, copies: usize, offset: Vec3, is_strict: bool) -> Result<Self> {
        fn column<'a, T: Default>(
            key: &str,
            array: &'a Patch<Array>,
            read: impl FnOnce(&'a Array) -> Result<T>,
        ) -> Result<T> {
            array.get().map_or_else(|| Ok(T::default()), read).map_err(|error| error.in_key(key))
        }
        let floats = |array: &'a Array, widths| Floats::checked(array.floats(copies, widths)?, copies, is_strict);
        let positions = |array| Floats::checked(positions_less(offset, array, copies)?, copies, is_strict);
        Ok(Self {
            position: column("position", &arrays.position, positions)?,
            rotation: column("rotation", &arrays.rotation, |array| {
                floats(array, &[4])?.checked_as_quaternions(copies)
            })?,
            scale: column("scale", &arrays.scale, |array| floats(array, &[1, 3]))?,
            tint: column("tint", &arrays.tint, |array| array.bytes(copies, 4))?,
            visible: column("visible", &arrays.visible, |array| array.bytes(copies, 1))?,
        })
    }
}

/// Returns an array's positions in 32 bits, with an offset taken off them.
fn positions_less(offset: Vec3, array: &Array, copies: usize) -> Result<Cow<'_, [f32]>> {
    if let Some(wide) = array.wide_positions(copies) {
        return Ok(wide.flat_map(|position| (position - offset.as_dvec3()).as_vec3().to_array()).collect());
    }
    let mut numbers = array.floats(copies, &[3])?;
    if offset != Vec3::ZERO {
        for row in numbers.to_mut().as_chunks_mut::<3>().0 {
            *row = (Vec3::from(*row) - offset).to_array();
        }
    }
    Ok(numbers)
}

impl<'a> Floats<'a> {
    fn checked(numbers: Cow<'a, [f32]>, copies: usize, is_strict: bool) -> Result<Self> {
        // The fold has no early exit, so the compiler can vectorise it.
        let all_are_finite = numbers.iter().fold(true, |all, number| all & (number.abs() <= limits::MAGNITUDE));
        if !all_are_finite {
            let mut checked = numbers.iter().enumerate().filter(|(_, number)| is_strict || number.is_finite());
            checked.try_for_each(|(index, number)| number.check().map_err(|error| error.in_key(index)))?;
        }
        Ok(Self { width: numbers.len() / copies.max(1), numbers, all_are_finite })
    }

    /// Refuses a row that is not a rotation.
    fn checked_as_quaternions(self, copies: usize) -> Result<Self> {
        for (index, row) in (0..copies).filter_map(|index| Some((index, self.row(index)?))) {
            Rotation::from(Quat::from_slice(row)).check().map_err(|error| error.in_key(4 * index))?;
        }
        Ok(self)
    }

    fn has_any_row(&self, copies: usize) -> bool {
        self.width > 0 && (0..copies).any(|index| self.row(index).is_some())
    }

    /// Returns whether any row is skipped for a number that is not finite.
    fn skips_any(&self) -> bool {
        self.width > 0 && !self.all_are_finite
    }

    /// Returns one copy's numbers, unless the array was not given or one of them is not finite.
    fn row(&self, index: usize) -> Option<&[f32]> {
        let row = &self.numbers[index * self.width..][..self.width];
        (!row.is_empty() && (self.all_are_finite || row.iter().all(|number| number.is_finite()))).then_some(row)
    }
}
