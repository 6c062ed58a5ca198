//! A scratch folder in which to run the `celm` binary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const CELM: &str = env!("CARGO_BIN_EXE_celm");

/// A quick fit with one constraint, for the data of [`Folder::with_ramp`].
pub const RAMP_SPEC: &str = "data = 'ramp.csv'\ninputs = ['x']\noutputs = ['y']\n\
    constraints = ['d(y, x) >= 0.5']\n[model]\nneurons = 20\nkeep = 4\nrefine = false\n";

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `spec.toml` and `ramp.csv`, where y = x + x² on 0 to 1, in no order.
    pub fn with_ramp() -> Self {
        let folder = Self::new();
        let xs = (0..101).map(|step| f64::from(step * 37 % 101) / 100.0);
        folder.write(
            "ramp.csv",
            "x,y\n".to_owned()
                + &xs
                    .map(|x| format!("{x},{}\n", x + x * x))
                    .collect::<String>(),
        );
        folder.write("spec.toml", RAMP_SPEC);
        folder
    }

    /// Also with `out/model.celm` and `out/report.html`.
    pub fn trained() -> Self {
        let folder = Self::with_ramp();
        folder.run("celm train spec.toml").exits(0);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// The name and the bytes of each file in a subfolder.
    pub fn files(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = std::fs::read_dir(self.path(name))
            .unwrap()
            .map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.file_name().into_string().unwrap(),
                    std::fs::read(entry.path()).unwrap(),
                )
            })
            .collect()
    }

    /// A shell in this folder, with `celm` on its path, as if no Cargo had started it.
    pub fn shell(&self, script: &str) -> Command {
        let binaries = Path::new(CELM).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env_clear();
        shell.env(
            "PATH",
            format!("{binaries}:{}", std::env::var("PATH").unwrap()),
        );
        shell
    }

    pub fn run(&self, script: &str) -> Run {
        self.shell(script).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Self {
        for part in parts {
            assert!(
                self.stdout.contains(part),
                "no {part:?} in:\n{}",
                self.stdout
            );
        }
        self
    }

    #[track_caller]
    pub fn remarks(self, part: &str) -> Self {
        assert!(
            self.stderr.contains(part),
            "no {part:?} in:\n{}",
            self.stderr
        );
        self
    }

    /// Bad input: status 2, the cause on stderr, and no result.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.stdout, "");
        self.exits(2).remarks(cause)
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
