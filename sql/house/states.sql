-- The desk's tables change only through its commands, and only along these moves.

call core.guard('house.tour_order', 'Call house.create_order, house.revise_order or house.cancel_order.');
call core.guard('house.guest', 'Call house.save_rooming.');
call core.guard('house.guest_night', 'Call house.save_rooming.');
call core.guard('house.night', 'Call house.revise_order.');
call core.guard('house.requirement', 'Call house.claim, house.transfer, house.release or house.cancel_order.');
call core.guard('house.assignment',
  'Call house.submit, house.confirm_day, house.update_placement, house.clear or house.clear_day.');
call core.guard('house.tour_group', 'Call house.create_group, house.form_group or house.disband_group.');
call core.guard('house.inquiry', 'Call house.ask_hotel or house.record_reply.');
call core.guard('house.inquiry_token', 'Call house.ask_hotel.');
call core.guard('house.task', 'Call house.close_task or house.reopen_task.');
call core.guard('house.task_line', 'A task follows the rows: call house.update_placement or house.clear.');
call core.guard('house.slept_night', 'Call house.cancel_order.');
call core.guard('house.sold_night', 'It follows the sale''s orders: call sale.confirm_order or sale.cancel_order.');

call core.define_machine('house.tour_order', array[
  ['ACTIVE', 'begin exception', 'EXCEPTION'],
  ['ACTIVE', 'cancel', 'CANCELLED'],
  ['EXCEPTION', 'end exception', 'ACTIVE'],
  ['EXCEPTION', 'cancel', 'CANCELLED']
]);

-- A group's order is PENDING while it is worked on.
call core.define_machine('house.requirement', array[
  ['PENDING', 'claim', 'PROCESSING'],
  ['PENDING', 'finalize in a group', 'FINALIZED'],
  ['PENDING', 'reject in a group', 'REJECTED'],
  ['PENDING', 'revise', 'VOIDED'],
  ['PENDING', 'cancel', 'CANCELLED'],
  ['PROCESSING', 'release', 'PENDING'],
  ['PROCESSING', 'finalize', 'FINALIZED'],
  ['PROCESSING', 'reject', 'REJECTED'],
  ['PROCESSING', 'revise', 'VOIDED'],
  ['PROCESSING', 'cancel', 'CANCELLED'],
  ['FINALIZED', 'reopen', 'PROCESSING'],
  ['FINALIZED', 'reopen in a group', 'PENDING'],
  ['FINALIZED', 'revise', 'VOIDED'],
  ['FINALIZED', 'cancel', 'CANCELLED'],
  ['REJECTED', 'revise', 'VOIDED'],
  ['REJECTED', 'cancel', 'CANCELLED']
]);

-- Removal is no state: `deleted_at` is set, and the row keeps the state that it had.
call core.define_machine('house.assignment', array[
  ['INQUIRING', 'confirm', 'CONFIRMED'],
  ['CONFIRMED', 'move', 'INQUIRING']
]);

call core.define_machine('house.tour_group', array[
  ['OPEN', 'form', 'FORMED'],
  ['OPEN', 'disband', 'DISBANDED'],
  ['FORMED', 'disband', 'DISBANDED']
]);

call core.define_machine('house.task', array[
  ['OPEN', 'close', 'CLOSED'],
  ['CLOSED', 'reopen', 'OPEN']
]);
