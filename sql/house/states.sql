-- The desk's tables change only through its commands, and only along these moves.

call core.guard('house.tour_order', 'Call house.create_order or house.cancel_order.');
call core.guard('house.guest', 'Call house.create_order.');
call core.guard('house.night', 'Call house.create_order.');
call core.guard('house.requirement', 'Call house.claim, house.transfer, house.release or house.cancel_order.');
call core.guard('house.assignment',
  'Call house.submit, house.confirm_day, house.update_placement, house.clear or house.clear_day.');

call core.define_machine('house.tour_order', array[
  ['ACTIVE', 'cancel', 'CANCELLED']
]);

call core.define_machine('house.requirement', array[
  ['PENDING', 'claim', 'PROCESSING'],
  ['PENDING', 'cancel', 'CANCELLED'],
  ['PROCESSING', 'release', 'PENDING'],
  ['PROCESSING', 'cancel', 'CANCELLED']
]);

-- Removal is no state: `deleted_at` is set, and the row keeps the state that it had.
call core.define_machine('house.assignment', array[
  ['INQUIRING', 'confirm', 'CONFIRMED'],
  ['CONFIRMED', 'move', 'INQUIRING']
]);
