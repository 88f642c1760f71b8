-- The repeat window, which writes nothing of its own: "under way" is a try-only lock, and "just succeeded" is the
-- command's audit row. Both vanish with a command that fails.

call core.define_setting('house.repeat_window', 'duration', '3s',
  'How long after a submit or a confirm another one gets 100502. 0s turns the window off.', '0s', '1h');

-- `p_day_number` is null for a window over the whole requirement.
create or replace function house.enter_repeat_window(p_requirement_id bigint, p_op_type text, p_day_number integer)
returns void
language plpgsql volatile as $$
declare
  v_window constant interval := core.setting('house.repeat_window');
  v_since constant timestamptz := core.now() - v_window;
begin
  if v_window = '0' then
    return;
  elsif not core.try_admit(concat('house:req:', p_op_type, p_day_number), p_requirement_id) then
    perform core.fail('REPEATED');
  end if;

  perform from core.audit
  where subject_id = p_requirement_id and subject_kind = 'requirement' and at > v_since and op_type = p_op_type
    -- A stamp from a clock that was fast would keep the window shut for hours.
    and at <= core.now()
    and (p_day_number is null or (detail ->> 'dayNumber')::integer = p_day_number);
  if found then
    perform core.fail('REPEATED');
  end if;
end $$;
