// What the generated part of a driver and the fixed part know of each other.
typedef __SIZE_TYPE__ size_t;  // a preprocessed source has the standard headers already

// The generated part includes the code under test.
typedef void unit_thunk(char *arguments, void *result);
extern unit_thunk *const unit_thunks[];
extern void (*const unit_addresses[])(void);
void *unit_global(unsigned index);

// fizz records the operands of the comparison in here. That is how the driver tells the server
// anything.
void unit_say(unsigned long long first, unsigned long long second);
extern int unit_failing_allocation, unit_live_blocks;

// The fixed part is not instrumented.
void unit_run(const unsigned char *script, size_t size);
__attribute__((noreturn)) void unit_reject(void);
__attribute__((noreturn)) void unit_end(void);
void *unit_realloc(void *block, size_t size);
void unit_free(void *block);
// These stand in mutated code. A condition has two mutants, of which the second is always true.
int unit_mutant(int number);
int unit_condition(int number, int value);
