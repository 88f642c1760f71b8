use super::*;

const DRIVERS: &str = "/admin/fleet/drivers";
const VEHICLES: &str = "/admin/fleet/vehicles";

#[tokio::test]
async fn a_driver_or_a_plate_is_entered_once_however_it_is_typed() {
    let app = App::start().await;
    let manager = app.user("fleet").await;
    let driver = |phone: &str| manager.post(DRIVERS, json!({"name": "示例司机甲", "phone": phone}));
    let vehicle = |plate: &str| manager.post(VEHICLES, json!({"plate": plate, "seats": 7}));

    driver("+86 138-0000-0001").await.ok();
    driver("\u{ff11}\u{ff13}800000001").await.refused(811003);
    driver("1380000").await.refused_for("phone");
    vehicle("云p·a1234").await.ok();
    vehicle("云P A1234").await.refused(811004);
    vehicle(" ").await.refused_for("plate");
    manager.post(VEHICLES, json!({"plate": "云P1", "seats": 0})).await.refused_for("seats");

    let second = id(&driver("13800000002").await.ok()["driverId"]);
    manager.put(&format!("{DRIVERS}/{second}"), json!({"phone": "13800000001"})).await.refused(811003);
    let second = id(&vehicle("云PB1234").await.ok()["vehicleId"]);
    manager.put(&format!("{VEHICLES}/{second}"), json!({"plate": "云PA1234"})).await.refused(811004);
    manager.put(&format!("{VEHICLES}/{second}"), json!({"seats": 19})).await.ok();
    manager.put(&format!("{DRIVERS}/404"), json!({})).await.refused(100001);
    manager.put(&format!("{VEHICLES}/404"), json!({})).await.refused(100001);

    let found = manager.get(&format!("{DRIVERS}?keyword=0001")).await.ok();
    assert_eq!(found["total"], 1);
    assert_has(&found["records"][0], json!({"name": "示例司机甲", "phone": "13800000001", "active": true}));
    let found = manager.get(&format!("{VEHICLES}?page=2&pageSize=1")).await.ok();
    assert_has(&found["records"][0], json!({"plate": "云PB1234", "seats": 19}));
}

#[tokio::test]
async fn a_crew_leaves_service_only_when_free_and_is_then_not_held() {
    let fleet = Fleet::start().await;
    let hold = fleet.hold().await;
    let paths = [format!("{DRIVERS}/{}", hold.crew.driver), format!("{VEHICLES}/{}", hold.crew.vehicle)];
    for path in &paths {
        fleet.manager.put(path, json!({"active": false})).await.refused(811006);
    }
    hold.cancel().await.ok();
    for path in &paths {
        fleet.manager.put(path, json!({"active": false})).await.ok();
        fleet.manager.post(HOLD, hold.crew.trip(1, 3)).await.refused(811005);
        assert_eq!(
            fleet.manager.get(&format!("{}?active=true", path.rsplit_once('/').unwrap().0)).await.ok()["total"],
            0
        );
        fleet.manager.put(path, json!({"active": true})).await.ok();
    }
    fleet.manager.post(HOLD, hold.crew.trip(1, 3)).await.ok();
}
