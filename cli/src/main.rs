//! The `navray` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    navray::command::run(std::env::args_os()).into()
}
