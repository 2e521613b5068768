//! A screenful about one object, as data. Systems make pages; the dashboard and the command line draw them.

use super::{Action, Finding, LogSource, Ref, Text, Tone};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub blocks: Vec<Block>,
    /// Names of the versions of this page that `[` and `]` step through, such as attempts.
    pub variants: Vec<String>,
    /// Which of them this is.
    pub variant: usize,
    /// Draw the selected entry's log below the page.
    pub log_pane: bool,
    /// The id of the entry to select on opening.
    pub selected: Option<String>,
    /// Text that `e` opens in the editor; the page is then made again with [`View::draft`].
    pub editable: Option<String>,
}

/// What the user asked to see of a tab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// `None` leaves the choice to the tab.
    pub variant: Option<usize>,
    /// A part to show in depth, named by the tab itself in a [`Link::Tab`].
    pub focus: Option<String>,
    pub draft: Option<String>,
    /// The page will be printed, so nothing can be opened: put logs and details in it.
    pub printed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Starts a section, after a blank line.
    Heading(Text),
    /// Wrapped to the width.
    Paragraph(Text),
    /// Columns are as wide as their cells, and the last one wraps. With no header it serves for fields.
    Table {
        header: Vec<Title>,
        entries: Vec<Entry>,
    },
    Finding(Box<Finding>),
    /// Highlighted as YAML.
    Yaml(String),
    /// Lines whose spacing matters, such as a log or a diff.
    Verbatim(Vec<Text>),
    /// Two columns of such lines, each half the width.
    SideBySide(Vec<(Text, Text)>),
}

/// The head of a table's column.
#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub text: String,
    /// Such columns go, from the right, until the last one has room.
    pub is_optional: bool,
}

/// A line of a table. It can be selected if it has an id, which the selection follows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub id: Option<String>,
    pub cells: Vec<Text>,
    /// What Enter does.
    pub link: Option<Link>,
    /// What `l` opens.
    pub log: Option<LogSource>,
    /// The object that it stands for: the one whose YAML and events open, and that marks collect.
    pub object: Option<Ref>,
    /// What `x` offers beside the page's own actions.
    pub offers: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// An object's details, at the named tab or its first. Any object has Events and YAML.
    Tab {
        target: Ref,
        tab: Option<&'static str>,
        focus: Option<String>,
    },
    Log(LogSource),
    /// The plan for an action, to be confirmed.
    Act(Offer),
    /// Asks the question, and on a yes lets credentials go to the host for the rest of the run.
    AllowHost {
        host: String,
        question: String,
    },
}

/// An action that fits here. Several targets make a bulk plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub label: String,
    pub targets: Vec<Ref>,
    pub action: Action,
}

impl Title {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), is_optional: false }
    }

    pub fn optional(text: &str) -> Self {
        Self { text: text.into(), is_optional: true }
    }
}

impl Offer {
    pub fn new(label: impl Into<String>, target: Ref, action: Action) -> Self {
        Self { label: label.into(), targets: vec![target], action }
    }
}

impl Link {
    pub fn open(target: Ref) -> Self {
        Self::Tab { target, tab: None, focus: None }
    }

    pub fn tab(target: Ref, tab: &'static str) -> Self {
        Self::Tab { target, tab: Some(tab), focus: None }
    }

    pub fn act(label: impl Into<String>, target: Ref, action: Action) -> Self {
        Self::Act(Offer::new(label, target, action))
    }
}

impl Entry {
    pub fn new(cells: impl IntoIterator<Item = Text>) -> Self {
        Self { cells: cells.into_iter().collect(), ..Self::default() }
    }

    /// A labelled value, for a table with no header.
    pub fn field(label: &str, value: impl Into<Text>) -> Self {
        Self::new([Tone::Dim.on(label), value.into()])
    }

    pub fn id(self, id: impl ToString) -> Self {
        Self { id: Some(id.to_string()), ..self }
    }

    pub fn link(self, link: impl Into<Option<Link>>) -> Self {
        Self { link: link.into(), ..self }
    }

    pub fn log(self, log: impl Into<Option<LogSource>>) -> Self {
        Self { log: log.into(), ..self }
    }

    /// Makes the entry stand for an object: selectable, and opening it unless it links elsewhere.
    pub fn object(self, object: Ref) -> Self {
        Self {
            id: self.id.or_else(|| Some(format!("{}/{}/{}", object.ty, object.namespace, object.name))),
            link: self.link.or_else(|| Some(Link::open(object.clone()))),
            object: Some(object),
            ..self
        }
    }

    pub fn offer(mut self, offer: Offer) -> Self {
        self.offers.push(offer);
        self
    }
}

impl Page {
    /// A page that only says something, such as why it is empty.
    pub fn note(text: impl Into<String>) -> Self {
        Self::from(vec![Block::Paragraph(Tone::Dim.on(text))])
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(Tone::Heading.on(text)));
    }

    pub fn paragraph(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub fn table(&mut self, header: &[&str], entries: impl IntoIterator<Item = Entry>) {
        self.table_under(header.iter().copied().map(Title::new), entries);
    }

    pub fn table_under(&mut self, header: impl IntoIterator<Item = Title>, entries: impl IntoIterator<Item = Entry>) {
        self.blocks.push(Block::Table { header: header.into_iter().collect(), entries: entries.into_iter().collect() });
    }

    pub fn blank_line(&mut self) {
        self.paragraph("");
    }

    /// A table of [`Entry::field`]s, less those with no value.
    pub fn fields(&mut self, fields: impl IntoIterator<Item = Entry>) {
        self.table(&[], fields.into_iter().filter(|field| field.cells.last().is_some_and(|value| !value.is_empty())));
    }

    pub fn findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.blocks.extend(findings.into_iter().map(Box::new).map(Block::Finding));
    }
}

impl From<Vec<Block>> for Page {
    fn from(blocks: Vec<Block>) -> Self {
        Self { blocks, ..Self::default() }
    }
}
