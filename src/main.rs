//! The `inbetween` command.

fn main() -> std::process::ExitCode {
    inbetween::App::from_args().main()
}
