-- Receipts: a hotel's confirmation or bill, as an image or a PDF.

call core.guard('house.receipt', 'Call house.attach_receipt or house.remove_receipt.');

-- From the content alone: a name or a declared type is whatever the sender says. SVG is left out, as it can run.
create or replace function house.receipt_media_type(p_content bytea) returns text
language sql immutable as $$
  select case
    when head like 'ffd8ff%' then 'image/jpeg'
    when head like '89504e470d0a1a0a%' then 'image/png'
    when head ~ '^474946383[79]61' then 'image/gif'
    when head ~ '^52494646.{8}57454250' then 'image/webp'
    when head ~ '^.{8}66747970(68656963|68656978|6d696631)' then 'image/heic'
    when head like '255044462d%' then 'application/pdf'
  end
  from encode(substr(p_content, 1, 12), 'hex') head
$$;

-- A saved file is opened by its extension, so that follows the content too.
create or replace function house.receipt_file_name(p_name text, p_media_type text) returns text
language sql immutable as $$
  select coalesce(core.trimmed(left(regexp_replace(p_name, '\.[[:alnum:]]{1,5}$|[[:cntrl:]/\\]', '', 'g'), 100)), '凭证')
    || '.' || replace(split_part(p_media_type, '/', 2), 'jpeg', 'jpg')
$$;

-- A bill may come long after the stay, or for a cancellation, so a finalized or cancelled order takes one too.
create or replace function house.attach_receipt(
  p_actor_id bigint, p_requirement_id bigint, p_file_name text, p_content bytea, p_note text = null
) returns jsonb
language plpgsql volatile as $$
declare
  v_most_receipts constant integer := 100;
  v_most_mebibytes constant integer := 10;
  v_requirement house.requirement;
  v_media_type text;
  v_digest bytea;
  v_receipt_id bigint;
begin
  perform core.begin_command(p_actor_id, 'house.attach_receipt');
  perform core.text_up_to(p_note, 'note', 200);
  if length(p_content) > v_most_mebibytes << 20 then
    perform core.fail('FILE_TOO_LARGE', v_most_mebibytes::text);
  end if;
  v_media_type := coalesce(house.receipt_media_type(p_content), core.fail('RECEIPT_KIND'));
  v_digest := sha256(p_content);
  v_requirement := house.locked_requirement(p_requirement_id);
  perform house.check_workable(p_actor_id, v_requirement, p_books => false, p_even_finalized => true);

  select id into v_receipt_id from house.receipt
  where order_id = v_requirement.order_id and digest = v_digest and deleted_at is null;
  if found then
    update house.receipt set note = core.trimmed(p_note)
    where id = v_receipt_id and note is distinct from coalesce(core.trimmed(p_note), note);
    if not found then
      return jsonb_build_object('receiptId', v_receipt_id);
    end if;
  else
    perform core.fail('RECEIPT_LIMIT', v_most_receipts::text) from house.receipt
    where order_id = v_requirement.order_id and deleted_at is null having count(*) >= v_most_receipts;
    insert into house.receipt (order_id, file_name, media_type, note, uploaded_by, uploaded_at, digest, content)
    values (v_requirement.order_id, house.receipt_file_name(p_file_name, v_media_type), v_media_type,
      core.trimmed(p_note), p_actor_id, core.now(), v_digest, p_content)
    returning id into v_receipt_id;
  end if;
  perform core.record(p_actor_id, 'ATTACH_RECEIPT', 'requirement', p_requirement_id,
    jsonb_build_object('receiptId', v_receipt_id));
  return jsonb_build_object('receiptId', v_receipt_id);
end $$;
call house.expose_coordinator_write('house.attach_receipt',
  'Keep an image or a PDF with an order. The same file again is the same receipt.');

create or replace function house.order_of_receipt(p_receipt_id bigint) returns bigint
language sql volatile as $$
  select coalesce((select order_id from house.receipt where id = p_receipt_id and deleted_at is null),
    core.fail('NOT_FOUND', 'receiptId', p_receipt_id::text)::bigint)
$$;

create or replace function house.remove_receipt(p_actor_id bigint, p_receipt_id bigint) returns void
language plpgsql volatile as $$
declare
  v_requirement house.requirement;
begin
  perform core.begin_command(p_actor_id, 'house.remove_receipt');
  v_requirement := house.lock_order(house.order_of_receipt(p_receipt_id));
  perform house.check_workable(p_actor_id, v_requirement, p_books => false, p_even_finalized => true),
    house.order_of_receipt(p_receipt_id);
  update house.receipt set deleted_at = core.now() where id = p_receipt_id;
  perform core.record(p_actor_id, 'REMOVE_RECEIPT', 'requirement', v_requirement.id,
    jsonb_build_object('receiptId', p_receipt_id));
end $$;
call house.expose_coordinator_write('house.remove_receipt', 'Withdraw a receipt. It is kept, but no longer served.');

create or replace function house.list_receipts(p_actor_id bigint, p_requirement_id bigint) returns jsonb
language plpgsql stable as $$
declare
  v_order_id bigint;
begin
  perform core.authorize(p_actor_id, 'house.list_receipts');
  v_order_id := (house.existing_requirement(p_requirement_id)).order_id;
  return to_jsonb(array(
    select jsonb_build_object('receiptId', id, 'fileName', file_name, 'mediaType', media_type, 'size', length(content),
      'note', note, 'uploadedBy', core.display_name(uploaded_by), 'uploadedAt', uploaded_at)
    from house.receipt where order_id = v_order_id and deleted_at is null order by id));
end $$;
call core.expose('house.list_receipts', house.money_readers(), 'List an order''s receipts.');

create or replace function house.read_receipt(p_actor_id bigint, p_receipt_id bigint) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, 'house.read_receipt');
  perform house.order_of_receipt(p_receipt_id);
  return (
    select jsonb_build_object('fileName', file_name, 'mediaType', media_type, 'hex', encode(content, 'hex'))
    from house.receipt where id = p_receipt_id
  );
end $$;
call core.expose('house.read_receipt', house.money_readers(), 'Download a receipt.');
