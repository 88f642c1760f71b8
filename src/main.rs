fn main() -> std::process::ExitCode {
    holdfast::run()
}
