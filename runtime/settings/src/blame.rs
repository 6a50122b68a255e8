//! Finds the settings at fault when a `validate` function or an adapter refuses the whole value.

use super::node::{Node, Path};
use savegame_core::{Error, Result};

/// Puts as few settings back to their defaults as it takes for `check` to pass, and names them.
pub(super) fn revert_refused(
    node: &mut Node,
    defaults: &Node,
    check: impl Fn(&Node) -> Result<()>,
) -> Vec<(Path, Error)> {
    let Err(error) = check(node) else {
        return Vec::new();
    };
    let changes = defaults.differences(node);
    let with = |base: &Node, path: &Path, source: &Node| {
        let mut changed = base.clone();
        changed.copy(path, Some(source));
        check(&changed).map(|()| changed)
    };
    // Try reverting one setting first, which keeps others that are only valid together.
    for path in &changes {
        if let Ok(mended) = with(node, path, defaults) {
            *node = mended;
            return vec![(path.clone(), error)];
        }
    }
    let wanted = std::mem::replace(node, defaults.clone());
    let mut left = changes;
    // One setting can make room for another, as a maximum does for a minimum.
    loop {
        let mut refused = Vec::new();
        for path in &left {
            match with(node, path, &wanted) {
                Ok(changed) => *node = changed,
                Err(error) => refused.push((path.clone(), error)),
            }
        }
        if refused.len() == left.len() {
            return refused;
        }
        left = refused.into_iter().map(|(path, _)| path).collect();
    }
}
