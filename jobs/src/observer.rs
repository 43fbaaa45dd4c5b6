//! How a front end follows a run.

/// Is told how a run is going, and may stop it. `()` does neither.
pub trait Observer {
    /// Work on `total` items begins, if their number is known. `items` is their name in the plural.
    fn begin(&mut self, _items: &'static str, _total: Option<u64>) {}

    /// So many more are done, perhaps none. An error ends the run, and is its cause.
    fn advance(&mut self, _items: u64) -> anyhow::Result<()> {
        Ok(())
    }

    /// A warning that should not wait for the summary, which has it too.
    fn warn(&mut self, _warning: &str) {}
}

impl Observer for () {}
