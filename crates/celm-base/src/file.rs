//! Writing files so that no failure leaves half of one, or loses the one before.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

/// Replaces `path` with `bytes` in one step, creating its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let staged = stage(path, bytes);
    let written = staged.and_then(|staged| fs::rename(&staged, path));
    written.map_err(cannot_write(path))
}

/// Replaces a file and its description, which share a folder, or on an error neither.
///
/// The description is absent while the file changes, so not even a crash leaves it beside a file
/// that it does not describe. Writers to one folder take turns.
pub fn write_described(
    (file, bytes): (&Path, &[u8]),
    (description, text): (&Path, &[u8]),
) -> Result<()> {
    let new_file = stage(file, bytes).map_err(cannot_write(file))?;
    let new_description = stage(description, text).map_err(cannot_write(description))?;
    let _turn = lock(folder_of(file)).map_err(cannot_write(file))?;
    let backup = |path| {
        let copy = if_present(fs::read(path)).map_err(cannot_write(path))?;
        let copy = copy.map(|bytes| stage(path, &bytes)).transpose();
        copy.map_err(cannot_write(path))
    };
    let (old_file, old_description) = (backup(file)?, backup(description)?);
    let put = |staged: Option<&NamedTempFile>, path| match staged {
        Some(staged) => fs::rename(staged, path).map_err(cannot_write(path)),
        None => if_present(fs::remove_file(path))
            .map(drop)
            .map_err(cannot_write(path)),
    };
    put(None, description)?;
    put(Some(&new_file), file).or_else(|error| {
        put(old_description.as_ref(), description)?;
        Err(error)
    })?;
    put(Some(&new_description), description).or_else(|error| {
        put(old_file.as_ref(), file)?;
        put(old_description.as_ref(), description)?;
        Err(error)
    })
}

/// Finds out whether `path` could be written, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    let check = || {
        if path.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        // Missing folders would be made in the nearest one that exists.
        let mut folder = folder_of(path);
        while if_present(folder.symlink_metadata())?.is_none() && folder != folder_of(folder) {
            folder = folder_of(folder);
        }
        tempfile::tempfile_in(folder).map(drop)
    };
    check().map_err(cannot_write(path))
}

/// A temporary file beside `path`, which is removed unless it has been renamed.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    // Unlike `tempfile`'s own, this file gets the usual permissions.
    let mut file = Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Waits for other writers. The system lifts the lock when its holder ends, however it ends.
fn lock(folder: &Path) -> io::Result<File> {
    // Windows and NFS lock only files.
    let locked = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    locked.or_else(|_| {
        let file = File::create(folder.join(".lock"))?;
        // A file system with no locks at all must still be writable.
        let _ = file.lock();
        Ok(file)
    })
}

fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io("write", path, &cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_that_race_never_part_a_file_from_its_description() {
        let folder = tempfile::tempdir().unwrap();
        let [file, description] = ["file", "description"].map(|name| folder.path().join(name));
        let (file, description) = (file.as_path(), description.as_path());
        std::thread::scope(|scope| {
            let write = |writer: u8| {
                scope.spawn(move || {
                    for round in 0..30 {
                        let bytes = [writer, round];
                        write_described((file, &bytes), (description, &bytes)).unwrap();
                    }
                })
            };
            let writers = [0, 1, 2, 3].map(write);
            while !writers.iter().all(|writer| writer.is_finished()) {
                // A description that is the same before and after was there all along.
                if let [Ok(before), Ok(bytes), Ok(after)] =
                    [description, file, description].map(fs::read)
                {
                    assert!(before != after || before == bytes, "{before:?} {bytes:?}");
                }
            }
        });
        assert_eq!(fs::read(file).unwrap(), fs::read(description).unwrap());
    }

    #[test]
    fn a_failure_on_either_file_changes_neither() {
        for [blocked, other] in [["file", "description"], ["description", "file"]] {
            let folder = tempfile::tempdir().unwrap();
            let path = |name| folder.path().join(name);
            fs::create_dir(path(blocked)).unwrap();
            fs::write(path(other), "old").unwrap();
            let written = write_described((&path("file"), b"new"), (&path("description"), b"new"));
            assert!(written.unwrap_err().to_string().contains(blocked));
            assert_eq!(fs::read(path(other)).unwrap(), b"old");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }
}
