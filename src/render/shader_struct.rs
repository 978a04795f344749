//! Structs that Rust fills and a shader reads.

/// Declares a struct that a shader has too. A test compares the two by name and offset; fields
/// whose names start with `_` are padding.
macro_rules! shader_struct {
    ($($(#[$doc:meta])* $vis:vis struct $name:ident { $($field_vis:vis $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($field_vis $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }

        #[cfg(test)]
        #[test]
        #[allow(non_snake_case, reason = "the test is named for its struct")]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field))),*];
            $crate::render::tests::assert_layout(stringify!($name), size_of::<$name>(), &fields);
        }
    )*};
}
pub(super) use shader_struct;

/// Pads a short list with defaults, for a shader's array of fixed length.
pub fn padded<T: Default, const N: usize>(values: impl IntoIterator<Item = T>) -> [T; N] {
    let mut values = values.into_iter();
    std::array::from_fn(|_| values.next().unwrap_or_default())
}
