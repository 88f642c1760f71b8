//! Accounts' and settings' statuses and choices.

use crate::http::choices;

choices! {
    pub enum Role {
        SuperAdmin = "SUPER_ADMIN",
        HouseCoordinator = "HOUSE_COORDINATOR",
        HouseLead = "HOUSE_LEAD",
        OrderEntry = "ORDER_ENTRY",
        VehicleManager = "VEHICLE_MANAGER",
        RevenueManager = "REVENUE_MANAGER",
        Finance = "FINANCE",
    }

    pub enum SettingKind {
        Duration = "duration",
        Integer = "integer",
        Boolean = "boolean",
        TimeZone = "time_zone",
        Url = "url",
        Text = "text",
    }

    pub enum SetupStep {
        Address = "address",
        Company = "company",
        Phone = "phone",
        Staff = "staff",
        Hotels = "hotels",
        Alerts = "alerts",
        Sms = "sms",
        Payment = "payment",
        Backups = "backups",
    }

    pub enum SetupState { Done = "DONE", Left = "LEFT", Skipped = "SKIPPED" }
}
