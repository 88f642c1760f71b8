//! The console job.

use crate::rig::Rig;

pub async fn run(_rig: &Rig) {}
