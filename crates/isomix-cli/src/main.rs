//! The `isomix` command.

fn main() -> std::process::ExitCode {
    isomix_cli::run(std::env::args_os()).into()
}
