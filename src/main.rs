fn main() -> std::process::ExitCode {
    syncdeck::cli::main()
}
