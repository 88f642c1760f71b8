//! Drivers and vehicles.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::http::{Api, Id, Text};

pub fn routes(api: &mut Api) {
    api.post::<CreateDriverIn, CreateDriverOut>("/admin/fleet/drivers", "fleet.create_driver");
    api.list::<ListRosterIn, DriverOut>("/admin/fleet/drivers", "fleet.list_drivers");
    api.put::<UpdateDriverIn, ()>("/admin/fleet/drivers/{driverId}", "fleet.update_driver");
    api.post::<CreateVehicleIn, CreateVehicleOut>("/admin/fleet/vehicles", "fleet.create_vehicle");
    api.list::<ListRosterIn, VehicleOut>("/admin/fleet/vehicles", "fleet.list_vehicles");
    api.put::<UpdateVehicleIn, ()>("/admin/fleet/vehicles/{vehicleId}", "fleet.update_vehicle");
}

#[derive(Deserialize, ToSchema, Fields!)]
struct CreateDriverIn {
    name: Text,
    phone: Text,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateDriverOut {
    pub driver_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct UpdateDriverIn {
    name: Option<Text>,
    phone: Option<Text>,
    /// False takes the driver out of service.
    active: Option<bool>,
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct ListRosterIn {
    /// Part of a name, a phone number or a plate.
    keyword: Option<Text>,
    active: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriverOut {
    pub driver_id: Id,
    pub name: String,
    pub phone: String,
    pub active: bool,
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct CreateVehicleIn {
    plate: Text,
    seats: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateVehicleOut {
    pub vehicle_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct UpdateVehicleIn {
    plate: Option<Text>,
    seats: Option<i32>,
    /// False takes the vehicle out of service.
    active: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VehicleOut {
    pub vehicle_id: Id,
    pub plate: String,
    pub seats: i32,
    pub active: bool,
    pub version: String,
}
