//! Seeded random commands against a small model that shares nothing with the product.
//! After each one the codes, the rows and the stock must agree, and the invariants hold.

mod rules;

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::desk::{DOUBLE, Desk, INN, Requirement, Room, TWIN, with};
use crate::support::id;
use rules::{Command, Item, Model, ROOMS_A_NIGHT};

const ROOMS: [Room; 3] = [TWIN, DOUBLE, INN];
const REQUIREMENTS: usize = 3;
const STEPS: usize = 500;

fn random_item(rng: &mut Rng) -> Item {
    let day = if rng.u8(..25) == 0 { 4 } else { rng.i32(1..=3) };
    Item { day, room: rng.usize(..ROOMS.len()), count: rng.i32(1..=3), deducts: rng.u8(..5) > 0 }
}

fn random_command(rng: &mut Rng, model: &Model, requirement: usize) -> Command {
    let rows = &model.requirements[requirement].rows;
    let some_row = |rng: &mut Rng| rng.choice(rows).map_or(0, |row| row.id);
    match rng.u8(..100) {
        0..30 => Command::Submit((0..rng.u8(1..=3)).map(|_| random_item(rng)).collect(), rng.u8(..4) == 0),
        30..48 => Command::Confirm(rng.i32(1..=3), rng.bool().then(|| some_row(rng))),
        48..66 => Command::Move(some_row(rng), random_item(rng)),
        66..70 => Command::Clear(None),
        70..76 => Command::Clear(Some(rng.i32(1..=4))),
        76..82 => Command::Transfer(rng.usize(..2)),
        82..88 => Command::Release,
        88..99 => Command::Claim,
        _ => Command::Cancel,
    }
}

fn item_json(item: &Item, replaces: bool) -> Value {
    let fields = json!({"deductInventory": item.deducts, "replaceReason": replaces.then_some("换")});
    with(ROOMS[item.room].on(item.day, item.count), fields)
}

/// The code, and the ids that a submit gave its items.
async fn send(desk: &Desk, requirement: &Requirement, command: &Command) -> (i64, Vec<i64>) {
    let answer = match command {
        Command::Submit(items, replaces) => {
            requirement.submit(&items.iter().map(|item| item_json(item, *replaces)).collect::<Vec<_>>()).await
        }
        Command::Confirm(day, kept) => requirement.confirm_only(*day, kept.as_slice()).await,
        Command::Move(row, item) => requirement.move_row(*row, item_json(item, false)).await,
        Command::Clear(None) => requirement.clear().await,
        Command::Clear(Some(day)) => requirement.clear_day(*day).await,
        Command::Transfer(to) => requirement.transfer([desk.owner.id, desk.colleague.id][*to], None).await,
        Command::Release => requirement.release().await,
        Command::Claim => requirement.claim().await,
        Command::Cancel => requirement.by(&desk.entry).cancel_order().await,
    };
    let items = answer.data["items"].as_array().into_iter().flatten();
    (answer.code, items.map(|item| id(&item["assignmentId"])).collect())
}

async fn assert_agreement(desk: &Desk, model: &Model, context: &str) {
    let mut rows: Vec<_> = model.requirements.iter().flat_map(|requirement| &requirement.rows).collect();
    rows.sort_by_key(|row| row.id);
    let expected = rows.iter().map(|row| {
        let Item { day, room, count, deducts } = row.item;
        json!({"row": [row.id, day, ROOMS[room].room_type, count, deducts, row.confirmed]})
    });
    let live =
        "select jsonb_build_array(id, day_number, room_type_id, room_count, deduct_inventory, status = 'CONFIRMED')
        as row from house.assignment where deleted_at is null order by id";
    assert_eq!(desk.sql.rows(live).await, expected.collect::<Vec<_>>(), "{context}");

    let nights = (0..ROOMS.len()).flat_map(|room| (1..=3).map(move |day| (room, day)));
    let held = format!(
        "select array_agg(held order by room_type_id, night) from stock.calendar
         where room_type_id <= 3 and night between '{}' and '{}'",
        desk.date(1),
        desk.date(3)
    );
    let expected: Vec<i32> = nights.map(|(room, day)| model.held(room, day)).collect();
    assert_eq!(desk.sql.value::<Vec<i32>>(&held).await, expected, "{context}");
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn random_commands_agree_with_the_model() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut rng, desk) = (Rng::with_seed(seed), Desk::start().await);
    desk.sql
        .corrupt(&format!(
            "delete from stock.calendar where night not between '{}' and '{}'",
            desk.date(1),
            desk.date(4)
        ))
        .await;
    for room in ROOMS {
        let nights = json!({"from": desk.date(1), "to": desk.date(3), "total": ROOMS_A_NIGHT});
        desk.admin.put(&room.calendar_path(), nights).await.ok();
    }
    let (mut model, mut requirements, mut codes) = (Model::default(), Vec::new(), BTreeSet::new());

    for step in 0..STEPS {
        while model.requirements.iter().filter(|requirement| !requirement.cancelled).count() < REQUIREMENTS {
            requirements.push(desk.pooled().await);
            model.requirements.push(Default::default());
        }
        let open = (0..requirements.len()).filter(|n| !model.requirements[*n].cancelled || rng.u8(..10) == 0);
        let open: Vec<usize> = open.collect();
        let target = rng.choice(open).unwrap();
        let actor = model.requirements[target].owner.filter(|_| rng.u8(..10) > 0).unwrap_or_else(|| rng.usize(..2));
        let command = random_command(&mut rng, &model, target);
        let context = format!("seed {seed}, step {step}: coordinator {actor}, requirement {target}, {command:?}");

        let requirement = requirements[target].by([&desk.owner, &desk.colleague][actor]);
        let (code, ids) = send(&desk, &requirement, &command).await;
        assert_eq!(code, model.apply(actor, target, &command, &ids), "{context}");
        assert_agreement(&desk, &model, &context).await;
        codes.insert(code);
    }
    assert!(codes.len() >= 14, "the run met too few kinds of outcome: {codes:?}");
}
