//! The names of the regions' files.

use glam::IVec2;
use godot::classes::DirAccess;
use godot::prelude::*;

/// The deepest that a placeholder's folder may be above the files.
const MAX_DEPTH: usize = 4;

/// A path with `{x}` and `{z}` in it.
pub struct FilePattern(String);

impl FilePattern {
    pub fn new(text: &str) -> Option<Self> {
        (text.contains("{x}") && text.contains("{z}")).then(|| Self(text.into()))
    }

    pub fn path(&self, region: IVec2) -> String {
        self.0.replace("{x}", &region.x.to_string()).replace("{z}", &region.y.to_string())
    }

    /// Those that exist.
    pub fn files(&self) -> Vec<String> {
        let (start, rest) = self.0.split_at(self.0.find("{x}").min(self.0.find("{z}")).unwrap_or(0));
        let mut paths = vec![GString::from(start).get_base_dir()];
        for depth in (0..=rest.matches('/').count().min(MAX_DEPTH)).rev() {
            let entries = |folder: &GString| {
                let names =
                    DirAccess::open(folder).map(|it| if depth == 0 { it.get_files() } else { it.get_directories() });
                Vec::from_iter(names.unwrap_or_default().as_slice().iter().map(|name| folder.path_join(name)))
            };
            paths = paths.iter().flat_map(entries).collect();
        }
        paths.iter().map(String::from).filter(|path| matches(&self.0, path)).collect()
    }
}

fn matches(pattern: &str, path: &str) -> bool {
    let Some(at) = ["{x}", "{z}"].iter().filter_map(|placeholder| pattern.find(placeholder)).min() else {
        return pattern == path;
    };
    let Some(rest) = path.strip_prefix(&pattern[..at]) else { return false };
    let is_number = |length: &usize| rest.get(..*length).is_some_and(|text| text.parse::<i32>().is_ok());
    (1..=rest.len()).filter(is_number).any(|length| matches(&pattern[at + 3..], &rest[length..]))
}
