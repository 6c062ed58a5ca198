//! Specs, and rig files, which are TOML too.

use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use elm_host_trainer::example;
use elm_host_trainer::spec::{Keep, Spec};

/// A spec is refused with its name, or is within every limit.
pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let is_rig = RigFile::parse(&text).is_ok();
    let spec = match Spec::parse(&text, "") {
        Ok(spec) => spec,
        Err(error) => {
            assert!(error.to_string().starts_with("spec:"), "{error}");
            return is_rig;
        }
    };
    assert!((1..=12).contains(&spec.inputs.len()) && (1..=12).contains(&spec.outputs.len()));
    assert!(spec.inputs.iter().all(|name| !spec.outputs.contains(name)));
    assert!((1..=4096).contains(&spec.model.neurons) && spec.constraints.len() <= 256);
    assert!(
        !matches!(spec.model.keep, Keep::Count(keep) if keep == 0 || keep > spec.model.neurons)
    );
    assert_eq!(spec.domain.len(), spec.inputs.len());
    assert!(
        spec.domain
            .iter()
            .flatten()
            .all(|[low, high]| low < high && (high - low).is_finite())
    );
    true
}

/// Between them they use every key.
pub fn seeds() -> Vec<Vec<u8>> {
    let settings = "inputs = ['x']\noutputs = ['y']\ngroup = 'run'\nconstraints = ['convex(y, x)']\n\
        columns = { x = '#1' }\n\
        [model]\nneurons = 0x20\nkeep = 32\nrefine = false\nridge = 1e-5\nseed = 3\n\
        activation = 'micromath'\nmethod = 'paper'\nsolver = 'qp'\n\
        [paper]\nbip_mean = 0.3\nsamples_per_round = 2\nrejection_trials = 1e3\nsampling = 'random'\n\
        [proof]\ntolerance = 0.1\ntime_limit_s = 5\n\
        [csv]\nseparator = ';'\ndecimal = ','\nencoding = 'gbk'\nheader_line = 2\n\
        unnamed_column = 'first'\nmax_skipped = 0.5\n";
    [example::SPEC, settings, RIG_TEMPLATE]
        .map(Vec::from)
        .into()
}
