-- Filled from sql/: what a field is called in a refusal that says who changed it.
create table core.term (
  name text primary key,
  zh text not null,
  en text not null
);

-- What an item's sync flags overwrite was read at these versions.
alter type house.item add attribute calendar_version text, add attribute hotel_version text;

alter table house.assignment
  -- The row's offer came by the hotel's link, so no coordinator is known to have seen it.
  add offered_by_link boolean not null default false,
  -- Its price or settle type has changed since the hotel was asked.
  add repriced boolean not null default false;

-- Which answer was the last is not stored, so an offer counts as the link's if the link was ever used.
-- The search path is the mark that lets a write past the table's guard.
set local search_path = holdfast_command, public;
update house.assignment a set offered_by_link = true
from house.inquiry i
where i.id = a.inquiry_id and i.link_answer_count > 0 and num_nonnulls(a.offered_count, a.offered_price) > 0;
