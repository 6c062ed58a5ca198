//! The controller, its link and its host commands, against mock pins and the simulated segment.

mod alarms;
mod bench;
mod commands;
mod control;
mod link;
mod models;
mod rig;
mod stop;
mod trips;
mod valves;
