//! nalgebra's types of a fixed size, in the same shapes as glam's.

use crate::FromSave;
use nalgebra::{
    ArrayStorage, Complex, Isometry, Point, Quaternion, Rotation, SMatrix, SVector, Scalar, Scale,
    Translation, Unit,
};

codec! {
    impl[T: FromSave + Scalar, const N: usize] use[T, N] SVector<T, N> => [T::Save; N];
    encode(vector, out) { vector.data.0[0].encode(out) }
    decode(input) { Ok(Self::from_array_storage(ArrayStorage([FromSave::decode(input)?]))) }
}

/// One impl for any number of columns would overlap with that of vectors, which have one.
macro_rules! matrices {
    ($($columns:literal)*) => {$(
        codec! {
            impl[T: FromSave + Scalar, const ROWS: usize] use[T, ROWS]
                SMatrix<T, ROWS, $columns> => [[T::Save; ROWS]; $columns];
            encode(matrix, out) { matrix.data.0.encode(out) }
            decode(input) { Ok(Self::from_array_storage(ArrayStorage(FromSave::decode(input)?))) }
        }
    )*};
}
matrices!(2 3 4 5 6);

macro_rules! vector_wrappers {
    ($($name:ident.$field:ident),*) => {$(
        codec! {
            impl[T: FromSave + Scalar, const N: usize] use[T, N] $name<T, N> => [T::Save; N];
            encode(value, out) { value.$field.encode(out) }
            decode(input) { Ok(Self { $field: FromSave::decode(input)? }) }
        }
    )*};
}
vector_wrappers!(Point.coords, Scale.vector, Translation.vector);

codec! {
    impl[T: FromSave + Scalar] use[T] Quaternion<T> => [T::Save; 4];
    encode(quaternion, out) { quaternion.coords.encode(out) }
    decode(input) { FromSave::decode(input).map(Self::from_vector) }
}

codec! {
    impl[T: FromSave] use[T] Complex<T> => [T::Save; 2];
    encode(number, out) { number.re.encode(out)?; number.im.encode(out) }
    decode(input) { <[T; 2]>::decode(input).map(|[re, im]| Self { re, im }) }
}

// Units and rotations are not normalized again, because that would change their bits.
codec! {
    impl[T: FromSave] use[T] Unit<T> => T::Save;
    encode(unit, out) { T::encode(unit, out) }
    decode(input) { T::decode(input).map(Self::new_unchecked) }
}

codec! {
    impl[T: FromSave + Scalar, const N: usize] use[T, N] Rotation<T, N> => [[T::Save; N]; N];
    encode(rotation, out) { rotation.matrix().data.0.encode(out) }
    decode(input) {
        let columns = ArrayStorage(FromSave::decode(input)?);
        Ok(Self::from_matrix_unchecked(SMatrix::from_array_storage(columns)))
    }
}

codec! {
    impl[T: FromSave + Scalar, R: FromSave, const N: usize] use[T, R, N]
        Isometry<T, R, N> => (R::Save, [T::Save; N]);
    encode(pose, out) { out.field("0", &pose.rotation)?; out.field("1", &pose.translation) }
    decode(input) { Ok(Self { rotation: input.field("0")?, translation: input.field("1")? }) }
}
