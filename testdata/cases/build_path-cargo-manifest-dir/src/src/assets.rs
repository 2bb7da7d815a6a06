/// Where the pictures are.
pub fn folder() -> &'static str {
    concat!(env!("CARGO_MANIFEST_DIR"), "/assets")
}
