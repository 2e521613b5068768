//! Pages on screen: made off the drawing thread, then scrolled, searched and selected in.

mod live;
mod pager;

pub use live::LivePage;
pub use pager::Pager;

use crate::{
    layout::{Laid, lay_out},
    model::Page,
};

/// A page as it reads at one width.
#[derive(Default, PartialEq)]
pub struct Content {
    pub laid: Laid,
    /// The page itself, less its blocks.
    pub page: Page,
}

impl Content {
    pub fn new(page: &Page, width: u16) -> Self {
        let Page { variants, variant, log_pane, selected, editable, .. } = page;
        let (variants, selected, editable) = (variants.clone(), selected.clone(), editable.clone());
        let bare = Page { variants, variant: *variant, log_pane: *log_pane, selected, editable, ..Page::default() };
        Self { laid: lay_out(page, width.max(1).into()), page: bare }
    }
}
