// The main of a harness that runs on its own. The linker takes it only if the program has none.
#include "input.h"

// Tells the rest of the runtime that this file was linked.
const bool fizz_provides_main = true;

// Makes a program with neither a main nor a harness fail to link.
harness_function LLVMFuzzerTestOneInput;
__attribute__((used)) static harness_function *const required = LLVMFuzzerTestOneInput;

WEAK int main(int argc, char **argv) { return fizz_run_alone(&argc, &argv); }
