-- Sharing channel stock out by GMV weight. A large campaign takes seconds, and its orders wait while it is held. So
-- what is due is found with no lock and listed in sale.to_share, which is worked off a few room types at a time.

-- The quotas of one room type that differ from their share of each night's free rooms, less what is set by hand.
-- Unless `p_fully`, it leaves a night alone while the channels' rooms still add up to the free ones.
create or replace function sale.new_shares(p_campaign sale.campaign, p_room_type_id bigint, p_fully boolean)
returns table (stock_id bigint, new_quota integer)
language sql stable as $$
  with part as (
    select s.id, s.quota, s.taken, s.by_hand, s.night, s.channel_id,
      case when not s.by_hand and s.channel_id = any (p_campaign.channel_ids)
        then (select gmv_weight from sale.channel where id = s.channel_id) else 0 end as weight,
      greatest(0,
        coalesce((select stock.bookable(c) from stock.calendar c
          where c.room_type_id = p_room_type_id and c.night = s.night), 0)
        - coalesce(sum(s.quota - s.taken) filter (where s.by_hand) over one_night, 0)) as free,
      sum(s.quota - s.taken) filter (where not s.by_hand) over one_night as shared
    from sale.channel_stock s
    -- `+ 0` keeps the planner off the index of the whole campaign.
    where s.room_type_id = p_room_type_id and s.campaign_id + 0 = p_campaign.id
      and s.night between greatest(p_campaign.stay_from, (select core.today())) and p_campaign.stay_to
    window one_night as (partition by s.night)
  ), wanted as materialized (
    select id, quota, taken + sale.share(free, weight, running_weight, all_weight) as new_quota
    from (
      select *, sum(weight) over (partition by night order by weight desc, channel_id) as running_weight,
        sum(weight) over (partition by night) as all_weight
      from part where not by_hand and (p_fully or shared <> free)
    ) weighed
  )
  select id, new_quota from wanted where new_quota <> quota
$$;

-- The caller holds the campaign, or has just made all these rows.
create or replace function sale.share_out(p_campaign sale.campaign, p_room_type_id bigint, p_fully boolean) returns void
language plpgsql volatile as $$
declare
  v_ids bigint[];
  v_quotas integer[];
begin
  select array_agg(stock_id), array_agg(new_quota) into v_ids, v_quotas
  from sale.new_shares(p_campaign, p_room_type_id, p_fully);
  update sale.channel_stock s set quota = w.quota, withheld = sale.withheld_under(s, w.quota)
  from unnest(v_ids, v_quotas) w (id, quota) where s.id = w.id;
end $$;
call core.run_as_command('sale.share_out(sale.campaign, bigint, boolean)');

-- The caller holds the campaign.
create or replace function sale.start_sharing(p_campaign_id bigint, p_room_type_ids bigint[]) returns void
language sql volatile as $$
  insert into sale.to_share (campaign_id, room_type_id, fully) select p_campaign_id, unnest(p_room_type_ids), true;
  update sale.campaign set shared_out_on = core.today() where id = p_campaign_id;
$$;

-- Shares out the next few room types that are due. The caller holds the campaign.
create or replace function sale.share_next(p_campaign_id bigint) returns void
language plpgsql volatile as $$
declare
  v_most_quotas constant integer := 4000;
  v_campaign constant sale.campaign := sale.campaign(p_campaign_id);
  v_quotas_each constant integer :=
    (v_campaign.stay_to - v_campaign.stay_from + 1) * cardinality(v_campaign.channel_ids);
  v_due record;
begin
  if v_campaign.shared_out_on < core.today() then
    perform sale.start_sharing(p_campaign_id, v_campaign.room_type_ids);
  end if;
  for v_due in
    select room_type_id, bool_or(fully) as fully from sale.to_share where campaign_id = p_campaign_id
    group by room_type_id order by room_type_id limit greatest(1, v_most_quotas / v_quotas_each)
  loop
    delete from sale.to_share where campaign_id = p_campaign_id and room_type_id = v_due.room_type_id;
    perform sale.share_out(v_campaign, v_due.room_type_id, v_due.fully);
  end loop;
end $$;

create or replace function sale.weights(p_campaign sale.campaign) returns jsonb
language sql stable as $$
  select jsonb_object_agg(id, gmv_weight) from sale.channel where id = any (p_campaign.channel_ids)
$$;

create or replace function sale.has_quotas(p_campaign sale.campaign, p_room_type_id bigint) returns boolean
language plpgsql stable as $$
begin
  return exists (
    select from sale.channel_stock where room_type_id = p_room_type_id and campaign_id + 0 = p_campaign.id
      and night between p_campaign.stay_from and p_campaign.stay_to);
end $$;

-- Gives a quota of 0 to each channel and night that has none. The caller holds the campaign's quotas.
create or replace function sale.add_missing_quotas(
  p_campaign sale.campaign, p_room_type_id bigint, p_from date, p_to date
) returns void
language plpgsql volatile as $$
begin
  insert into sale.channel_stock (campaign_id, room_type_id, channel_id, night, quota, by_hand)
  select p_campaign.id, p_room_type_id, channel_id, night, 0, false from (
    select channel_id, p_from + i as night
    from unnest(p_campaign.channel_ids) channel_id, generate_series(0, p_to - p_from) i
    except
    select channel_id, night from sale.channel_stock
    where room_type_id = p_room_type_id and night between p_from and p_to and campaign_id + 0 = p_campaign.id
  ) missing order by night, channel_id;
end $$;

create or replace function sale.allocate(
  p_actor_id bigint, p_campaign_id bigint, p_room_type_id bigint = null, p_from date = null, p_to date = null,
  p_version text = null
) returns void
language plpgsql volatile as $$
declare
  v_campaign sale.campaign;
  v_weights jsonb;
  v_from date;
  v_to date;
  v_room_type_id bigint;
  v_is_new boolean;
  v_due_ids bigint[];
  v_by_hand_ids bigint[];
begin
  perform core.begin_command(p_actor_id, 'sale.allocate');
  perform sale.lock_quotas(p_campaign_id);
  v_campaign := sale.campaign(p_campaign_id);
  v_weights := sale.weights(v_campaign);
  perform sale.check_part_of(v_campaign, p_room_type_id, p_from, p_to);
  v_from := coalesce(p_from, v_campaign.stay_from);
  v_to := coalesce(p_to, v_campaign.stay_to);
  perform sale.check_quotas_seen(p_campaign_id, p_version, '{SET_CHANNEL_STOCK}', p_room_type_id, null, v_from, v_to);

  -- Nobody else can see new rows yet, so they need no lock on the campaign.
  foreach v_room_type_id in array v_campaign.room_type_ids loop
    v_is_new := not sale.has_quotas(v_campaign, v_room_type_id);
    if v_room_type_id = coalesce(p_room_type_id, v_room_type_id) then
      perform sale.add_missing_quotas(v_campaign, v_room_type_id, v_from, v_to);
    end if;
    if v_is_new then
      perform sale.share_out(v_campaign, v_room_type_id, p_fully => true);
    else
      v_due_ids := array_append(v_due_ids, v_room_type_id);
    end if;
  end loop;
  v_by_hand_ids := array(
    select id from sale.channel_stock
    where campaign_id = p_campaign_id and by_hand and room_type_id = coalesce(p_room_type_id, room_type_id)
      and night between v_from and v_to and channel_id = any (v_campaign.channel_ids));

  perform core.keep_long_try();
  v_campaign := sale.locked_campaign(p_campaign_id);
  if sale.weights(v_campaign) <> v_weights then
    v_due_ids := v_campaign.room_type_ids;
  end if;
  update sale.channel_stock set by_hand = false where id = any (v_by_hand_ids);
  perform sale.start_sharing(p_campaign_id, v_due_ids);
  perform sale.share_next(p_campaign_id), sale.forget_shortfalls(p_campaign_id);
  perform core.record(p_actor_id, 'ALLOCATE_CHANNEL_STOCK', 'campaign', p_campaign_id,
    jsonb_build_object('roomTypeId', p_room_type_id, 'from', v_from, 'to', v_to));
end $$;
call core.expose('sale.allocate', '{REVENUE_MANAGER}',
  'Share nights out among the channels by GMV weight, now and from now on, in place of any quotas set by hand.');

create or replace view sale.campaign_to_share as
select id from sale.campaign c
where closes_at > (select core.now())
  and (shared_out_on < (select core.today()) or exists (select from sale.to_share where campaign_id = c.id));

-- Returns false if no campaign is due, or none of those is to be had.
create or replace function sale.share_a_campaign() returns boolean
language plpgsql volatile as $$
declare
  v_campaign_id bigint;
begin
  for v_campaign_id in select id from sale.campaign_to_share order by id loop
    if sale.try_lock_campaign(v_campaign_id) then
      perform sale.share_next(v_campaign_id);
      return true;
    end if;
  end loop;
  return false;
end $$;

create or replace function sale.share_out_stock() returns boolean
language plpgsql volatile as $$
begin
  if not sale.share_a_campaign() then
    insert into sale.to_share (campaign_id, room_type_id, fully)
    select (due.c).id, room_type_id, false
    from (
      select c from sale.campaign c
      where shared_out_on is not null and closes_at > core.now() and id not in (select id from sale.campaign_to_share)
      offset 0
    ) due, unnest((due.c).room_type_ids) room_type_id
    where exists (select from sale.new_shares(due.c, room_type_id, p_fully => false));
    if not sale.share_a_campaign() then
      return false;
    end if;
  end if;
  return exists (select from sale.campaign_to_share);
end $$;
call core.run_as_command('sale.share_out_stock()');
call outbox.define_job('sale.share_out_stock', '10 seconds',
  'Shares stock out by GMV weight: in full once a day has begun, and otherwise where the free rooms have changed.');
