//! JSON patch, as the API server's library has it. Unlike RFC 6902, an index may count from the end, and a member that
//! is absent reads as null, so it can be replaced and tested.

use crate::sim::json::Json;

/// Copies may add this much, or a short patch could double an object until memory ran out.
const COPIED_BYTES: usize = 3 << 20;

/// The patched value. The API server does not say why a patch does not apply, so nor does this.
pub fn apply(original: &Json, operations: &[Json]) -> Option<Json> {
    let (mut target, mut copied) = (original.clone(), 0);
    for operation in operations {
        let (path, value) = (operation["path"].as_str()?, &operation["value"]);
        match operation["op"].str() {
            "replace" if path.is_empty() => target = value.clone(),
            "test" if path.is_empty() => (target == *value).then_some(())?,
            "add" => Slot::at(&mut target, path)?.add(value.clone())?,
            "remove" => drop(Slot::at(&mut target, path)?.remove()?),
            "replace" => Slot::at(&mut target, path)?.replace(value.clone())?,
            "test" => (Slot::at(&mut target, path)?.get()? == *value).then_some(())?,
            "move" => {
                let moved = Slot::at(&mut target, operation["from"].as_str()?)?.remove()?;
                Slot::at(&mut target, path)?.add(moved)?;
            }
            "copy" => {
                let copy = Slot::at(&mut target, operation["from"].as_str()?)?.get()?;
                copied += copy.to_vec().len();
                Slot::at(&mut target, path).filter(|_| copied <= COPIED_BYTES)?.add(copy)?;
            }
            _ => return None,
        }
    }
    Some(target)
}

fn fits(value: &Json, levels: usize) -> bool {
    let mut parts = value.items().iter().chain(value.entries().map(|(_, member)| member));
    parts.all(|part| levels > 0 && fits(part, levels - 1))
}

/// A place in an object or an array.
struct Slot<'a> {
    container: &'a mut Json,
    key: String,
    /// How many more levels a value here may have.
    room: usize,
}

impl<'a> Slot<'a> {
    /// As deep as JSON is read. With no limit, moves could nest a value until walking it overflowed the stack.
    const DEEPEST: usize = 128;

    fn at(root: &'a mut Json, path: &str) -> Option<Self> {
        let mut keys = path.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
        let room = Self::DEEPEST.checked_sub(path.matches('/').count())?;
        let mut slot = Self { container: root, key: keys.next()?, room };
        for key in keys {
            slot = Self { container: slot.into_value()?, key, room };
        }
        matches!(slot.container, Json::Array(_) | Json::Object(_)).then_some(slot)
    }

    fn into_value(self) -> Option<&'a mut Json> {
        match self.container.as_array().map(<[Json]>::len) {
            Some(length) => self.index(length).map(|index| &mut self.container.items_mut()[index]),
            None => self.container.get_mut(&self.key),
        }
    }

    fn index(&self, length: usize) -> Option<usize> {
        let index: isize = self.key.parse().ok()?;
        usize::try_from(index).ok().or_else(|| length.checked_add_signed(index)).filter(|index| *index < length)
    }

    fn get(&self) -> Option<Json> {
        match self.container.as_array() {
            Some(items) => self.index(items.len()).map(|index| items[index].clone()),
            None => Some(self.container[self.key.as_str()].clone()),
        }
    }

    fn add(self, value: Json) -> Option<()> {
        fits(&value, self.room).then_some(())?;
        match self.container.as_array().map(<[Json]>::len) {
            Some(length) => {
                let index = if self.key == "-" { length } else { self.index(length + 1)? };
                self.container.items_mut().insert(index, value);
            }
            None => self.container.set(&self.key, value),
        }
        Some(())
    }

    fn replace(self, value: Json) -> Option<()> {
        if self.container.as_map().is_some() { self.add(value) } else { self.into_value().map(|old| *old = value) }
    }

    fn remove(self) -> Option<Json> {
        match self.container.as_array().map(<[Json]>::len) {
            Some(length) => self.index(length).map(|index| self.container.items_mut().remove(index)),
            None => self.container.remove(&self.key),
        }
    }
}
