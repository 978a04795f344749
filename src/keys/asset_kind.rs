//! The kinds of file whose size in memory can be measured before they are decoded.

/// A key set's `measure` line gives a key one of these. A scene or a feed's line is searched for such keys before it
/// is applied, so that files which cannot all fit are refused before any is decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Model,
    Image,
}
