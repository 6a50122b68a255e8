//! glam's types as arrays, which makes every version of it the same in a save.

/// Implements the traits for each version whose feature is on. `$more` lists the vectors that not
/// every version has.
macro_rules! versions {
    ($($($feature:literal: $krate:ident),+ => $more:tt)*) => {$($(
        #[cfg(feature = $feature)]
        const _: () = {
            use ::$krate::*;

            versions!(@arrays to_array, Self::from_array; $more);
            versions!(@arrays to_array, Self::from_array; {
                Vec2 => [f32; 2]; Vec3, Vec3A => [f32; 3]; Vec4, Quat => [f32; 4];
                DVec2 => [f64; 2]; DVec3 => [f64; 3]; DVec4, DQuat => [f64; 4];
                I16Vec2 => [i16; 2]; I16Vec3 => [i16; 3]; I16Vec4 => [i16; 4];
                U16Vec2 => [u16; 2]; U16Vec3 => [u16; 3]; U16Vec4 => [u16; 4];
                IVec2 => [i32; 2]; IVec3 => [i32; 3]; IVec4 => [i32; 4];
                UVec2 => [u32; 2]; UVec3 => [u32; 3]; UVec4 => [u32; 4];
                I64Vec2 => [i64; 2]; I64Vec3 => [i64; 3]; I64Vec4 => [i64; 4];
                U64Vec2 => [u64; 2]; U64Vec3 => [u64; 3]; U64Vec4 => [u64; 4];
            });

            // By columns, so that a `Mat2` and a `Vec4` have different shapes.
            versions!(@arrays to_cols_array_2d, |columns| Self::from_cols_array_2d(&columns); {
                Mat2 => [[f32; 2]; 2]; Mat3, Mat3A => [[f32; 3]; 3]; Mat4 => [[f32; 4]; 4];
                DMat2 => [[f64; 2]; 2]; DMat3 => [[f64; 3]; 3]; DMat4 => [[f64; 4]; 4];
                Affine2 => [[f32; 2]; 3]; Affine3A => [[f32; 3]; 4];
                DAffine2 => [[f64; 2]; 3]; DAffine3 => [[f64; 3]; 4];
            });
        };
    )+)*};
    (@arrays $to:ident, $from:expr; { $($($ty:ty),+ => $save:ty;)* }) => {$($(
        codec! {
            impl[] use[] $ty => $save;
            encode(value, out) { value.$to().encode(out) }
            decode(input) { <$save>::decode(input).map($from) }
        }
    )+)*};
}

versions! {
    "glam-0_27": glam_0_27,
    "glam-0_28": glam_0_28 => {}

    "glam-0_29": glam_0_29,
    "glam-0_30": glam_0_30,
    "glam-0_31": glam_0_31,
    "glam-0_32": glam_0_32,
    "glam-0_33": glam_0_33,
    "glam": glam => {
        I8Vec2 => [i8; 2]; I8Vec3 => [i8; 3]; I8Vec4 => [i8; 4];
        U8Vec2 => [u8; 2]; U8Vec3 => [u8; 3]; U8Vec4 => [u8; 4];
    }
}
