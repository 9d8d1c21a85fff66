//! What the x86 instruction sets share.

/// Evaluates intrinsics that work on values and touch no memory.
macro_rules! detected {
    ($value:expr) => {
        // SAFETY: the module's `detect` has found its instructions, as its documentation explains.
        unsafe { $value }
    };
}

/// Gives a module's `Vector` its arithmetic.
macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl std::ops::$operator for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(detected!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

pub(super) use {detected, operators};
