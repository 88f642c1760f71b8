//! Seeded random commands against a small model that shares nothing with the product.
//! After each one the codes, the orders, the rows with their prices, the tasks' lines, the stock, what is owed
//! and the hotels' lists must agree.

mod driver;
mod group;
mod rules;
mod world;

use std::collections::BTreeSet;

use fastrand::Rng;

use super::AUDITED_READS;
use driver::{Driver, ROOMS};
use world::World;

const ORDERS: usize = 3;
const STEPS: usize = 700;

/// A night and a room type.
type Place = (i32, usize);

#[derive(Clone, Copy, Debug)]
struct Item {
    day: i32,
    room: usize,
    count: i32,
    deducts: bool,
    /// How many of its rooms take stock, if it says.
    allotment: Option<i32>,
    price: Option<i32>,
}

#[derive(Clone, Debug)]
enum Command {
    /// The items, and whether they give a reason to replace confirmed rows.
    Submit(Vec<Item>, bool),
    /// The day, the one row to keep, and whether it carries the current version.
    Confirm(i32, Option<i64>, bool),
    Move(i64, Item),
    /// The row, its count, and perhaps how many of its rooms take stock.
    Edit(i64, i32, Option<i32>),
    Delete(i64),
    Clear(Option<i32>),
    Ask(usize),
    Answer {
        inquiry: i64,
        rooms: i32,
        by_link: bool,
    },
    /// Whether it accepts the doubts.
    Finalize(bool),
    Reopen,
    Reject,
    Room,
    ImportRooming,
    Erase,
    AttachReceipt,
    RemoveReceipt,
    /// A new order of the actor's, with one room of this type confirmed on each night.
    Import(usize),
    Transfer(usize),
    Release,
    Claim,
    ClaimMany,
    /// A proposal of one item. With a price, it is one that the calendar does not have.
    Accept(Item),
    /// The same, as the proposal of the order's group.
    AcceptForGroup(Item),
    HandOver,
    /// This hotel's rooms and bookings turn out to be a duplicate's, which is merged into it.
    MergeHotel(usize),
    CloseTask(i64),
    ReopenTask(i64),
    Cancel,
    Exception(bool),
    /// To start this many days late.
    Revise(i32),
    /// A request for the order's hotels, or for one day's. It touches no room.
    Request(Option<i32>),
    Join,
    Leave,
    Group(GroupCommand),
}

#[derive(Clone, Copy, Debug)]
enum GroupCommand {
    Create,
    Form,
    Claim,
    Transfer(usize),
    Plan(Item),
    Ask(usize),
    Confirm(usize, bool),
    Clear,
    ClearLeftOver,
    Finalize(bool),
    Reopen,
    Revise,
    Disband,
}

fn random_item(rng: &mut Rng, day: i32) -> Item {
    let price = (rng.u8(..3) == 0).then(|| rng.i32(100..200));
    let (count, deducts) = (rng.i32(1..=3), rng.u8(..5) > 0);
    let allotment = (deducts && rng.u8(..3) == 0).then(|| rng.i32(0..=count));
    Item { day, room: rng.usize(..ROOMS.len()), count, deducts, allotment, price }
}

/// Every writer, as (its SQL name, how often it is drawn, a command with random arguments).
fn menu(rng: &mut Rng, world: &World, driver: &Driver, target: usize) -> Vec<(&'static str, u32, Command)> {
    use {Command::*, GroupCommand as G};
    let some = rng.choice(&world.orders[target].rows);
    let (row, day) = (some.map_or(0, |row| row.id), if rng.u8(..25) == 0 { 4 } else { rng.i32(1..=3) });
    let (item, either) = (random_item(rng, day), rng.usize(..2));
    let days = if rng.bool() { vec![1, 2, 3] } else { vec![day, rng.i32(1..=3)] };
    let items = days.into_iter().map(|day| random_item(rng, day)).collect();
    let mut menu = vec![
        ("submit", 14, Submit(items, rng.u8(..4) == 0)),
        ("confirm_day", 30, Confirm(day, (rng.u8(..4) == 0).then_some(row), rng.bool())),
        ("update_placement", 5, Move(row, item)),
        ("update_assignment", 4, Edit(row, item.count, item.allotment)),
        ("delete_assignment", 3, Delete(row)),
        ("clear", 1, Clear(None)),
        ("clear_day", 1, Clear(Some(day))),
        ("ask_hotel", 8, Ask(either)),
        ("finalize", 20, Finalize(rng.bool())),
        ("reopen", 6, Reopen),
        ("reject", 2, Reject),
        ("save_rooming", 1, Room),
        ("import_rooming", 1, ImportRooming),
        ("erase_numbers", 1, Erase),
        ("attach_receipt", 1, AttachReceipt),
        (
            "import_orders",
            u32::from(world.orders.iter().filter(|order| order.is_live()).count() == ORDERS),
            Import(either * 2),
        ),
        ("transfer", 3, Transfer(either)),
        ("release", 2, Release),
        ("claim", 14, Claim),
        ("claim_many", 3, ClaimMany),
        ("accept_proposals", 4, Accept(item)),
        ("hand_over", 1, HandOver),
        ("merge_hotel", 1, MergeHotel(either)),
        ("cancel_order", 1, Cancel),
        ("begin_exception", 1, Exception(true)),
        ("end_exception", 10, Exception(false)),
        ("revise_order", 2, Revise(either as i32)),
        ("update_order", 1, Request(None)),
        ("update_night", 1, Request(Some(day))),
        ("join_group", 3, Join),
        ("leave_group", 3, Leave),
        ("create_group", 10, Group(G::Create)),
    ];
    if let Some(inquiry) = some.and_then(|row| row.inquiry).or(driver.links.keys().max().copied()) {
        let rooms = rng.i32(0..4);
        menu.push(("record_reply", 5, Answer { inquiry, rooms, by_link: false }));
        menu.push(("answer_inquiry_link", 5, Answer { inquiry, rooms, by_link: true }));
    }
    let order = &world.orders[target];
    if let Some(firm) = rng.choice(order.rows.iter().filter(|row| row.firm_count() > 0).collect::<Vec<_>>()) {
        let more = Item { day: (firm.place.0 - order.delay).max(1), room: firm.place.1, count: firm.count + 1, ..item };
        let more = Item { allotment: more.allotment.map(|count| count.min(more.count)), ..more };
        menu.push(("update_assignment", 3, Edit(firm.id, more.count, more.allotment)));
        menu.push(("update_placement", 3, Move(firm.id, more)));
        menu.push(("submit", 3, Submit(vec![more], false)));
    }
    if order.has_receipt {
        menu.push(("remove_receipt", 1, RemoveReceipt));
    }
    if let Some(&task) = rng.choice(&driver.tasks) {
        menu.extend([("close_task", 2, CloseTask(task)), ("reopen_task", 2, ReopenTask(task))]);
    }
    if world.group.as_ref().is_some_and(|group| group.owner.is_some()) && world.orders[target].in_group {
        menu.push(("accept_for_group", 3, AcceptForGroup(item)));
    }
    if driver.has_had_group() {
        let for_group = [
            ("form_group", 10, G::Form),
            ("claim_group", 10, G::Claim),
            ("transfer_group", 2, G::Transfer(either)),
            ("plan_group", 6, G::Plan(item)),
            ("ask_hotel_for_group", 3, G::Ask(either)),
            ("confirm_group", 10, G::Confirm(either, rng.bool())),
            ("clear_group", 1, G::Clear),
            ("clear_left_over", 1, G::ClearLeftOver),
            ("finalize_group", 20, G::Finalize(rng.bool())),
            ("reopen_group", 8, G::Reopen),
            ("revise_group", 1, G::Revise),
            ("disband_group", 1, G::Disband),
        ];
        menu.extend(for_group.map(|(name, weight, command)| (name, weight, Group(command))));
    }
    menu
}

/// Most random commands would be refused, and leave the desk as it was: so three steps in four look for one that is
/// not. A command that has not succeeded yet goes first when it can.
fn draw(rng: &mut Rng, world: &World, driver: &Driver, succeeded: &BTreeSet<String>) -> Step {
    let open = (0..world.orders.len()).filter(|n| world.orders[*n].is_live() || rng.u8(..20) == 0);
    let open: Vec<usize> = open.collect();
    let target = rng.choice(open).unwrap();
    let actor = world.orders[target].owner.filter(|_| rng.u8(..10) > 0).unwrap_or_else(|| rng.usize(..2));
    let mut menu = menu(rng, world, driver, target);
    if rng.u8(..4) > 0 {
        menu.retain(|(_, _, command)| world.after(actor, target, command, &[]).is_ok());
        menu.iter_mut().filter(|(name, ..)| !succeeded.contains(*name)).for_each(|(_, weight, _)| *weight *= 100);
    }
    let weighted = menu.iter().flat_map(|entry| std::iter::repeat_n(entry, entry.1 as usize));
    let (operation, _, command) = rng.choice(weighted.collect::<Vec<_>>()).unwrap().clone();
    Step { operation, actor, target, command }
}

#[derive(Debug)]
struct Step {
    operation: &'static str,
    actor: usize,
    target: usize,
    command: Command,
}

#[tokio::test]
async fn random_commands_agree_with_the_model() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut rng, mut driver, mut world) = (Rng::with_seed(seed), Driver::start().await, World::default());
    let (mut succeeded, mut codes) = (BTreeSet::from(["create_order".to_owned()]), BTreeSet::new());
    let (mut met_partial_allotment, mut met_refused_top_up) = (false, false);

    for n in 0..STEPS {
        while world.orders.iter().filter(|order| order.is_live()).count() < ORDERS {
            driver.enter().await;
            world.orders.push(Default::default());
        }
        let step = draw(&mut rng, &world, &driver, &succeeded);
        let context = format!("seed {seed}, step {n}: {step:?}");
        let (code, ids) = driver.send(step.actor, step.target, &step.command).await;
        let predicted = world.after(step.actor, step.target, &step.command, &ids).map(|next| world = next);
        assert_eq!(code, predicted.err().unwrap_or(200), "{context}");
        driver.assert_agreement(&mut world, &context).await;

        codes.insert(code);
        for row in world.orders.iter().flat_map(|order| &order.rows) {
            met_partial_allotment |= (1..row.count).contains(&row.stock);
            met_refused_top_up |= row.tops_up.is_some() && row.offer == Some(0);
        }
        succeeded.extend((code == 200).then(|| step.operation.to_owned()));
        if n % 25 == 24 {
            driver.desk.sql.assert_invariants().await;
        }
    }
    assert!(met_partial_allotment && met_refused_top_up, "the run met too few kinds of row");
    // A saved route is no part of any order.
    let writers = "select array_agg(substr(name, 7)) from core.operation
        where writes and name like 'house.%' and name not like '%_route'";
    let mut untried: Vec<String> = driver.desk.sql.value(writers).await;
    untried.retain(|name| !succeeded.contains(name) && !AUDITED_READS.contains(&format!("house.{name}").as_str()));
    assert_eq!(untried, [""; 0], "these commands never succeeded: a new one needs a place in the model");
    assert!(codes.len() >= 25, "the run met too few kinds of outcome: {codes:?}");
}
