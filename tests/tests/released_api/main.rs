//! Compiles only while every public item of the release keeps its path, signature, fields,
//! variants and traits. `cargo semver-checks` cannot follow re-exports from other crates.
//!
//! The optional features of `elm-embedded` are left out.
#![allow(dead_code, unused_imports, clippy::all)]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// The auto traits, which a private field can take away.
trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Auto for T {}

/// The fields of the struct `T`. Without `..`, it may have no others.
macro_rules! fields {
    ($type:ty, ($field:ty)) => {
        let _: fn($field) -> $type = T;
    };
    ($type:ty, { $($name:ident: $field:ty),+ $(, .. $($open:lifetime)?)? }) => {
        let _ = |value: &$type| {
            let T { $($name: _,)+ $(.. $($open)?)? } = value;
            $(let _: &$field = &value.$name;)+
        };
    };
}

/// The variants of the enum `T`. Without `; ..`, it may have no others.
macro_rules! variants {
    ($type:ty: $($name:ident $(($($field:ty),+))? $({ $($key:ident: $value:ty),+ })?),+; ..) => {
        $(let _ = || -> $type {
            T::$name $(($(super::any::<$field>()),+))? $({ $($key: super::any::<$value>()),+ })?
        };)+
    };
    ($type:ty: $($name:ident $(($($field:ty),+))?),+) => {
        variants!($type: $($name $(($($field),+))?),+; ..);
        let _ = |value: $type| match value { $(T::$name { .. } => ()),+ };
    };
}

fn any<T>() -> T {
    unreachable!("this is only compiled")
}

#[rustfmt::skip]
mod items;
