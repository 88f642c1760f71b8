//! Statuses and choices.

/// Declares enums, each variant with its code: the same in SQL, on the wire and in OpenAPI.
macro_rules! choices {
    ($($(#[$doc:meta])* $visibility:vis enum $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $code:tt),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize, utoipa::ToSchema)]
        $visibility enum $name {
            $($(#[$variant_doc])* #[serde(rename = $code)] $variant),*
        }

        impl $crate::http::Choice for $name {
            fn code(self) -> &'static str {
                match self {
                    $(Self::$variant => $code),*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::http::Choice::code(*self))
            }
        }

        $crate::db::sql_value!($name => TEXT, |choice| $crate::http::Choice::code(choice));
        $crate::db::sql_value!(Vec<$name> => TEXT_ARRAY, |all| {
            all.into_iter().map($crate::http::Choice::code).collect::<Vec<_>>()
        });
    )*};
}
pub(crate) use choices;

pub trait Choice: Copy + PartialEq {
    fn code(self) -> &'static str;
}
