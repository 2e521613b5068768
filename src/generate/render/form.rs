//! A JSON document whose strings and keys are templates, each rendered on its own.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use serde_json::{Map, Value};

use crate::{
    api::argo::generators::Shape,
    generate::Problem,
    template::{self, ErrorKind, MissingKey, Scope, Syntax, Template},
};

/// A parse error is kept until the template is rendered, since with no row to render the controller never meets it.
type Parsed = Rc<Result<Template, template::Error>>;

/// Parses each distinct text once.
pub struct Parser {
    syntax: Result<Syntax, template::Error>,
    /// By text, and by whether a missing key is made an error.
    parsed: RefCell<HashMap<(String, bool), Parsed>>,
}

impl Parser {
    pub fn new(syntax: Result<Syntax, template::Error>) -> Self {
        Self { syntax, parsed: RefCell::default() }
    }

    /// `field` is where errors will point.
    pub fn slot(&self, text: &str, field: &str) -> Slot {
        self.parse(text, field, false)
    }

    fn parse(&self, text: &str, field: &str, strict: bool) -> Slot {
        let (syntax, field) = match &self.syntax {
            Ok(_) if !text.contains("{{") => return Slot::plain(text),
            Ok(Syntax::Go(_)) if strict => (Ok(Syntax::Go(MissingKey::Error)), field),
            Ok(syntax) => (Ok(*syntax), field),
            Err(error) => (Err(error.clone()), "spec.goTemplateOptions"),
        };
        let parse = || Rc::new(syntax.and_then(|syntax| Template::parse(text, syntax)));
        let parsed = self.parsed.borrow_mut().entry((text.to_owned(), strict)).or_insert_with(parse).clone();
        Slot { source: text.to_owned(), template: Some((parsed, field.to_owned())) }
    }

    /// A map of strings, each of which stays as it is if it names a parameter that the row lacks.
    pub fn tentative(&self, values: &Value, field: &str) -> Form {
        let entries = values.as_object().into_iter().flatten().map(|(key, value)| match value.as_str() {
            Some(text) => (Slot::plain(key), Form::Tentative(self.parse(text, &format!("{field}.{key}"), true))),
            None => (Slot::plain(key), Form::Fixed(value.clone())),
        });
        Form::Map(entries.collect())
    }

    /// The shape gives the order of rendering, which shows once a template changes its row.
    pub fn form(&self, value: &Value, shape: &Shape, field: &str) -> Form {
        match (value, shape) {
            (Value::String(text), _) => Form::Text(self.slot(text, field)),
            (Value::Array(items), _) => {
                let each = if let Shape::List(each) = shape { each } else { &Shape::Free };
                let forms = items.iter().enumerate().map(|(at, item)| self.form(item, each, &format!("{field}[{at}]")));
                Form::List(forms.collect())
            }
            (Value::Object(entries), Shape::Struct(fields)) => {
                let present = fields.iter().filter_map(|each| entries.get_key_value(each.name));
                self.map(present, field, |key, item, field| self.form(item, shape.at(key).unwrap_or(shape), field))
            }
            (Value::Object(entries), _) => {
                self.map(entries, field, |_, item, field| self.form(item, &Shape::Free, field))
            }
            (scalar, _) => Form::Fixed(scalar.clone()),
        }
    }

    /// Entries whose value is null are lost in rendering.
    pub fn map<'v>(
        &self,
        entries: impl IntoIterator<Item = (&'v String, &'v Value)>,
        field: &str,
        form_of: impl Fn(&str, &Value, &str) -> Form,
    ) -> Form {
        let entry = |(key, item): (&String, &Value)| {
            let field = format!("{field}.{key}");
            (self.slot(key, &field), form_of(key, item, &field))
        };
        Form::Map(entries.into_iter().filter(|(_, item)| !item.is_null()).map(entry).collect())
    }
}

/// One string of a document.
pub struct Slot {
    source: String,
    /// With its field; `None` for plain text.
    template: Option<(Parsed, String)>,
}

impl Slot {
    fn plain(text: &str) -> Self {
        Self { source: text.to_owned(), template: None }
    }

    pub fn render(&self, scope: &mut Scope) -> Result<String, Problem> {
        self.render_or(scope, |_| false)
    }

    fn render_or(&self, scope: &mut Scope, stays: impl Fn(&template::Error) -> bool) -> Result<String, Problem> {
        let Some((parsed, field)) = &self.template else { return Ok(self.source.clone()) };
        match parsed.as_ref().as_ref().map_err(Clone::clone).and_then(|template| template.render(scope)) {
            Ok(text) => Ok(text),
            Err(error) if stays(&error) => Ok(self.source.clone()),
            Err(error) => Err(Problem::of_template(field, error)),
        }
    }
}

pub enum Form {
    Fixed(Value),
    Text(Slot),
    Tentative(Slot),
    List(Vec<Form>),
    Map(Vec<(Slot, Form)>),
}

impl Form {
    pub fn render(&self, scope: &mut Scope) -> Result<Value, Problem> {
        Ok(match self {
            Self::Fixed(value) => value.clone(),
            Self::Text(slot) => slot.render(scope)?.into(),
            Self::Tentative(slot) => slot.render_or(scope, |error| error.kind == ErrorKind::MissingKey)?.into(),
            Self::List(items) => items.iter().map(|item| item.render(scope)).collect::<Result<_, _>>()?,
            Self::Map(entries) => {
                let mut map = Map::new();
                for (key, item) in entries {
                    let item = item.render(scope)?;
                    map.insert(key.render(scope)?, item);
                }
                map.into()
            }
        })
    }

    /// Whether every row renders it alike.
    pub fn is_literal(&self) -> bool {
        match self {
            Self::Fixed(_) => true,
            Self::Text(slot) | Self::Tentative(slot) => slot.template.is_none(),
            Self::List(items) => items.iter().all(Self::is_literal),
            Self::Map(entries) => entries.iter().all(|(key, item)| key.template.is_none() && item.is_literal()),
        }
    }
}
