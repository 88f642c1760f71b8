-- The audit trail: a row per command, written in the command's transaction.

call core.keep_append_only('core.audit');

create or replace function core.record(
  p_actor_id bigint, p_op_type text, p_subject_kind text, p_subject_id bigint, p_detail jsonb = '{}'
) returns void
language plpgsql volatile as $$
begin
  insert into core.audit (at, actor_id, op_type, subject_kind, subject_id, detail, request_id)
  values (core.now(), p_actor_id, p_op_type, p_subject_kind, p_subject_id, p_detail,
    nullif(current_setting('holdfast.request_id', true), ''));
end $$;
