//! Colours, each in the space that it has.

/// Calls a macro with the spaces that every version has, and their channels.
macro_rules! with_spaces {
    ($then:ident $($first:tt)*) => {
        $then! {
            $($first)*
            Srgba[red, green, blue]
            LinearRgba[red, green, blue]
            Hsla[hue, saturation, lightness]
            Hsva[hue, saturation, value]
            Hwba[hue, whiteness, blackness]
            Laba[lightness, a, b]
            Lcha[lightness, chroma, hue]
            Oklaba[lightness, a, b]
            Oklcha[lightness, chroma, hue]
            Xyza[x, y, z]
        }
    };
}

macro_rules! stored_spaces {
    ($($space:ident[$($channel:ident),*])*) => {
        stored! {
            $(pub struct $space { $($channel: f32,)* alpha: f32 })*

            pub enum Color {
                $($space($space),)*
                /// A space that came after Bevy 0.19, so that a new one changes no schema. A version
                /// that lacks it takes the same colour in Oklab.
                Other { space: String, channels: [f32; 4], oklaba: Oklaba },
            }
        }
    };
}
with_spaces!(stored_spaces);

/// `$later` are the version's other spaces.
macro_rules! spaces {
    ($krate:ident ($($later:ident),*) $($space:ident[$($channel:ident),*])*) => {
        const _: () = {
            use savegame_bevy_types::$krate::{self as color, ColorToComponents};

            $(
                impl From<color::$space> for $space {
                    fn from(color::$space { $($channel,)* alpha }: color::$space) -> Self {
                        Self { $($channel,)* alpha }
                    }
                }

                impl From<$space> for color::$space {
                    fn from($space { $($channel,)* alpha }: $space) -> Self {
                        Self { $($channel,)* alpha }
                    }
                }

                stored_as!(color::$space => $space: |it| $space::from(*it), |it| it.into(););
            )*

            stored_as! {
                color::Color => Color:
                    |it| match *it {
                        $(Self::$space(it) => Color::$space(it.into()),)*
                        $(Self::$later(later) => Color::Other {
                            space: stringify!($later).to_owned(),
                            channels: later.to_f32_array(),
                            oklaba: color::Oklaba::from(*it).into(),
                        },)*
                    },
                    |it| match it {
                        $(Color::$space(it) => Self::$space(it.into()),)*
                        $(Color::Other { space, channels, .. } if space == stringify!($later) => {
                            Self::$later(color::$later::from_f32_array(channels))
                        })*
                        Color::Other { oklaba, .. } => Self::Oklaba(oklaba.into()),
                    };
            }
        };
    };
}

macro_rules! implement {
    ($krate:ident $later:tt) => {
        with_spaces!(spaces $krate $later);
    };
}
savegame_bevy_types::with_color_0_19!(implement());
savegame_bevy_types::with_color_0_20!(implement(Okhsla, Okhsva, Okhwba));
