-- What the console's pages read where their address leaves something out. Each checks the role, or a call inside does.

-- The campaign asked for; else the newest that is on sale; else the newest. Null if there is none.
create or replace function sale.campaign_to_show(p_campaign_id bigint) returns bigint
language sql stable as $$
  select coalesce(p_campaign_id, (
    select id from sale.campaign
    order by status <> 'DRAFT' and core.now() between opens_at and closes_at desc, id desc limit 1))
$$;

create or replace function sale.board_page(p_actor_id bigint, p_campaign_id bigint) returns jsonb
language sql stable as $$
  select sale.read_board(p_actor_id, id) from sale.campaign_to_show(p_campaign_id) id where id is not null
$$;

create or replace function sale.screening_page(
  p_actor_id bigint, p_campaign_id bigint, p_page integer, p_page_size integer
) returns jsonb
language sql stable as $$
  select jsonb_build_object('campaignId', id, 'suspects',
    case when id is null then core.page(null, 0) else sale.list_screened(p_actor_id, id, p_page, p_page_size) end)
  from sale.campaign_to_show(p_campaign_id) id
$$;

-- This month so far.
create or replace function sale.accounts_page(p_actor_id bigint, p_from date, p_to date, p_campaign_id bigint)
returns jsonb
language sql stable as $$
  select jsonb_build_object('from', first_day, 'to', last_day,
    'accounts', sale.read_accounts(p_actor_id, first_day, last_day, p_campaign_id))
  from coalesce(p_from, date_trunc('month', core.today())::date) first_day, coalesce(p_to, core.today()) last_day
$$;

-- Only for those who may see members' phones.
create or replace function sale.trial_member_phone(p_actor_id bigint, p_member_id bigint) returns jsonb
language sql stable as $$
  select to_jsonb(phone) from sale.member where id = p_member_id and core.may_run(p_actor_id, 'sale.list_members')
$$;

-- The nights of the room type asked for, or else of the offer's first.
create or replace function sale.offer_page_nights(
  p_member_id bigint, p_channel_id bigint, p_campaign_id bigint, p_room_type_id bigint
) returns jsonb
language sql stable as $$
  select sale.read_offer_nights(p_member_id, p_channel_id, p_campaign_id,
    coalesce(p_room_type_id, (sale.room_types_json(sale.campaign(p_campaign_id)) -> 0 ->> 'roomTypeId')::bigint))
$$;
