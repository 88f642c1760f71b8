-- What is around every page of the console. It refuses whoever may not run the page's operation.

create or replace function ops.read_surroundings(p_actor_id bigint, p_operation text) returns jsonb
language plpgsql stable as $$
begin
  perform core.authorize(p_actor_id, p_operation);
  return jsonb_build_object('me', core.read_own_user(p_actor_id), 'unreviewedRestore', outbox.unreviewed_restore(),
    'linksAreLocal', core.links_are_local());
end $$;
