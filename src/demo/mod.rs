/// The demo's cluster, with its pretend controllers running on the current runtime.
pub fn start() -> crate::offline::Store {
    crate::offline::Store::default()
}
pub fn destinations() -> std::collections::BTreeMap<String, String> {
    Default::default()
}
pub fn opening() -> crate::model::Ref {
    Default::default()
}
