//! Drivers and vehicles.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Id, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, "/admin/fleet/drivers", "fleet.create_driver", create_driver);
    api.list("/admin/fleet/drivers", "fleet.list_drivers", list_drivers);
    api.route(Method::PUT, "/admin/fleet/drivers/{driverId}", "fleet.update_driver", update_driver);
    api.route(Method::POST, "/admin/fleet/vehicles", "fleet.create_vehicle", create_vehicle);
    api.list("/admin/fleet/vehicles", "fleet.list_vehicles", list_vehicles);
    api.route(Method::PUT, "/admin/fleet/vehicles/{vehicleId}", "fleet.update_vehicle", update_vehicle);
}

#[derive(Deserialize, ToSchema)]
struct CreateDriverIn {
    name: Text,
    phone: Text,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateDriverOut {
    driver_id: Id,
}

async fn create_driver(call: Call, (): (), input: CreateDriverIn) -> Reply<CreateDriverOut> {
    call.arg(input.name).arg(input.phone).run().await
}

#[derive(Deserialize, ToSchema)]
struct UpdateDriverIn {
    name: Option<Text>,
    phone: Option<Text>,
    /// False takes the driver out of service.
    active: Option<bool>,
}

async fn update_driver(call: Call, driver: Id, input: UpdateDriverIn) -> Reply<()> {
    call.arg(driver).arg(input.name).arg(input.phone).arg(input.active).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListRosterIn {
    /// Part of a name, a phone number or a plate.
    keyword: Option<Text>,
    active: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DriverOut {
    driver_id: Id,
    name: String,
    phone: String,
    active: bool,
    version: String,
}

async fn list_drivers(call: Call, (): (), input: ListRosterIn) -> Reply<Page<DriverOut>> {
    call.arg(input.keyword).arg(input.active).run().await
}

#[derive(Deserialize, ToSchema)]
struct CreateVehicleIn {
    plate: Text,
    seats: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateVehicleOut {
    vehicle_id: Id,
}

async fn create_vehicle(call: Call, (): (), input: CreateVehicleIn) -> Reply<CreateVehicleOut> {
    call.arg(input.plate).arg(input.seats).run().await
}

#[derive(Deserialize, ToSchema)]
struct UpdateVehicleIn {
    plate: Option<Text>,
    seats: Option<i32>,
    /// False takes the vehicle out of service.
    active: Option<bool>,
}

async fn update_vehicle(call: Call, vehicle: Id, input: UpdateVehicleIn) -> Reply<()> {
    call.arg(vehicle).arg(input.plate).arg(input.seats).arg(input.active).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct VehicleOut {
    vehicle_id: Id,
    plate: String,
    seats: i32,
    active: bool,
    version: String,
}

async fn list_vehicles(call: Call, (): (), input: ListRosterIn) -> Reply<Page<VehicleOut>> {
    call.arg(input.keyword).arg(input.active).run().await
}
