//! The outbox's statuses and choices.

use crate::http::choices;

choices! {
    pub enum AnomalyStatus { Open = "OPEN", Resolved = "RESOLVED" }

    pub enum AnomalyFilter { Open = "OPEN", Resolved = "RESOLVED", All = "ALL" }

    pub enum Severity { Critical = "CRITICAL", Warning = "WARNING", Hygiene = "HYGIENE" }

    pub enum Tier { Replay = "REPLAY", Alert = "ALERT", Manual = "MANUAL" }

    pub enum AttemptStep {
        Send = "SEND",
        LateReply = "LATE_REPLY",
        LookUp = "LOOK_UP",
        Callback = "CALLBACK",
        Person = "PERSON",
    }

    pub enum EventStatus {
        Pending = "PENDING",
        Processing = "PROCESSING",
        Success = "SUCCESS",
        Quarantined = "QUARANTINED",
    }

    pub enum EventOutcome { Accepted = "ACCEPTED", Refused = "REFUSED", NotSent = "NOT_SENT", Unknown = "UNKNOWN" }

    /// What became of a payment or a refund that the partner accepted.
    pub enum EventCompletion {
        Awaited = "AWAITED",
        Completed = "COMPLETED",
        Aborted = "ABORTED",
        Disputed = "DISPUTED",
    }

    pub enum BackupKind { Daily = "DAILY", Manual = "MANUAL" }
}
