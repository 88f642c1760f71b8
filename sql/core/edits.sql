-- A write that leaves out what it does not change must still name something.

insert into core.error (code, name, retryable, message_zh, message_en) values
  (400, 'NO_FIELD_GIVEN', false, '没有要修改的内容,请至少填写一项:%1$s', 'Nothing to change. Give at least one of: %1$s');

-- The names of the fields that a request sets or unsets. Unknown fields are ignored, so a misspelt one leaves none.
create or replace function core.edited(p_fields jsonb, p_unset text[] = null) returns text[]
language plpgsql volatile as $$
declare
  v_names constant text[] := array(select distinct unnest(core.given(p_fields) || p_unset) order by 1);
begin
  if v_names = '{}' then
    perform core.fail('NO_FIELD_GIVEN', string_agg(name, ', ' order by name)) from jsonb_object_keys(p_fields) name;
  end if;
  return v_names;
end $$;
