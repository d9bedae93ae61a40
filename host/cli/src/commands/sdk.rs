//! `passloom sdk`

use std::path::PathBuf;

use crate::error::Result;
use crate::{output, sdk};

#[derive(clap::Args)]
pub struct Arguments {
    /// Write a copy to this new folder instead, such as one to keep in a plugin's repository
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result {
        match self.copy_to {
            Some(folder) => sdk::unpack(&folder),
            None => output::print([sdk::folder()?.as_os_str().as_encoded_bytes(), b"\n"].concat()),
        }
    }
}
