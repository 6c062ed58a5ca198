//! The controller, its link and its host commands, against mock pins and the simulated segment.

mod alarms;
mod bench;
mod commands;
mod control;
mod kinds;
mod link;
mod models;
mod rig;
mod slots;
mod stop;
mod trips;
mod upload;
mod valves;
