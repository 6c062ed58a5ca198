//! The build script of every firmware: links it with the `memory.x` in its own folder.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
    // Only a firmware with a logger, such as `defmt-rtt`, has a table of messages to link.
    let manifest = include_str!(env!("CARGO_MANIFEST_PATH"));
    if manifest.contains("\ndefmt-") {
        println!("cargo::rustc-link-arg=-Tdefmt.x");
    }
}
