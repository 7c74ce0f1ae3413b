// The variables that all layers read.
#include "base.h"

struct state *fizz_state;
bool fizz_attached;

// server/target/abi/module.h explains these.
uint32_t __fizz_frame;
uint8_t __fizz_shortcuts, __fizz_has_stand_ins;
uintptr_t __fizz_unset_pointer, __fizz_unset_callee;
int8_t __fizz_unset_number;
uint32_t __fizz_stepped_loop;
