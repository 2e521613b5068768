//! The nested maps of Go-mode rows: how they are merged, and what follows from Go's sharing them between rows.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use crate::{
    generate::Cause,
    template::{Param, Params, Scope},
};

/// Maps merge key by key; anything else is replaced, even by an empty value or null. No other row sees the change.
pub(super) fn merge(row: &mut Params, winner: &Params) -> Result<(), Cause> {
    for (key, value) in winner {
        match row.get_mut(key).map(|own| mergeable(key, own, value)).transpose()?.flatten() {
            Some((own, more)) => merge(Arc::make_mut(own), more)?,
            None => drop(row.insert(key.clone(), value.clone())),
        }
    }
    Ok(())
}

/// The two maps, if both values are maps.
fn mergeable<'a, 'b>(
    key: &str,
    own: &'a mut Param,
    winner: &'b Param,
) -> Result<Option<(&'a mut Arc<Params>, &'b Params)>, Cause> {
    match (own, winner) {
        (Param::TextMap(_), Param::Map(more)) if !more.is_empty() => Err(Cause::Fails(format!(
            "the controller panics on merging a map over {key}, which a generator made as a map of strings"
        ))),
        (Param::Map(own) | Param::TextMap(own), Param::Map(more) | Param::TextMap(more)) => Ok(Some((own, more))),
        _ => Ok(None),
    }
}

/// A copy that shares no map with the original.
pub(super) fn unshared(row: &Params) -> Params {
    with_maps(row, &|entries| Arc::new(unshared(entries)))
}

fn with_maps(row: &Params, replace: &dyn Fn(&Arc<Params>) -> Arc<Params>) -> Params {
    let copy = |param: &Param| match param {
        Param::Map(entries) => Param::Map(replace(entries)),
        Param::TextMap(entries) => Param::TextMap(replace(entries)),
        other => other.clone(),
    };
    row.iter().map(|(key, param)| (key.clone(), copy(param))).collect()
}

/// Changes rows that share nested maps, as those of a matrix do. The controller changes such a map in place, so a
/// merge or a template that changes one row changes its siblings. Here a map is known by its address, and its new content is kept aside.
#[derive(Default)]
pub(super) struct SharedMaps {
    /// Beside the content is the map itself, so that its address stays taken.
    edited: HashMap<*const Params, (Arc<Params>, Params)>,
    /// What the present round of overrides wrote to each map.
    written: HashMap<(*const Params, Arc<str>), Param>,
}

impl SharedMaps {
    /// Starts on the rows of another child, which may override what earlier ones wrote.
    pub fn next_round(&mut self) {
        self.written.clear();
    }

    pub fn merge(&mut self, row: &mut Params, winner: &Params) -> Result<(), Cause> {
        self.merge_into(None, row, winner)
    }

    fn merge_into(&mut self, address: Option<*const Params>, map: &mut Params, winner: &Params) -> Result<(), Cause> {
        for (key, value) in winner {
            if let Some((own, more)) = map.get_mut(key).map(|own| mergeable(key, own, value)).transpose()?.flatten() {
                let address = Arc::as_ptr(own);
                let mut content = self.edited.remove(&address).map_or_else(|| (**own).clone(), |(_, content)| content);
                self.merge_into(Some(address), &mut content, more)?;
                self.edited.insert(address, (own.clone(), content));
                continue;
            }
            let earlier = address.and_then(|address| self.written.insert((address, key.clone()), value.clone()));
            if earlier.is_some_and(|earlier| earlier != *value) {
                return Err(Cause::unknown(format!(
                    "two rows override {key} in a map that they share, and the controller lets either win"
                )));
            }
            map.insert(key.clone(), value.clone());
        }
        Ok(())
    }

    /// The row as it stands after every change so far.
    pub fn settled(&self, row: &Params) -> Params {
        self.copy(row, &RefCell::default())
    }

    /// Renders with the row as it stands, and keeps what the templates do to its nested maps.
    pub fn render<T>(&mut self, row: &Params, render: impl FnOnce(&mut Scope) -> T) -> T {
        let originals = RefCell::default();
        let current = (!self.edited.is_empty()).then(|| self.copy(row, &originals));
        let mut scope = Scope::new(current.as_ref().unwrap_or(row));
        let rendered = render(&mut scope);
        for (map, content) in scope.changed_maps() {
            let original = originals.borrow().get(&Arc::as_ptr(&map)).cloned().unwrap_or(map);
            self.edited.insert(Arc::as_ptr(&original), (original, content));
        }
        rendered
    }

    /// Notes under each new map's address the one for which it stands.
    fn copy(&self, row: &Params, originals: &RefCell<HashMap<*const Params, Arc<Params>>>) -> Params {
        with_maps(row, &|map| {
            let content = self.edited.get(&Arc::as_ptr(map)).map_or(&**map, |(_, content)| content);
            let copy = Arc::new(self.copy(content, originals));
            originals.borrow_mut().insert(Arc::as_ptr(&copy), map.clone());
            copy
        })
    }
}
