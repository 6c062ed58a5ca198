//! The `celm-check` command. It is built here so that one `cargo install` gives both commands.

fn main() {
    celm_check::main();
}
