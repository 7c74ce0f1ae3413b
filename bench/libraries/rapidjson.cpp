// Parses a JSON text with three sets of flags, and writes each document back.
#include <rapidjson/document.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace {

using namespace rapidjson;

template <unsigned Flags, typename Output>
void RoundTrip(const std::string &text) {
  Document document;
  if (document.Parse<Flags>(text.c_str()).HasParseError()) return;
  StringBuffer buffer;
  Output writer(buffer);
  document.Accept(writer);
}

constexpr unsigned kExact = kParseFullPrecisionFlag | kParseValidateEncodingFlag;
constexpr unsigned kRelaxed =
    kParseIterativeFlag | kParseCommentsFlag | kParseTrailingCommasFlag | kParseNanAndInfFlag;

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string text(data, data + size);
  RoundTrip<kParseDefaultFlags, Writer<StringBuffer>>(text);
  RoundTrip<kExact, PrettyWriter<StringBuffer>>(text);
  RoundTrip<kRelaxed, Writer<StringBuffer>>(text);
  return 0;
}
