//! Decides the fate of each row of a file, in order: runs, gaps, and the rules of `[rows]`.

use super::Selection;
use super::block::Regrouper;
use super::filter::Value;
use super::labels::{Labels, NO_LABEL};
use super::layout::Layout;
use super::parsed::{EMPTY, Parsed};
use super::rules::Rule;
use super::settled::Window;
use super::tally::Tally;
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Used,
    Removed(Rule),
    Unreadable,
}

pub(super) struct Sieve<'a> {
    layout: &'a Layout,
    selection: &'a Selection,
    has_rules: bool,
    /// The hash of each comparison's text.
    texts: Vec<u64>,
    /// `None` before the file's first row.
    run: Option<Run>,
    pub tally: Tally,
}

/// All that is remembered from row to row, so that no rule reaches into another run.
struct Run {
    label: u64,
    is_counted: bool,
    /// The last filled cell of each column. A code for no reading is repeated like any other, so
    /// that the last good reading does not stand in for a whole dropout.
    values: Vec<f64>,
    labels: Vec<u64>,
    windows: Vec<Window>,
}

impl<'a> Sieve<'a> {
    pub fn new(layout: &'a Layout, selection: &'a Selection) -> Self {
        let rules = &selection.rules;
        let texts = rules.keep.0.iter().map(|each| match &each.value {
            Value::Text(text) => Labels::new(layout.spelling).hash(text.as_bytes()),
            Value::Number(_) => NO_LABEL,
        });
        Self {
            layout,
            selection,
            has_rules: Rule::ALL.into_iter().any(|rule| rules.has(rule)),
            texts: texts.collect(),
            run: None,
            tally: Tally::new(selection.columns.len()),
        }
    }

    /// Counts the lines of `chunk`, which starts on `first_line`, and adds its rows to `blocks`.
    pub fn sift(&mut self, mut chunk: Parsed, first_line: u64, blocks: &mut Regrouper) {
        let (layout, selection) = (self.layout, self.selection);
        let in_file = |line: u32| first_line + u64::from(line);
        for &(line, what) in &chunk.ignored {
            self.tally.ignore(what, in_file(line));
        }
        self.tally.unended = chunk.unended.map(in_file);
        self.tally.doubtful = self.tally.doubtful.or(chunk.doubtful.map(in_file));

        let (width, label_count) = (selection.columns.len(), layout.labels.len());
        // In most chunks every row is used as it stands, and they can all be copied at once.
        let is_plain = !self.has_rules && label_count == 0 && layout.columns.len() == width;
        let is_whole = || (chunk.values.iter()).fold(true, |all, value| all & value.is_finite());
        if is_plain && !chunk.values.is_empty() && is_whole() {
            self.follow_runs(NO_LABEL, blocks);
            let lines: Vec<u64> = chunk.row_lines.into_iter().map(in_file).collect();
            for (values, &line) in chunk.values.chunks_exact(width).zip(&lines) {
                self.count(values, line);
            }
            return blocks.push_all(&chunk.values, &lines);
        }
        let mut faults = chunk.faults.into_iter().peekable();
        let rows = chunk.values.chunks_exact_mut(layout.columns.len());
        for (index, (values, &line)) in rows.zip(&chunk.row_lines).enumerate() {
            let labels = &mut chunk.labels[index * label_count..][..label_count];
            let (fault, line) = (faults.next_if(|fault| fault.line == line), in_file(line));
            self.follow_runs(layout.run.map_or(NO_LABEL, |slot| labels[slot]), blocks);
            let fate = match &fault {
                Some(fault) if fault.is_whole => Fate::Unreadable,
                _ if self.has_rules => self.apply_rules(values, labels, fault.is_some()),
                _ if values.iter().all(|value| value.is_finite())
                    && !self.is_unlabelled(labels) =>
                {
                    Fate::Used
                }
                _ => Fate::Unreadable,
            };
            match (fate, fault) {
                (Fate::Used, _) => self.count(&values[..width], line),
                (Fate::Removed(rule), _) => self.tally.removed[rule as usize] += 1,
                (Fate::Unreadable, Some(fault)) => self.tally.skip(line, || fault.reason),
                (Fate::Unreadable, None) => self.skip_gap(values, labels, line),
            }
            if fate != Fate::Used {
                if !selection.keep_left_out && !selection.keep_unreadable {
                    continue;
                }
                let is_blanked = |value: &&mut f64| !selection.keep_left_out || !value.is_finite();
                (values.iter_mut().filter(is_blanked)).for_each(|value| *value = f64::NAN);
            }
            let group = layout.group.map(|slot| labels[slot]);
            blocks.push(&values[..width], group, line, fate != Fate::Used);
        }
    }

    /// A row whose run cannot be read stays in the run of the row before.
    #[inline]
    fn follow_runs(&mut self, label: u64, blocks: &mut Regrouper) {
        match &mut self.run {
            Some(run) if label == NO_LABEL || label == run.label => {}
            Some(run) if run.label == NO_LABEL => run.label = label,
            run => {
                blocks.start_run();
                *run = Some(Run {
                    label,
                    is_counted: false,
                    values: vec![EMPTY; self.layout.columns.len()],
                    labels: vec![NO_LABEL; self.layout.labels.len()],
                    windows: vec![Window::default(); self.selection.rules.settled.len()],
                });
            }
        }
    }

    fn is_unlabelled(&self, labels: &[u64]) -> bool {
        let is_empty = |slot: usize| labels[slot] == NO_LABEL;
        self.layout.group.is_some_and(is_empty) || self.layout.run.is_some_and(is_empty)
    }

    /// Fills the row's gaps and turns its codes into NaN, whatever its fate.
    fn apply_rules(&mut self, values: &mut [f64], labels: &mut [u64], has_fault: bool) -> Fate {
        let rules = &self.selection.rules;
        let (compared, watched) = self.layout.tested.split_at(self.texts.len());
        let (mut has_code, mut is_settled) = (false, true);
        if let Some(run) = &mut self.run {
            if rules.fill {
                for (value, last) in values.iter_mut().zip(&mut run.values) {
                    if *value == EMPTY {
                        let is_reading = last.is_finite() && !rules.missing.contains(last);
                        self.tally.filled_cells += u64::from(is_reading);
                        *value = *last;
                    }
                    *last = if value.is_nan() { EMPTY } else { *value };
                }
                for (label, last) in labels.iter_mut().zip(&mut run.labels) {
                    *last = if *label == NO_LABEL { *last } else { *label };
                    *label = *last;
                }
            }
            for value in values.iter_mut().filter(|at| rules.missing.contains(at)) {
                (*value, has_code) = (f64::NAN, true);
            }
            for ((window, test), &slot) in run.windows.iter_mut().zip(&rules.settled).zip(watched) {
                is_settled &= values[slot].is_finite() && window.add(values[slot], test);
            }
        }
        // A comparison with no reading to go by decides nothing.
        let mut comparisons = rules.keep.0.iter().zip(&self.texts).zip(compared);
        let is_refused = comparisons.any(|((each, &text), &slot)| {
            let order = match each.value {
                Value::Number(_) if !values[slot].is_finite() => None,
                Value::Number(number) => values[slot].partial_cmp(&number),
                Value::Text(_) if labels[slot] == text => Some(Ordering::Equal),
                Value::Text(_) => Some(Ordering::Less),
            };
            order.is_some_and(|order| !each.allowed.contains(&order))
        });
        let has_gap = values.contains(&EMPTY) || self.is_unlabelled(labels);
        // What the user does not want need not be readable.
        match () {
            () if is_refused => Fate::Removed(Rule::Keep),
            () if has_code => Fate::Removed(Rule::Missing),
            () if has_fault || (has_gap && !rules.fill) => Fate::Unreadable,
            () if has_gap => Fate::Removed(Rule::Fill),
            () if !is_settled => Fate::Removed(Rule::Settled),
            () => Fate::Used,
        }
    }

    #[inline]
    fn count(&mut self, values: &[f64], line: u64) {
        self.tally.measure(values, line);
        if let Some(run) = self.run.as_mut().filter(|run| !run.is_counted) {
            run.is_counted = true;
            self.tally.runs += 1;
        }
    }

    fn skip_gap(&mut self, values: &[f64], labels: &[u64], line: u64) {
        let (layout, empty) = (self.layout, values.iter().position(|&value| value == EMPTY));
        self.tally.gaps += u64::from(empty.is_some());
        self.tally.skip(line, || match (empty, layout.group) {
            (Some(slot), _) => format!("`{}` is empty", layout.columns[slot].name),
            (_, Some(slot)) if labels[slot] == NO_LABEL => "its group is empty".into(),
            _ => "its run is empty".into(),
        });
    }
}
