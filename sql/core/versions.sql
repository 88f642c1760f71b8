-- A write acts on what its caller saw.
--
-- A version is a place in a subject's audit trail, so writers store nothing for it. A read gives core.version.
-- A command that takes `p_version` looks, once it holds its lock, at the audit rows that the caller had not seen, and
-- refuses if one of them changed what it is about to write or rely on. A null version asks for no check.

-- Each term is {name, Chinese, English}. Domains may repeat a name.
create or replace procedure core.define_terms(p_terms text[])
language sql as $$
  insert into core.term (name, zh, en)
  select p_terms[i][1], p_terms[i][2], p_terms[i][3] from generate_subscripts(p_terms, 1) i
  on conflict do nothing
$$;

-- The last audit row and how many there are: ids are given out before the commit, so a lower one can appear later.
create or replace function core.version(p_kind text, p_ids bigint[]) returns text
language plpgsql stable as $$
begin
  return (
    select coalesce(max(id), 0) || '-' || count(*) from core.audit
    where subject_id = any (p_ids) and subject_kind = p_kind);
end $$;

-- The audit rows since a version. If the count shows that the caller missed an earlier one, that is all of them.
-- A domain may append a third number of its own.
create or replace function core.unseen(p_kind text, p_ids bigint[], p_version text) returns setof core.audit
language plpgsql stable as $$
declare
  v_last_id bigint;
begin
  if p_version is null then
    return;
  elsif p_version !~ '^[0-9]{1,18}(-[0-9]{1,18}){1,2}$' then
    perform core.fail('FIELD_MALFORMED', 'version');
  end if;
  v_last_id := split_part(p_version, '-', 1);
  select case count(*) when split_part(p_version, '-', 2)::bigint then v_last_id else 0 end into v_last_id
  from core.audit where subject_id = any (p_ids) and subject_kind = p_kind and id <= v_last_id;
  return query select * from core.audit where subject_id = any (p_ids) and subject_kind = p_kind and id > v_last_id;
end $$;

-- The names of the fields that have a value.
create or replace function core.given(p_fields jsonb) returns text[]
language sql immutable as $$
  select array(select key from jsonb_each(p_fields) where value <> 'null' order by key)
$$;

-- For an audit row: {"changed": the names of the fields that differ}. It has no values, which may be personal.
create or replace function core.changes(p_before jsonb, p_after jsonb) returns jsonb
language sql immutable as $$
  select jsonb_build_object('changed', array(
    select key from jsonb_each(p_before) was full join jsonb_each(p_after) becomes using (key)
    where nullif(was.value, 'null') is distinct from nullif(becomes.value, 'null') order by key))
$$;

-- Refuses with 100003, naming who changed these fields, and when. `p_about` says of what, where a subject has many
-- parts. `p_who` stands in for the system, which acts for those who answer by a link.
create or replace function core.fail_stale(
  p_change core.audit, p_fields text[], p_about text = null, p_who text = null
) returns void
language plpgsql stable as $$
declare
  v_head constant text[] := array[coalesce(p_who, core.display_name(p_change.actor_id)),
    to_char(p_change.at at time zone core.setting('core.time_zone'), 'MM-DD HH24:MI')];
  v_about constant text := concat(' (' || p_about || ')');
begin
  perform core.raise('STALE', v_head || (string_agg(coalesce(t.zh, f.name), '、' order by n) || v_about), '{}',
    v_head || (string_agg(coalesce(t.en, f.name), ', ' order by n) || v_about))
  from unnest(p_fields) with ordinality f (name, n) left join core.term t using (name);
end $$;

-- The usual check: refuses if an unseen audit row lists any of these fields as `changed`.
create or replace function core.check_version(p_kind text, p_id bigint, p_version text, p_fields text[]) returns void
language plpgsql stable as $$
begin
  perform core.fail_stale(change, array(select f from unnest(p_fields) f where (change).detail -> 'changed' ? f))
  from (
    select u as change from core.unseen(p_kind, array[p_id], p_version) u
    where u.detail -> 'changed' ?| p_fields order by u.id desc limit 1
  ) latest;
end $$;
