//! The desk's rules in memory. Stock is not kept: it is counted from the rows, and a change that overfills is undone.

pub const ROOMS_A_NIGHT: i32 = 4;
const NIGHTS: i32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub day: i32,
    pub room: usize,
    pub count: i32,
    pub deducts: bool,
}

#[derive(Debug)]
pub enum Command {
    /// The items, and whether they give a reason to replace confirmed rows.
    Submit(Vec<Item>, bool),
    /// The day, and the one row to keep.
    Confirm(i32, Option<i64>),
    Move(i64, Item),
    Clear(Option<i32>),
    Transfer(usize),
    Release,
    Claim,
    Cancel,
}

#[derive(Clone)]
pub struct Row {
    pub id: i64,
    pub item: Item,
    pub confirmed: bool,
}

#[derive(Clone, Default)]
pub struct Requirement {
    pub owner: Option<usize>,
    pub cancelled: bool,
    pub rows: Vec<Row>,
    transfers: u32,
}

#[derive(Clone, Default)]
pub struct Model {
    pub requirements: Vec<Requirement>,
}

fn refuse(when: bool, code: i64) -> Result<(), i64> {
    if when { Err(code) } else { Ok(()) }
}

impl Model {
    pub fn held(&self, room: usize, day: i32) -> i32 {
        let items = self.requirements.iter().flat_map(|requirement| &requirement.rows).map(|row| row.item);
        items.filter(|item| item.deducts && item.place() == (day, room)).map(|item| item.count).sum()
    }

    /// Returns the code. `ids` names a submit's new rows, which the model cannot know.
    pub fn apply(&mut self, actor: usize, target: usize, command: &Command, ids: &[i64]) -> i64 {
        let mut next = self.clone();
        if let Err(code) = next.requirements[target].apply(actor, command, ids) {
            return code;
        }
        if next.requirements[target].rows.iter().any(|row| next.held(row.item.room, row.item.day) > ROOMS_A_NIGHT) {
            return 809010;
        }
        *self = next;
        200
    }
}

impl Item {
    fn place(&self) -> (i32, usize) {
        (self.day, self.room)
    }
}

impl Row {
    fn rewrite(&mut self, item: Item) {
        self.confirmed &= (self.item.place(), self.item.count) == (item.place(), item.count);
        self.item = item;
    }
}

impl Requirement {
    fn apply(&mut self, actor: usize, command: &Command, ids: &[i64]) -> Result<(), i64> {
        match *command {
            Command::Submit(ref items, replaces) => self.submit(actor, items, replaces, ids)?,
            Command::Confirm(day, kept) => {
                self.check_booking(actor, [day])?;
                let inquired = |row: &Row| row.item.day == day && !row.confirmed;
                refuse(!self.rows.iter().any(inquired), 808118)?;
                refuse(kept.is_some_and(|id| !self.rows.iter().any(|row| row.id == id && inquired(row))), 808123)?;
                self.rows.retain(|row| !inquired(row) || kept.is_none_or(|id| id == row.id));
                self.rows.iter_mut().for_each(|row| row.confirmed |= row.item.day == day);
            }
            Command::Move(id, item) => {
                let position = self.rows.iter().position(|row| row.id == id).ok_or(808120)?;
                self.check_booking(actor, [item.day])?;
                refuse(self.rows.iter().any(|row| row.id != id && row.item.place() == item.place()), 808117)?;
                self.rows[position].rewrite(item);
            }
            Command::Clear(day) => {
                self.check_owner(actor)?;
                self.rows.retain(|row| day.is_some_and(|day| day != row.item.day));
            }
            Command::Transfer(to) => {
                refuse(self.cancelled, 808002)?;
                refuse(self.owner.ok_or(808001)? != actor, 808010)?;
                refuse(to == actor, 808014)?;
                refuse(self.transfers == 3, 808013)?;
                (self.owner, self.transfers) = (Some(to), self.transfers + 1);
            }
            Command::Release => {
                refuse(self.cancelled || self.owner != Some(actor), 808020)?;
                refuse(self.rows.iter().any(|row| row.confirmed), 808021)?;
                (self.owner, self.rows) = (None, Vec::new());
            }
            Command::Claim => {
                refuse(self.cancelled, 100003)?;
                refuse(self.owner.replace(actor).is_some(), 809001)?;
            }
            Command::Cancel => {
                refuse(self.cancelled, 100003)?;
                (self.cancelled, self.rows) = (true, Vec::new());
            }
        }
        Ok(())
    }

    fn submit(&mut self, actor: usize, items: &[Item], replaces: bool, ids: &[i64]) -> Result<(), i64> {
        self.check_booking(actor, items.iter().map(|item| item.day))?;
        let planned = |place| items.iter().filter(|item| item.place() == place).count();
        refuse(items.iter().any(|item| planned(item.place()) > 1), 808117)?;
        self.rows.retain(|row| {
            let day_is_named = items.iter().any(|item| item.day == row.item.day);
            !day_is_named || planned(row.item.place()) == 1 || row.confirmed && !replaces
        });
        for (n, &item) in items.iter().enumerate() {
            match self.rows.iter_mut().find(|row| row.item.place() == item.place()) {
                Some(row) => row.rewrite(item),
                None => self.rows.push(Row { id: ids.get(n).copied().unwrap_or_default(), item, confirmed: false }),
            }
        }
        Ok(())
    }

    fn check_owner(&self, actor: usize) -> Result<(), i64> {
        refuse(self.owner.ok_or(808116)? != actor, 808110)
    }

    fn check_booking(&self, actor: usize, days: impl IntoIterator<Item = i32>) -> Result<(), i64> {
        self.check_owner(actor)?;
        refuse(self.cancelled, 808119)?;
        refuse(days.into_iter().any(|day| day > NIGHTS), 808102)
    }
}
