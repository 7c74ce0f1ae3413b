// What the server needs to know of each function to tell one bug from another.
#ifndef FIZZ_PLUGIN_FUNCTIONS_H
#define FIZZ_PLUGIN_FUNCTIONS_H

#include "table.h"

namespace fizz {

// A call at which a function may end the program without having found a fault itself.
// program.Report explains the flags.
struct Report {
  enum Flags : uint8_t { kEnds = 1, kOnArgument = 2, kForwards = 4, kChosen = 8 };
  unsigned line, column, flags;
};

// reporters.cpp
std::vector<Report> findReports(const Function &function);

// functions.cpp
// The function and its file have these numbers in the table.
void writeDefinition(json::OStream &out, const Function &function, int64_t number, int64_t file);

}  // namespace fizz

#endif
