//! A NUCLEO's ST-LINK is a USB drive too, and flashes a `.bin` that is copied onto it.

use super::Flashed;
use crate::device_error;
use celm_base::error::{Error, Result};
use celm_base::text::excerpt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) const PATIENCE: Duration = Duration::from_secs(15);
/// Every ST-LINK's drive has this file.
const DETAILS: &str = "DETAILS.TXT";
/// The ST-LINK says in this file why it did not flash.
const FAILURE: &str = "FAIL.TXT";
const IMAGE: &str = "celm.bin";

/// The folders at which the system may have mounted a USB drive.
pub(super) fn mount_points() -> Vec<PathBuf> {
    if cfg!(windows) {
        return ('D'..='Z')
            .map(|letter| format!("{letter}:\\").into())
            .collect();
    }
    let user = std::env::var_os("USER").unwrap_or_default();
    let parents = ["/Volumes", "/media", "/run/media"].map(Path::new);
    let parents = parents
        .into_iter()
        .flat_map(|parent| [parent.to_owned(), parent.join(&user)]);
    let entries = parents
        .filter_map(|parent| parent.read_dir().ok())
        .flatten();
    entries.flatten().map(|entry| entry.path()).collect()
}

/// The one of `folders` that is the drive of a NUCLEO-F446RE, if any is.
pub(super) fn the_only(mut folders: Vec<PathBuf>) -> Result<Option<PathBuf>> {
    // The label is NODE_F446RE or NOD_F446RE. A drive letter hides it, but the page has the board's code.
    folders.retain(|folder| {
        let label = folder.file_name().unwrap_or_default().to_string_lossy();
        let page = || std::fs::read_to_string(folder.join("MBED.HTM")).unwrap_or_default();
        folder.join(DETAILS).exists() && (label.contains("F446RE") || page().contains("code=0777"))
    });
    folders.sort();
    folders.dedup();
    if folders.len() > 1 {
        let names: Vec<_> = folders
            .iter()
            .map(|folder| folder.to_string_lossy())
            .collect();
        return Err(device_error(format!(
            "there are several NUCLEO drives: {}\nhelp: name one with --drive",
            names.join(", ")
        )));
    }
    Ok(folders.pop())
}

/// When it is done, the ST-LINK mounts its drive anew, without the file.
pub(super) fn copy(image: &[u8], drive: PathBuf, patience: Duration) -> Result<Flashed> {
    let (file, is_mounted) = (drive.join(IMAGE), || drive.join(DETAILS).exists());
    if !is_mounted() {
        let message = format!("this is not an ST-LINK's drive, as it has no {DETAILS}");
        return Err(device_error(message).at(drive.display()));
    }
    // No temporary file: the ST-LINK reads the blocks as they come.
    let written = std::fs::File::create(&file).and_then(|mut file| {
        file.write_all(image)?;
        // The drive may be gone before this returns.
        let _ = file.sync_all();
        Ok(())
    });
    written.map_err(|cause| Error::io("write", &file, &cause))?;
    let give_up = Instant::now() + patience;
    while file.exists() || !is_mounted() {
        if Instant::now() > give_up {
            return Ok(Flashed::Unconfirmed(drive));
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    match std::fs::read(drive.join(FAILURE)) {
        Ok(cause) => {
            let cause = excerpt(String::from_utf8_lossy(&cause).trim());
            Err(device_error(format!("the ST-LINK did not flash: {cause}")).at(drive.display()))
        }
        Err(_) => Ok(Flashed::ByDrive(drive)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make(parent: &Path, label: &str, files: &[(&str, &str)]) -> PathBuf {
        let drive = parent.join(label);
        std::fs::create_dir(&drive).unwrap();
        for (name, text) in files {
            std::fs::write(drive.join(name), text).unwrap();
        }
        drive
    }

    #[test]
    fn only_the_drive_of_this_very_board_is_found() {
        let parent = tempfile::tempdir().unwrap();
        let make = |label, files| make(parent.path(), label, files);
        let stick = make("F446RE-notes", &[]);
        let other = make("NODE_F401RE", &[(DETAILS, ""), ("MBED.HTM", "?code=0720")]);
        let labelled = make("NOD_F446RE", &[(DETAILS, "")]);
        let lettered = make("E", &[(DETAILS, ""), ("MBED.HTM", "?code=0777")]);
        assert_eq!(the_only(vec![stick.clone(), other.clone()]).unwrap(), None);
        for drive in [&labelled, &lettered] {
            let all = vec![drive.clone(), stick.clone(), other.clone(), drive.clone()];
            assert_eq!(the_only(all).unwrap().as_ref(), Some(drive));
        }
        let error = the_only(vec![labelled, lettered]).unwrap_err();
        assert!(error.to_string().contains("--drive"));
    }

    #[test]
    fn a_copy_counts_as_flashed_only_once_the_drive_has_taken_it() {
        let parent = tempfile::tempdir().unwrap();
        let stick = make(parent.path(), "stick", &[]);
        assert!(copy(b"image", stick.clone(), Duration::ZERO).is_err());
        assert!(!stick.join(IMAGE).exists());

        let drive = make(parent.path(), "drive", &[(DETAILS, "")]);
        let unconfirmed = copy(b"image", drive.clone(), Duration::ZERO);
        assert_eq!(unconfirmed.unwrap(), Flashed::Unconfirmed(drive.clone()));
        std::fs::write(drive.join(FAILURE), "SWD ERROR\r\n").unwrap();
        let error = std::thread::scope(|scope| {
            let copying = scope.spawn(|| copy(b"other", drive.clone(), 20 * PATIENCE));
            while std::fs::read(drive.join(IMAGE)).unwrap() != b"other" {}
            std::fs::remove_file(drive.join(IMAGE)).unwrap();
            copying.join().unwrap().unwrap_err()
        });
        assert!(error.to_string().ends_with("did not flash: SWD ERROR"));
    }
}
