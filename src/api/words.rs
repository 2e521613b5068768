//! Enums for fields that hold one of a controller's words.

/// Declares an enum of known words, plus `Absent` for no word and `Other` for one that a newer controller added.
/// A variant's word is its name unless one is given: `Running = "running"`.
macro_rules! words {
    ($(#[$doc:meta])* pub enum $name:ident { $($variant:ident $(= $word:literal)?),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
            #[default]
            Absent,
            Other(Box<String>),
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => [$($word,)? stringify!($variant)][0],)*
                    Self::Absent => "",
                    Self::Other(word) => word,
                }
            }
        }

        impl From<&str> for $name {
            fn from(word: &str) -> Self {
                [$(Self::$variant,)* Self::Absent]
                    .into_iter()
                    .find(|known| known.as_str() == word)
                    .unwrap_or_else(|| Self::Other(Box::new(word.to_owned())))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    Self::Absent => serializer.serialize_none(),
                    word => serializer.serialize_str(word.as_str()),
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Ok(Option::<$crate::model::Str>::deserialize(deserializer)?.as_deref().map_or(Self::Absent, Self::from))
            }
        }
    };
}

pub(crate) use words;
