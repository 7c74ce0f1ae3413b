// The canaries of the planted bugs. Each takes the bug's number and raw values, and is compiled
// without instrumentation, so that no tool sees its test. If the test holds, it aborts, as a
// sanitizer would. Once the bug is mended, it returns a value that is safe to go on with.
#pragma once

// For a value that is above `most` when both are read as unsigned. Returns the lesser of the two.
long bug_if_above(int bug, long value, long most);
// For a value that is not the right one. Returns the right one.
long bug_if_differs(int bug, long value, long right);
// For one bad value, or a bad pair. These return the first value, or `safe` in place of a bad one.
long bug_if_equal(int bug, long value, long bad, long safe);
long bug_if_both(int bug, long value, long bad, long other, long other_bad, long safe);
// For a pointer into a block whose size has changed since, whether or not the heap moved the block.
// Returns the fresh pointer.
void *bug_if_moved(int bug, void *kept, void *fresh, long old_size, long size);
