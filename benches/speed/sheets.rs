//! The sheets job.

use crate::rig::Rig;

pub async fn run(_rig: &Rig) {}
