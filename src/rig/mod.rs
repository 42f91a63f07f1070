//! Bone names, body regions, attaching parts by bone name, and retargeting.
#![forbid(unsafe_code)]
