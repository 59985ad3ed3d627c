#include "tuner/engine/worker/device_lock.h"

void device_lock_name(const device_info *device, size_t index, text *out) {
  const hash_name card = hash_to_name(device_card(device, index));
  text_printf(out, "kwhet-%s", device->is_cpu ? "cpu" : card.hex);
}

static kw_status open_part(machine_lock *part, const char *name, const char *ending) {
  text whole = {0};
  text_printf(&whole, "%s.%s", name, ending);
  const kw_status status = machine_lock_open(part, text_string(&whole));
  text_free(&whole);
  return status;
}

kw_status device_lock_open(device_lock *lock, const char *name, bool on_cpu) {
  *lock = (device_lock){.held = HOLD_NONE, .on_cpu = on_cpu};
  TRY(open_part(&lock->device, name, "lock"));
  return open_part(&lock->gate, name, "gate");
}

// A worker holds the `gate` lock while it waits, so a stream of compiles cannot starve timing.
void device_lock_take(device_lock *lock, device_use use) {
  static const lock_hold on_cpu[] = {HOLD_NONE, HOLD_SHARED, HOLD_SHARED, HOLD_EXCLUSIVE};
  static const lock_hold on_gpu[] = {HOLD_NONE, HOLD_NONE, HOLD_EXCLUSIVE, HOLD_EXCLUSIVE};
  const lock_hold wanted = (lock->on_cpu ? on_cpu : on_gpu)[use];
  if (wanted == lock->held) return;
  machine_lock_set(&lock->device, HOLD_NONE);
  lock->held = wanted;
  if (wanted == HOLD_NONE) return;
  machine_lock_set(&lock->gate, HOLD_EXCLUSIVE);
  machine_lock_set(&lock->device, wanted);
  machine_lock_set(&lock->gate, HOLD_NONE);
}
