//! The firmware images that `celm flash` carries, and the record of what they were built from.
//!
//! Compilers differ, so an image cannot be checked by building it again. The record holds a hash
//! of its sources instead, and one of the image itself.

use anyhow::{Context, Result};
use celm_device::Board;
use celm_harness::{Tool, build, install, output, root, run};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::process::Command;

const FOLDER: &str = "crates/celm-device/firmware";
const RECORD: &str = "built-from.txt";
/// What every image is built from, besides its board's own folder.
const SOURCES: [&str; 8] = [
    "boards/.cargo",
    "boards/Cargo.lock",
    "boards/Cargo.toml",
    "boards/app",
    "boards/build.rs",
    "boards/tick",
    "elm-embedded/Cargo.toml",
    "elm-embedded/src",
];
const EXTENSIONS: [&str; 4] = ["lock", "rs", "toml", "x"];

pub fn renew() -> Result<()> {
    install(&[Tool::ThumbTarget, Tool::ArmBinutils])?;
    for board in Board::ALL {
        let (elf, path) = (build(board.name(), &[])?, image_path(root(), *board));
        let mut copy = Command::new("arm-none-eabi-objcopy");
        run(copy
            .args(["-O", "binary", "--gap-fill", "0xff"])
            .args([&elf, &path]))?;
        let mut image = std::fs::read(&path)?;
        blank_folders(&mut image)?;
        // The file has the ELF's permissions, and an image is no program for this machine.
        std::fs::remove_file(&path)?;
        std::fs::write(&path, image)?;
        eprintln!("Wrote {}", path.display());
    }
    Ok(std::fs::write(
        root().join(FOLDER).join(RECORD),
        record(root())?,
    )?)
}

/// The place of each panic is a path on this machine. The firmware reports it only from the
/// crate's folder on, so the rest is overwritten. Remapping would build every dependency again.
fn blank_folders(image: &mut [u8]) -> Result<()> {
    let listing = [
        "metadata",
        "--format-version=1",
        "--filter-platform",
        celm_harness::TARGET,
    ];
    let metadata: serde_json::Value =
        serde_json::from_str(&output(celm_harness::cargo("boards").args(listing))?)?;
    let packages = metadata["packages"]
        .as_array()
        .context("Cargo lists no packages")?;
    let manifests = packages
        .iter()
        .filter_map(|package| package["manifest_path"].as_str());
    let parents = manifests.filter_map(|manifest| Path::new(manifest).ancestors().nth(2));
    let sysroot = output(Command::new("rustc").args(["--print", "sysroot"]))?;
    let mut folders: Vec<_> = parents
        .filter_map(Path::to_str)
        .chain([sysroot.trim()])
        .collect();
    // Longest first, as one may lie within another.
    folders.sort_by_key(|folder| (std::cmp::Reverse(folder.len()), *folder));
    folders.dedup();
    for folder in folders {
        for start in 0..image.len() {
            // Code may spell a short folder by chance, but not a whole path to a source file.
            let text = image[start..].split(|byte| !(b' '..=b'~').contains(byte));
            let is_source = |text: &[u8]| text.windows(3).any(|word| word == b".rs");
            if image[start..].starts_with(folder.as_bytes()) && text.take(1).any(is_source) {
                image[start..][..folder.len()].fill(b'.');
            }
        }
    }
    Ok(())
}

fn image_path(root: &Path, board: Board) -> PathBuf {
    root.join(FOLDER).join(format!("{}.bin", board.name()))
}

fn record(root: &Path) -> Result<String> {
    let mut text = "# Written by `cargo xtask firmware`. All hashes are SHA-256.\n".to_owned();
    for board in Board::ALL {
        let (name, mut sources) = (board.name(), Sha256::new());
        for path in SOURCES
            .into_iter()
            .chain([format!("boards/{name}").as_str()])
        {
            add_sources(&mut sources, root, path)?;
        }
        let image = Sha256::digest(std::fs::read(image_path(root, *board))?);
        text += &format!(
            "{name} sources {:x}\n{name} image {image:x}\n",
            sources.finalize()
        );
    }
    Ok(text)
}

/// Neither the order of a folder, nor line endings, nor an editor's leavings change the hash.
fn add_sources(hash: &mut Sha256, root: &Path, name: &str) -> Result<()> {
    let path = root.join(name);
    if path.is_dir() {
        let entries = path
            .read_dir()?
            .map(|entry| Ok(entry?.file_name().display().to_string()));
        let mut entries = entries.collect::<Result<Vec<_>>>()?;
        entries.retain(|entry| !entry.starts_with('.') && entry != "target");
        entries.sort();
        return entries
            .iter()
            .try_for_each(|entry| add_sources(hash, root, &format!("{name}/{entry}")));
    }
    if EXTENSIONS
        .iter()
        .any(|known| path.extension() == Some(known.as_ref()))
    {
        let text = std::fs::read_to_string(&path).context(name.to_owned())?;
        hash.update(format!("{name}\0{}\0", text.replace("\r\n", "\n")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_carried_images_are_built_from_these_sources() {
        let stored = std::fs::read_to_string(root().join(FOLDER).join(RECORD)).unwrap();
        assert!(
            stored.lines().eq(record(root()).unwrap().lines()),
            "the images in {FOLDER} are stale; run `cargo xtask firmware`"
        );
    }

    #[test]
    fn only_a_change_of_a_source_or_an_image_makes_them_stale() {
        let copy = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = copy.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        for name in SOURCES.iter().filter(|name| root().join(name).is_file()) {
            write(name, "");
        }
        for board in Board::ALL {
            write(&format!("{FOLDER}/{}.bin", board.name()), "image");
        }
        write("elm-embedded/src/link/mod.rs", "a\nb\n");
        let mut before = record(copy.path()).unwrap();
        for (name, text, counts) in [
            ("elm-embedded/src/link/mod.rs", "a\r\nb\r\n", false),
            ("elm-embedded/src/link/mod.rs.orig", "c", false),
            ("elm-embedded/src/link/mod.rs", "a\nc\n", true),
            ("boards/stm32f405/memory.x", "", true),
            ("boards/Cargo.lock", "newer", true),
            (&format!("{FOLDER}/stm32f405.bin"), "other", true),
        ] {
            write(name, text);
            let after = record(copy.path()).unwrap();
            assert_eq!(after != before, counts, "{name}");
            before = after;
        }
    }
}
