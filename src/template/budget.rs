//! Limits on what one row's templates may cost, since anyone who can write a set can write a loop.

use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    rc::Rc,
};

use super::{
    error::{Error, Result},
    value::{Dict, Entries, Value},
};

/// Work is counted in bytes touched. A step, or an item of a list or map, counts for this many.
const STEP: usize = 32;
const MAX_STEPS: usize = 4_000_000;
const MAX_TEXT_MIB: usize = 4;
const MAX_VALUE_DEPTH: usize = 100;

#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
    /// A map that was changed may now hold itself, and must be emptied to be freed.
    changed: RefCell<Vec<Rc<Dict>>>,
}

/// Refuses a text, whether output or passed between functions, that would be this long.
pub fn check_text(length: usize) -> Result<()> {
    if length > MAX_TEXT_MIB << 20 {
        return Err(Error::limit(format!("the text would exceed {MAX_TEXT_MIB} MiB")));
    }
    Ok(())
}

impl Budget {
    pub fn bytes(&self, count: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(count));
        if self.spent.get() > MAX_STEPS * STEP {
            return Err(Error::limit(format!("one row takes more than {MAX_STEPS} steps")));
        }
        Ok(())
    }

    pub fn steps(&self, count: usize) -> Result<()> {
        self.bytes(count.saturating_mul(STEP))
    }

    /// Pays for visiting all of a value. After this, plain recursion over it is known to end, and soon.
    pub fn walk(&self, value: &Value) -> Result<()> {
        self.walk_from(value, 0)
    }

    fn walk_from(&self, value: &Value, depth: usize) -> Result<()> {
        check_depth(depth)?;
        self.steps(1)?;
        match value {
            Value::Text(text) => self.bytes(text.len()),
            Value::List(list) => list.items.iter().try_for_each(|item| self.walk_from(item, depth + 1)),
            Value::Dict(dict) => dict.entries().iter().try_for_each(|(key, each)| {
                self.bytes(key.len())?;
                self.walk_from(each, depth + 1)
            }),
            _ => Ok(()),
        }
    }

    /// The only way to change a map.
    pub fn change<'a>(&self, dict: &'a Rc<Dict>) -> RefMut<'a, Entries> {
        if !dict.was_changed.replace(true) {
            self.changed.borrow_mut().push(dict.clone());
        }
        dict.cell().borrow_mut()
    }

    pub fn changed_maps(&self) -> Ref<'_, Vec<Rc<Dict>>> {
        self.changed.borrow()
    }
}

pub fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_VALUE_DEPTH {
        return Err(Error::limit(format!("a value holds itself, or is nested more than {MAX_VALUE_DEPTH} deep")));
    }
    Ok(())
}

impl Drop for Budget {
    fn drop(&mut self) {
        self.changed.get_mut().iter().for_each(|dict| drop(dict.cell().take()));
    }
}
