//! The pipelines of the `pipelines/` folder. They are part of the binary, so they are found
//! wherever it is installed.

/// A pipeline that is found by name.
#[derive(Debug)]
pub struct ShippedPipeline {
    /// The name of its file, without `.toml`.
    pub name: &'static str,
    /// The text of its file.
    pub text: &'static str,
}

macro_rules! shipped {
    ($($name:literal),* $(,)?) => {
        &[$(ShippedPipeline {
            name: $name,
            text: include_str!(concat!("../../../pipelines/", $name, ".toml")),
        }),*]
    };
}

/// Every shipped pipeline, by name.
pub const SHIPPED_PIPELINES: &[ShippedPipeline] =
    shipped!["all", "canonicalize", "default", "loops", "outline"];

#[cfg(test)]
mod tests {
    use super::SHIPPED_PIPELINES;

    #[test]
    fn every_file_in_the_folder_is_shipped() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../pipelines");
        let mut in_folder: Vec<String> = std::fs::read_dir(folder)
            .unwrap()
            .filter_map(|entry| {
                Some(
                    entry
                        .ok()?
                        .file_name()
                        .to_str()?
                        .strip_suffix(".toml")?
                        .into(),
                )
            })
            .collect();
        in_folder.sort();
        let shipped: Vec<&str> = SHIPPED_PIPELINES
            .iter()
            .map(|pipeline| pipeline.name)
            .collect();
        assert_eq!(in_folder, shipped);
    }
}
