/// A value, and the inputs that it was made from.
pub struct Memo<K, V>(Option<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &V {
        let kept = self.0.take().filter(|(known, _)| *known == key);
        let both = kept.unwrap_or_else(|| {
            let value = make(&key);
            (key, value)
        });
        &self.0.insert(both).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_made_again_only_when_its_inputs_change() {
        let (mut memo, mut made) = (Memo::default(), Vec::new());
        [1, 1, 2, 2, 1].into_iter().for_each(|key| *memo.get(key, |&key| made.push(key)));
        assert_eq!(made, [1, 2, 1]);
    }
}
